"""Where each of several runs stands on one metric."""

from collections.abc import Container, Hashable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalsvc.scoring.cells import JUDGE_FAULTS
from evalsvc.scoring.comparison.pairing import Rows
from evalsvc.scoring.comparison.runs import mean_score
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.statistics.paired import Difference, Moves, paired_difference
from evalsvc.scoring.statistics.summary import interval_of

# The share of the questions that a run may lose or lack, beyond those that another does, and still be set beside it.
MAX_GAP = 0.1


class Standing(StrEnum):
    BEST = "best"
    NO_CLEAR_DIFFERENCE = "no_clear_difference"
    WORSE = "worse"
    INCOMPLETE = "incomplete"


class Entry(NamedTuple):
    """One run's result on one question and metric. The defaults are for a run that lacks the question."""

    score: float = np.nan
    # The share of its rows that the app lost or left with nothing to score.
    lost: float = 1
    # A right refusal, which the metric does not apply to.
    excused: bool = False

    @classmethod
    def of(cls, rows: Rows, metric: Metric) -> "Entry":
        if not (rows := [row for row in rows if not row.is_excused_from(metric)]):
            return cls(excused=True)
        name, reads_answer = metric.name, "response" in metric.inputs
        lost = [
            (reads_answer and row.is_lost)
            or (row.metrics.get(name) is None and row.null_reasons.get(name) not in JUDGE_FAULTS)
            for row in rows
        ]
        score = mean_score(rows, metric)
        return cls(np.nan if score is None else score, sum(lost) / len(lost))


@dataclass(frozen=True)
class Standings:
    """Each table has a row for each run and a column for each question."""

    metric: Metric
    # NaN where a run has none.
    scores: NDArray[np.float64]
    lost: NDArray[np.float64]
    # The number of each column's question.
    questions: NDArray[np.intp]
    # How many questions a right refusal took out.
    excused: int

    @classmethod
    def of(cls, metric: Metric, entries: NDArray[np.float64]) -> "Standings":
        """From an `Entry` for each run and question. One that the metric does not apply to counts for no run."""
        scores, lost, excused = np.moveaxis(entries, 2, 0)
        scored, refused = ~np.isnan(scores).all(axis=0), excused.any(axis=0)
        kept = scored & ~refused
        return cls(metric, scores[:, kept], lost[:, kept], np.flatnonzero(kept), int(refused.sum()))

    @property
    def has_pairs(self) -> bool:
        return bool(((~np.isnan(self.scores)).sum(axis=0) > 1).any())

    def moves(self) -> Moves:
        """Between every two runs. The best is chosen on these same scores, so any pair might have been asked about."""
        pairs = list(combinations(range(len(self.scores)), 2))
        table = np.nan_to_num([self.scores[second] - self.scores[first] for first, second in pairs]).T
        return Moves([self.pair_name(*pair) for pair in pairs], self.questions, table)

    def pair_name(self, first: int, second: int) -> tuple[str, frozenset[int]]:
        return self.metric.name, frozenset((first, second))

    @cached_property
    def assured(self) -> NDArray[np.float64]:
        """Scores where higher is better, and where no run gains by a gap.

        What a run lost or lacks is 0. Where its judge failed, it has the lowest that any run scored.
        """
        merits = self.scores if self.metric.higher_is_better else 1 - self.scores
        return np.asarray(np.where(np.isnan(merits), np.nanmin(merits, axis=0), merits) * (1 - self.lost))

    @cached_property
    def best(self) -> int:
        """A run with many gaps is the best only if it is clearly ahead even with those counted against it."""
        totals, gaps = self.assured.sum(axis=1).round(9), 1 - self._shown.mean(axis=1)
        ahead_first = sorted(range(len(totals)), key=lambda run: (-totals[run], gaps[run]))
        leader = ahead_first[0]
        full = next(run for run in ahead_first if round(gaps[run] - gaps.min(), 9) <= MAX_GAP)
        lead = paired_difference(list(zip(self.assured[full], self.assured[leader], strict=True)))
        return leader if lead and lead.ci95 and lead.ci95[0] > 0 else full

    def report(self, run: int, clear: Container[Hashable]) -> dict[str, Any]:
        scores = self.scores[run][~np.isnan(self.scores[run])].tolist()
        difference = self._from_best(run)
        return {
            "mean": round(fmean(scores), 6) if scores else None,
            "ci95": interval_of(scores),
            "count": len(scores),
            "missing": len(self.questions) - len(scores),
            "verdict": self._standing(run, difference, self.pair_name(run, self.best) in clear).value,
            "delta": difference.delta if difference else None,
            "delta_ci95": difference.ci95 if difference else None,
        }

    @cached_property
    def _shown(self) -> NDArray[np.float64]:
        """How much of each question a run both answered and has a score for."""
        return np.asarray(~np.isnan(self.scores) * (1 - self.lost))

    def _from_best(self, run: int) -> Difference | None:
        sides = self.scores[[self.best, run]]
        return paired_difference(sides[:, ~np.isnan(sides).any(axis=0)].T.tolist())

    def _standing(self, run: int, difference: Difference | None, is_clear: bool) -> Standing:
        if run == self.best:
            return Standing.BEST
        if difference is None:
            return Standing.INCOMPLETE
        if is_clear:
            # A run that is ahead on the shared questions is kept from the top only by its gaps.
            return Standing.INCOMPLETE if (difference.delta > 0) == self.metric.higher_is_better else Standing.WORSE
        gap = np.maximum(self._shown[self.best] - self._shown[run], 0).mean()
        return Standing.INCOMPLETE if round(gap, 9) > MAX_GAP else Standing.NO_CLEAR_DIFFERENCE
