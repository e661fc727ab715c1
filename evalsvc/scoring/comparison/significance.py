"""Which differences are more than noise. The whole and its groups are tested as one family."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from evalsvc.scoring.comparison.paired_runs import PairedRuns
from evalsvc.scoring.statistics.paired import Column, Difference, Moves, clear_among, paired_difference

# A share of all the rows that is alarming however few they are.
MOSTLY = 0.5
NO_FIGURES = {"baseline": None, "candidate": None, "delta": None, "ci95": None, "count": 0}
# A tested column is named by its part's place, one of these kinds, and its metric.
SCORES, NULLS, FAULTS = "scores", "nulls", "faults"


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


def reach_verdicts(whole: PairedRuns, groups: Sequence[PairedRuns]) -> tuple[Verdicts, list[Verdicts]]:
    parts = [whole, *groups]
    scores = [_moves(part, place, SCORES, part.scores) for place, part in enumerate(parts)]
    gaps = [_moves(part, place, NULLS, part.nulls) for place, part in enumerate(parts)]
    gaps += [_moves(group, place, FAULTS, {"": group.faults}) for place, group in enumerate(groups, start=1)]
    # With groups, a single 5% covers all that can fail the gate.
    clear = clear_among(scores + gaps) if groups else clear_among(scores) | clear_among(gaps)
    # Only for the whole: among many small groups, chance alone would take half the scores of one.
    clear |= {(0, NULLS, name) for name, shift in _null_shifts(whole).items() if abs(shift.delta) >= MOSTLY}
    of_whole, *of_groups = (_verdicts(part, place, clear) for place, part in enumerate(parts))
    return of_whole, of_groups


def _moves(paired: PairedRuns, place: int, kind: str, columns: Mapping[str, Column]) -> Moves:
    named: dict[Hashable, Column] = {(place, kind, name): column for name, column in columns.items()}
    return Moves.of(named, [question.number for question in paired.pairing.questions])


def _verdicts(paired: PairedRuns, place: int, clear: set[Hashable]) -> Verdicts:
    metrics = dict.fromkeys(paired.metrics, "no_clear_difference")
    for name, difference in paired.differences.items():
        if difference and (place, SCORES, name) in clear:
            metrics[name] = "worse" if paired.fall(name, difference.delta) > 0 else "better"
    shifts = {name: shift for name, shift in _null_shifts(paired).items() if (place, NULLS, name) in clear}
    return Verdicts(metrics, shifts, faults_differ=(place, FAULTS, "") in clear)


def _null_shifts(paired: PairedRuns) -> dict[str, Difference]:
    return {name: shift for name, column in paired.nulls.items() if (shift := paired_difference(column))}
