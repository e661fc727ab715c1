"""The server's replies about jobs and their rows."""

from typing import Any, Literal, NotRequired, TypedDict

from evalsvc_sdk.replies.metrics import Definition
from evalsvc_sdk.replies.shared import Judge, Param, Usage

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


class MetricAnalysis(TypedDict):
    # The 95% interval of the mean, as low and high. None with fewer than two scores.
    ci95: list[float] | None
    # The number of scores in each tenth of [0, 1].
    histogram: list[int]
    nulls: dict[str, int]
    # The `missing_input` nulls whose retriever found nothing or gave no ids. Jobs of 0.1.0 lack it.
    nothing_retrieved: NotRequired[int]
    # The `no_claims` nulls of questions that the app was right to refuse.
    right_refusals: NotRequired[int]
    # The right refusals that are in the mean, and the mean of the other rows if there are any.
    scored_refusals: NotRequired[int]
    mean_without_refusals: NotRequired[float]


class Analysis(TypedDict):
    metrics: dict[str, MetricAnalysis]
    diagnoses: dict[str, int]
    # Jobs of 0.1.0 lack it.
    empty_answers: NotRequired[int]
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
