"""Everything that two runs show about each other, before any conclusion is drawn."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from evalsvc.scoring.columns import OPTIONAL_COLUMNS
from evalsvc.scoring.comparison.pairing import Pairing, Question, Rows
from evalsvc.scoring.comparison.row_changes import Change
from evalsvc.scoring.comparison.runs import Run, mean_score, scores_of
from evalsvc.scoring.metrics.metric import Catalogue, Metric
from evalsvc.scoring.statistics.paired import Column, Difference, Pair, paired_difference


@dataclass(frozen=True)
class PairedRuns:
    baseline: Run
    candidate: Run
    # Of all the rows, or of one group's.
    pairing: Pairing
    # The metrics that the comparison is limited to, if it is.
    chosen: Collection[str] | None

    @property
    def catalogue(self) -> Catalogue:
        return self.baseline.catalogue

    @cached_property
    def metrics(self) -> list[str]:
        return [name for name in self._baseline_metrics if name in self.candidate.metrics]

    @cached_property
    def redefined(self) -> list[str]:
        """Both runs have a metric of this name, but it is not the same measure."""
        shared = (name for name in self.baseline.metrics if name in self.candidate.metrics and self._is_chosen(name))
        return [name for name in shared if self.baseline.measure(name) != self.candidate.measure(name)]

    @cached_property
    def scores(self) -> dict[str, Column]:
        return self._columns(mean_score)

    @cached_property
    def nulls(self) -> dict[str, Column]:
        return self._columns(_share_of_nulls)

    @cached_property
    def faults(self) -> Column:
        """The share of each question's rows that the app lost in the baseline alone, and in the candidate alone."""
        by_row = {id(change.candidate): change for change in self.changes}

        def shares(question: Question) -> Pair:
            repeats = [by_row[id(row)] for row in question.candidate]
            return fmean([bool(each.mended) for each in repeats]), fmean([bool(each.fault) for each in repeats])

        return list(map(shares, self.pairing.questions))

    @cached_property
    def differences(self) -> dict[str, Difference | None]:
        return {name: paired_difference(column) for name, column in self.scores.items()}

    @cached_property
    def lost_columns(self) -> list[str]:
        """Those that the baseline's paired rows were scored on, and that no row of the candidate has."""
        read = {column for name in self._baseline_metrics for column in self.catalogue[name].inputs}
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
        metrics = [
            self.catalogue[name]
            for name in self._baseline_metrics
            if name in self.metrics or set(self.lost_columns) & set(self.catalogue[name].inputs)
        ]
        contexts_recorded = all(run.has("retrieved_contexts") for run in (self.baseline, self.candidate))
        return [Change.of(pair, metrics, contexts_recorded) for pair in self.pairing.pairs]

    @cached_property
    def left_out(self) -> list[str]:
        """The metrics that the baseline was scored on and the candidate was not."""
        return [name for name in self._baseline_metrics if name not in self.metrics]

    def unshown(self, metric: str) -> float:
        """The share of rows that show nothing about a metric: of all rows, or of those that it applies to if higher."""
        groups = (self.changes, [change for change in self.changes if change.bears_on(metric)])
        left_open = max(sum(change.leaves_open(metric) for change in group) / len(group) for group in groups if group)
        return round(1 - self.pairing.share * (1 - left_open), 9)

    def delta_by_row(self, metric: str) -> float:
        """The mean difference with every repeat counted, where `differences` counts each question once."""
        deltas = [change.deltas.get(metric, 0) for change in self.changes if change.has_both(metric)]
        return round(fmean(deltas), 6) if deltas else 0

    def fall(self, metric: str, delta: float) -> float:
        """A move of a score, as how much worse it is."""
        return -delta if self.catalogue[metric].higher_is_better else delta

    def largest_fall(self, metric: str) -> float:
        """The bad end of the interval. With no interval, anything is possible."""
        if (difference := self.differences[metric]) is None:
            return 0
        return max(self.fall(metric, end) for end in difference.ci95 or (-1, 1))

    def _is_chosen(self, metric: str) -> bool:
        return self.chosen is None or metric in self.chosen

    @cached_property
    def _baseline_metrics(self) -> list[str]:
        return [name for name in self.baseline.metrics if self._is_chosen(name) and name not in self.redefined]

    def _columns(self, measure: Callable[[Rows, Metric], float | None]) -> dict[str, Column]:
        """A question's repeats are averaged, because counting them apart would overstate what is known."""

        def column(metric: Metric) -> Column:
            questions = self.pairing.questions
            sides = ((measure(each.baseline, metric), measure(each.candidate, metric)) for each in questions)
            return [None if before is None or after is None else (before, after) for before, after in sides]

        return {name: column(self.catalogue[name]) for name in self.metrics}


def _share_of_nulls(rows: Rows, metric: Metric) -> float | None:
    scores = scores_of(rows, metric)
    return scores.count(None) / len(scores) if scores else None
