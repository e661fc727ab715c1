"""Everything that two runs show about each other, before any conclusion is drawn."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from evalsvc.scoring.comparison.changes import Change
from evalsvc.scoring.comparison.pairing import Pairing, Rows
from evalsvc.scoring.comparison.runs import Run
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.samples import OPTIONAL_COLUMNS
from evalsvc.scoring.statistics.paired import Column, Difference, clear_among, paired_difference

# A share that is alarming however few the rows.
MOSTLY = 0.5


@dataclass(frozen=True)
class Evidence:
    baseline: Run
    candidate: Run
    pairing: Pairing
    # The metrics that the comparison is limited to, if it is.
    chosen: Collection[str] | None

    @cached_property
    def metrics(self) -> list[str]:
        return [name for name in self._baseline_metrics if name in self.candidate.metrics]

    @cached_property
    def differences(self) -> dict[str, Difference | None]:
        return {name: paired_difference(column) for name, column in self._scores.items()}

    @cached_property
    def verdicts(self) -> dict[str, str]:
        verdicts = dict.fromkeys(self.metrics, "no_clear_difference")
        for name in clear_among(self._scores):
            rose = (difference := self.differences[name]) is not None and difference.delta > 0
            verdicts[name] = "better" if rose == METRICS[name].higher_is_better else "worse"
        return verdicts

    @cached_property
    def null_shifts(self) -> dict[str, Difference]:
        """The shares of nulls, for the metrics of which one side clearly has more."""
        shares = self._columns(_share_of_nulls)
        clear = clear_among(shares)
        shifts = {name: shift for name in self.metrics if (shift := paired_difference(shares[name]))}
        return {name: shift for name, shift in shifts.items() if name in clear or abs(shift.delta) >= MOSTLY}

    @cached_property
    def lost_columns(self) -> list[str]:
        """Those that the baseline's paired rows were scored on, and that no row of the candidate has."""
        read = {column for name in self._baseline_metrics for column in METRICS[name].inputs}
        return [
            column
            for column in OPTIONAL_COLUMNS
            if column in read
            and not self.candidate.has(column)
            and any(pair.baseline.has(column) for pair in self.pairing.pairs)
        ]

    @cached_property
    def changes(self) -> list[Change]:
        """One for each pair of rows. A metric that the candidate left out by choice is no loss."""
        names = [
            name
            for name in self._baseline_metrics
            if name in self.metrics or set(self.lost_columns) & set(METRICS[name].inputs)
        ]
        contexts_recorded = all(run.has("retrieved_contexts") for run in (self.baseline, self.candidate))
        return [Change.of(pair, names, contexts_recorded) for pair in self.pairing.pairs]

    @cached_property
    def left_out(self) -> list[str]:
        """The metrics that the baseline was scored on and the candidate was not."""
        return [name for name in self._baseline_metrics if name not in self.metrics]

    def unshown(self, metric: str) -> float:
        """The share of rows that show nothing about a metric: of all rows, or of those that it applies to if higher."""
        groups = (self.changes, [change for change in self.changes if change.bears_on(metric)])
        left_open = max(fmean(change.leaves_open(metric) for change in group) for group in groups if group)
        return round(1 - self.pairing.share * (1 - left_open), 9)

    def delta_by_row(self, metric: str) -> float:
        """The mean difference with every repeat counted, where `differences` counts each question once."""
        deltas = [change.deltas.get(metric, 0) for change in self.changes if change.has_both(metric)]
        return round(fmean(deltas), 6) if deltas else 0

    @cached_property
    def _baseline_metrics(self) -> list[str]:
        return [name for name in self.baseline.metrics if self.chosen is None or name in self.chosen]

    @cached_property
    def _scores(self) -> dict[str, Column]:
        return self._columns(_mean_score)

    def _columns(self, measure: Callable[[Rows, str], float | None]) -> dict[str, Column]:
        """A question's repeats are averaged, because counting them apart would overstate the evidence."""

        def column(name: str) -> Column:
            sides = ((measure(each.baseline, name), measure(each.candidate, name)) for each in self.pairing.questions)
            return [None if before is None or after is None else (before, after) for before, after in sides]

        return {name: column(name) for name in self.metrics}


def _mean_score(rows: Rows, metric: str) -> float | None:
    scores = [score for row in rows if (score := row.metrics.get(metric)) is not None]
    return fmean(scores) if scores else None


def _share_of_nulls(rows: Rows, metric: str) -> float:
    return [row.metrics.get(metric) for row in rows].count(None) / len(rows)
