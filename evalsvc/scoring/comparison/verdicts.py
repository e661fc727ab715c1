"""Which differences are more than noise. The whole and its groups are tested as one family."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from evalsvc.scoring.comparison.evidence import Evidence
from evalsvc.scoring.statistics.paired import Column, Difference, Moves, clear_among, paired_difference

# A share of all the rows that is alarming however few they are.
MOSTLY = 0.5
NO_FIGURES = {"baseline": None, "candidate": None, "delta": None, "ci95": None, "count": 0}
# Tested beside the metrics' nulls. No metric can have this name.
FAULTS = "the app's faults"


@dataclass(frozen=True)
class Verdicts:
    metrics: dict[str, str]
    # The shares of nulls, for the metrics of which one side clearly has more.
    null_shifts: dict[str, Difference]
    # Whether the app clearly lost more rows on one side. Only groups are tested for it.
    faults_differ: bool

    def beside(self, differences: Mapping[str, Difference | None]) -> dict[str, dict[str, Any]]:
        return {
            name: (asdict(difference) if difference else NO_FIGURES) | {"verdict": self.metrics[name]}
            for name, difference in differences.items()
        }


def reach_verdicts(whole: Evidence, groups: Sequence[Evidence]) -> tuple[Verdicts, list[Verdicts]]:
    parts = [whole, *groups]
    scores = _clear(parts, [part.scores for part in parts])
    gaps = _clear(parts, [whole.nulls, *(group.nulls | {FAULTS: group.faults} for group in groups)])
    # Among many small groups, chance alone would take half the scores of one.
    gaps[0] |= {name for name, shift in _null_shifts(whole).items() if abs(shift.delta) >= MOSTLY}
    of_whole, *of_groups = map(_verdicts, parts, scores, gaps)
    return of_whole, of_groups


def _clear(parts: Sequence[Evidence], columns: Sequence[Mapping[str, Column]]) -> list[set[str]]:
    """For each part, the names of its columns that clearly moved."""

    def moves(place: int) -> Moves:
        named: dict[Hashable, Column] = {(place, name): column for name, column in columns[place].items()}
        return Moves.of(named, [question.number for question in parts[place].pairing.questions])

    clear = clear_among(map(moves, range(len(parts))))
    return [{name for name in names if (place, name) in clear} for place, names in enumerate(columns)]


def _verdicts(evidence: Evidence, scores: set[str], gaps: set[str]) -> Verdicts:
    metrics = dict.fromkeys(evidence.metrics, "no_clear_difference")
    for name, difference in evidence.differences.items():
        if difference and name in scores:
            metrics[name] = "worse" if evidence.fall(name, difference.delta) > 0 else "better"
    shifts = {name: shift for name, shift in _null_shifts(evidence).items() if name in gaps}
    return Verdicts(metrics, shifts, faults_differ=FAULTS in gaps)


def _null_shifts(evidence: Evidence) -> dict[str, Difference]:
    return {name: shift for name, column in evidence.nulls.items() if (shift := paired_difference(column))}
