"""The server's replies about tracks and their queries."""

from typing import Any, Literal, NotRequired, TypedDict

from evalsvc_sdk.replies.shared import Judge, Message, Usage

TraceState = Literal["waiting", "scored", "not_a_query", "sampled_out", "over_budget", "failed"]


class Track(TypedDict):
    track_uid: str
    name: str
    active: bool
    metrics: list[str] | None
    sample_rate: float
    daily_token_budget: int | None
    retention_days: int | None
    contexts_from_prompt: bool
    judge: str
    # The kinds of personal data that are never stored.
    mask: list[str]
    created_at: str


class TrackDetail(Track):
    traces: dict[TraceState, int]
    oldest_waiting_at: str | None
    waiting_reason: str | None
    usage_today: Usage
    # Each input that no recent query has, with those of `metrics` that need it.
    missing_inputs: dict[str, list[str]]
    # The metrics that no query gets, and why.
    metrics_skipped: dict[str, str]
    # The thumbs whose query has not come, and those that were given up.
    feedback: dict[Literal["waiting", "dropped"], int]


class Tokens(TypedDict):
    prompt: int | None
    completion: int | None
    total: int | None


class Source(TypedDict):
    """Where in a trace a field was found."""

    span_id: str
    span: str
    attribute: str
    # Of the earlier query that a history was copied from.
    trace_id: NotRequired[str]


class Query(TypedDict):
    trace_id: str
    # Among the queries of its trace, from 0.
    position: int
    state: TraceState
    # Why the trace is not scored.
    reason: str | None
    user_input: str
    response: str | None
    started_at: str
    # These two are None until a query has been found in the trace.
    latency_ms: float | None
    status: Literal["ok", "error"] | None
    # What the app's spans say went wrong, if it failed.
    error: str | None
    metrics: dict[str, float | None]
    null_reasons: dict[str, str]
    diagnosis: str | None
    # What the end user wrote beside their thumb.
    user_comment: NotRequired[str]
    # For a turn of a conversation: what came before it, and the question as the metrics read it.
    history: NotRequired[list[Message]]
    standalone_question: NotRequired[str]


class Session(TypedDict):
    track_uid: str
    session_id: str
    # Oldest first.
    queries: list[Query]
    # How many came after those, in a very long session.
    left_out: int


class QueryDetail(Query):
    track_uid: str
    retrieved_contexts: list[str]
    # None where the trace gave none.
    retrieved_context_ids: list[str] | None
    nothing_retrieved: bool
    # What a limit or a mask in the app's tracing took from the query, and what to set.
    telemetry_loss: str | None
    reference: str | None
    missing_inputs: dict[str, list[str]]
    model: str | None
    tokens: Tokens | None
    metadata: dict[str, str]
    judge: Judge
    usage: Usage
    evidence: dict[str, dict[str, Any]]
    sources: dict[str, list[Source]]


class MetricMean(TypedDict):
    count: int
    mean: float
    ci95: list[float] | None


class Bucket(TypedDict):
    start: str
    count: int
    errors: int
    diagnoses: dict[str, int]
    # How many of the `ok` were only small talk, and so unchecked.
    small_talk: NotRequired[int]
    # Queries sampled out or over budget, which the other figures leave out.
    # The thumbs are there only if these queries have any.
    unscored: dict[Literal["count", "errors", "thumbs_up", "thumbs_down"], int]
    latency_ms: dict[Literal["p50", "p95"], float | None]
    tokens: Tokens
    metrics: dict[str, MetricMean]
