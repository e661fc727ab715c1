"""The server's replies. They are plain dicts, so keys that a newer server adds come through."""

from typing import Any, Literal, NotRequired, TypedDict

from evalsvc_sdk.alert_replies import Alert as Alert
from evalsvc_sdk.alert_replies import CreatedAlert as CreatedAlert
from evalsvc_sdk.alert_replies import Delivery as Delivery
from evalsvc_sdk.metric_replies import Definition
from evalsvc_sdk.shared_replies import Judge as Judge
from evalsvc_sdk.shared_replies import NamedJudge as NamedJudge
from evalsvc_sdk.shared_replies import Param as Param
from evalsvc_sdk.shared_replies import Project as Project
from evalsvc_sdk.shared_replies import Usage as Usage
from evalsvc_sdk.track_replies import Bucket as Bucket
from evalsvc_sdk.track_replies import MetricMean as MetricMean
from evalsvc_sdk.track_replies import Query as Query
from evalsvc_sdk.track_replies import QueryDetail as QueryDetail
from evalsvc_sdk.track_replies import Source as Source
from evalsvc_sdk.track_replies import Tokens as Tokens
from evalsvc_sdk.track_replies import TraceState as TraceState
from evalsvc_sdk.track_replies import Track as Track
from evalsvc_sdk.track_replies import TrackDetail as TrackDetail

JobStatus = Literal["pending", "processing", "completed", "failed"]


class CreatedJob(TypedDict):
    eval_uid: str
    status: JobStatus
    message: str
    warnings: list[str]


class Progress(TypedDict):
    rows_done: int
    rows_total: int


class MetricSummary(TypedDict):
    """`count` is the number of rows with a score. When it is 0, the rest are None."""

    mean: float | None
    p10: float | None
    p50: float | None
    p90: float | None
    count: int


class _LaterMetricAnalysis(TypedDict, total=False):
    """Jobs that 0.1.0 completed lack these."""

    # The `missing_input` nulls whose retriever found nothing or gave no ids.
    nothing_retrieved: int
    # The `no_claims` nulls of questions that the app was right to refuse.
    right_refusals: int
    # The right refusals that are in the mean, and the mean of the other rows if there are any.
    scored_refusals: int
    mean_without_refusals: float


class MetricAnalysis(_LaterMetricAnalysis):
    # The 95% interval of the mean, as low and high. None with fewer than two scores.
    ci95: list[float] | None
    # The number of scores in each tenth of [0, 1].
    histogram: list[int]
    nulls: dict[str, int]


class _LaterAnalysis(TypedDict, total=False):
    """Jobs that 0.1.0 completed lack this."""

    empty_answers: int


class Analysis(_LaterAnalysis):
    metrics: dict[str, MetricAnalysis]
    diagnoses: dict[str, int]
    # How many of the `ok` were only small talk, and so unchecked.
    small_talk: NotRequired[int]


class Job(TypedDict):
    eval_uid: str
    name: str
    params: dict[str, Param]
    # Of the metrics of your own that it ran with, by name.
    definitions: dict[str, Definition]
    # The kinds of personal data that were replaced with placeholders.
    mask: list[str]
    status: JobStatus
    error: str | None
    waiting_reason: str | None
    warnings: list[str]
    judge: Judge | None
    progress: Progress
    judge_name: str
    # An estimate, while rows are being scored.
    seconds_left: int | None
    usage: Usage
    created_at: str
    started_at: str | None
    # These are None until the job has completed.
    completed_at: str | None
    rows_evaluated: int | None
    columns_detected: list[str] | None
    metrics_computed: list[str] | None
    metrics_skipped: dict[str, str] | None
    summary: dict[str, MetricSummary] | None
    analysis: Analysis | None
    result_path: str | None


class Row(TypedDict):
    row_id: int
    user_input: str
    # Only with a history: the question as the metrics read it.
    standalone_question: NotRequired[str]
    response: str
    retrieved_contexts: list[str]
    reference: str | None
    metadata: dict[str, Any]
    metrics: dict[str, float | None]
    null_reasons: dict[str, str]
    diagnosis: str
    evidence: dict[str, dict[str, Any]]


class Result(TypedDict):
    """The content of `result.json`."""

    eval_uid: str
    name: str
    params: dict[str, Param]
    # Of the metrics of your own that it ran with, by name.
    definitions: dict[str, Definition]
    judge: Judge
    judge_id: str
    usage: Usage
    warnings: list[str]
    summary: dict[str, MetricSummary]
    analysis: Analysis
    rows: list[Row]


class FileRows(TypedDict):
    # Each as a line of JSONL would hold it, with our names for the columns.
    rows: list[dict[str, Any]]
    warnings: list[str]


class Estimate(TypedDict):
    rows_total: int
    columns_detected: list[str]
    metrics_planned: list[str]
    metrics_skipped: dict[str, str]
    warnings: list[str]
    usage: Usage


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


class Problem(TypedDict, total=False):
    """One fault in a refused request: at a `line` and `column` of the dataset, or in a `field` of the request."""

    message: str
    line: int | None
    column: str | None
    field: str | None
