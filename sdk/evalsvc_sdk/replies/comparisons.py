"""The server's reply about a candidate against a baseline."""

from typing import Literal, NotRequired, TypedDict


class MetricComparison(TypedDict):
    baseline: float | None
    candidate: float | None
    delta: float | None
    ci95: list[float] | None
    count: int
    verdict: Literal["better", "worse", "no_clear_difference"]


class ComparedRow(TypedDict):
    row_id: int
    response: str
    metrics: dict[str, float | None]


class ChangedRow(TypedDict):
    user_input: str
    deltas: dict[str, float]
    # Why the row was lost, if it was.
    reason: str | None
    baseline: ComparedRow
    candidate: ComparedRow


class LostScore(TypedDict):
    baseline_row_id: int
    candidate_row_id: int
    reason: str
    metrics: list[str]


class Disagreement(TypedDict):
    user_input: str
    baseline_row_id: int
    candidate_row_id: int
    baseline: str
    candidate: str


class Agreement(TypedDict):
    same_diagnosis: int
    undiagnosed: int
    disagreements: list[Disagreement]
    mean_gaps: dict[str, float]


class ComparedGroup(TypedDict):
    # None for the rows that lack the key.
    value: str | None
    outcome: Literal["holds", "inconclusive", "regressed"]
    # The baseline's rows in the group.
    count: int
    paired_rows: int
    metrics: dict[str, MetricComparison]
    regressions: list[str]
    doubts: list[str]


class Comparison(TypedDict):
    # Only where two judges scored the same answers.
    agreement: Agreement | None
    outcome: Literal["holds", "inconclusive", "regressed"]
    tolerance: float
    paired_rows: int
    unpaired_rows: dict[Literal["baseline", "candidate"], list[int]]
    metrics: dict[str, MetricComparison]
    # Why a gate should fail. Empty if it should pass.
    regressions: list[str]
    # Why the outcome is inconclusive, if it is.
    doubts: list[str]
    warnings: list[str]
    lost_scores: list[LostScore]
    losses: list[ChangedRow]
    gains: list[ChangedRow]
    most_changed: list[ChangedRow]
    # These two are there only where `by` was given. The worst group is first.
    by: NotRequired[str]
    groups: NotRequired[list[ComparedGroup]]
