"""What became of one row between the two runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from evalsvc.scoring.cells import JUDGE_FAULTS, NullReason
from evalsvc.scoring.comparison.pairing import RowPair
from evalsvc.scoring.comparison.runs import RunRow
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics.metric import Metric

# More than all of a row's scores together can move.
OUTWEIGHING = 1000


class AppFault(StrEnum):
    EMPTY_ANSWER = "empty_answer"
    NOTHING_RETRIEVED = "nothing_retrieved"
    REFUSAL = "refusal"
    MISSED_REFUSAL = "missed_refusal"


@dataclass(frozen=True)
class Change:
    baseline: RunRow
    candidate: RunRow
    # Those that apply to the pair, since a right refusal is excused from some.
    metrics: dict[str, Metric]
    # Only the scores that moved.
    deltas: dict[str, float]
    # The metrics that only one side has a score for.
    lost: list[str]
    gained: list[str]
    # What the app got wrong in the candidate alone, and in the baseline alone.
    fault: AppFault | None
    mended: AppFault | None

    @classmethod
    def of(cls, pair: RowPair, compared: Sequence[Metric], contexts_recorded: bool) -> "Change":
        metrics = {each.name: each for each in compared if not pair.is_excused_from(each)}
        before, after = ({name: row.metrics.get(name) for name in metrics} for row in pair)
        moves = {
            name: round(new - old, 6)
            for name in metrics
            if (old := before[name]) is not None and (new := after[name]) is not None
        }
        fault = _new_fault(pair.baseline, pair.candidate, contexts_recorded)
        return cls(
            *pair,
            metrics=metrics,
            deltas={name: delta for name, delta in moves.items() if delta},
            lost=[name for name in metrics if before[name] is not None and after[name] is None],
            gained=[name for name in metrics if before[name] is None and after[name] is not None],
            fault=fault,
            mended=None if fault else _new_fault(pair.candidate, pair.baseline, contexts_recorded),
        )

    @property
    def reason(self) -> str | None:
        """Why the row was lost, if it was."""
        if self.fault or not self.lost:
            return self.fault
        if "retrieved_contexts" in self.metrics[self.lost[0]].inputs and not self.candidate.has("retrieved_contexts"):
            return AppFault.NOTHING_RETRIEVED
        return self.candidate.null_reasons.get(self.lost[0], NullReason.MISSING_INPUT)

    @property
    def worth(self) -> float:
        """Below 0 for a loss and above it for a gain. A row that was lost or won back outweighs any move of a score."""
        moved = sum(delta if self.metrics[name].higher_is_better else -delta for name, delta in self.deltas.items())
        if self.reason:
            return moved - OUTWEIGHING
        # A score that the baseline lacks may itself be a bad one, so it makes up for no fall.
        return moved + OUTWEIGHING if self.mended or (self.gained and moved >= 0) else moved

    @property
    def is_loss(self) -> bool:
        return self.worth < 0 or (self.worth == 0 and bool(self.deltas))

    def bears_on(self, metric: str) -> bool:
        """Whether the row ought to show how the candidate does on a metric."""
        return self.has_both(metric) or metric in self.lost or self._is_unjudged(metric)

    def has_both(self, metric: str) -> bool:
        return metric in self.metrics and None not in (
            self.baseline.metrics.get(metric),
            self.candidate.metrics.get(metric),
        )

    def leaves_open(self, metric: str) -> bool:
        """Whether the row fails to show how the candidate does on a metric."""
        return self._is_unjudged(metric) or metric in self.lost or self.fault is not None

    def _is_unjudged(self, metric: str) -> bool:
        before, after = self.baseline.null_reasons, self.candidate.null_reasons
        return before.get(metric) in JUDGE_FAULTS or after.get(metric) in JUDGE_FAULTS

    def report(self) -> dict[str, Any]:
        def shown(row: RunRow) -> dict[str, Any]:
            return {"row_id": row.row_id, "response": row.response or "", "metrics": row.metrics}

        return {
            "user_input": self.baseline.user_input,
            "deltas": self.deltas,
            "reason": self.reason,
            "baseline": shown(self.baseline),
            "candidate": shown(self.candidate),
        }


def _new_fault(before: RunRow, after: RunRow, contexts_recorded: bool) -> AppFault | None:
    if after.is_right_refusal:
        return None
    answered = not before.is_lost
    if answered and after.is_empty:
        return AppFault.EMPTY_ANSWER
    found_before = contexts_recorded and before.has("retrieved_contexts")
    if found_before and not (after.has("retrieved_contexts") or after.is_small_talk):
        return AppFault.NOTHING_RETRIEVED
    # The same answer can be diagnosed otherwise by another judge, release or choice of metrics.
    if after.response == before.response:
        return None
    if before.is_right_refusal and after.answerable is False:
        return None if after.diagnosis == Diagnosis.UNKNOWN else AppFault.MISSED_REFUSAL
    return AppFault.REFUSAL if answered and after.is_lost else None
