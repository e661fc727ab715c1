import uuid
from functools import cached_property
from typing import Any

from django.db import models

from evalsvc.core.models import Leased, Metered, OwnMetric, Project, ScoredSample
from evalsvc.scoring.columns import ID_COLUMNS, id_columns
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.metrics import catalogue, feedback
from evalsvc.scoring.metrics.metric import Catalogue
from tracking.extraction.values import decoded
from tracking.reviews.lots import Lot

QUEUE = "traces"


class TraceState(models.TextChoices):
    WAITING = "waiting"
    SCORED = "scored"
    NOT_A_QUERY = "not_a_query"
    SAMPLED_OUT = "sampled_out"
    OVER_BUDGET = "over_budget"
    FAILED = "failed"


# Queries that were read but not given to the judge.
UNSCORED_STATES = (TraceState.SAMPLED_OUT, TraceState.OVER_BUDGET)
QUERY_STATES = (TraceState.SCORED, *UNSCORED_STATES)


class QueryStatus(models.TextChoices):
    OK = "ok"
    ERROR = "error"


class Track(models.Model):
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    project = models.ForeignKey(Project, models.PROTECT, related_name="tracks")
    name = models.CharField(max_length=200)
    active = models.BooleanField(default=True)
    metrics = models.JSONField(null=True)
    sample_rate = models.FloatField(default=1)
    daily_token_budget = models.BigIntegerField(null=True)
    retention_days = models.PositiveIntegerField(null=True)
    contexts_from_prompt = models.BooleanField(default=False, db_default=False)
    judge = models.CharField(max_length=40, default=DEFAULT, help_text="Its name.")
    mask = models.JSONField(default=list, help_text="The kinds of personal data that are never stored.")

    judge_problem = models.TextField(blank=True, help_text="Why the judge could not be used when it was last tried.")
    judge_retry_at = models.DateTimeField(null=True, help_text="When it will be tried again.")

    feedback_dropped = models.BigIntegerField(
        default=0, db_default=0, editable=False, help_text="Thumbs whose query never came."
    )

    has_erased = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Until it has, ingest need not look for tombstones."
    )

    last_received_at = models.DateTimeField(null=True)
    resumed_at = models.DateTimeField(null=True, editable=False, help_text="When it was last switched back on.")
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True, help_text="Hides the track while its traces are removed.")

    def __str__(self) -> str:
        return self.name

    @cached_property
    def own_metrics(self) -> dict[str, OwnMetric]:
        """The project's, with those that were deleted, since the track may hold their scores."""
        return {metric.name: metric for metric in OwnMetric.objects.filter(project_id=self.project_id)}

    @cached_property
    def catalogue(self) -> Catalogue:
        definitions = {name: metric.definition for name, metric in self.own_metrics.items()}
        return catalogue(definitions) | {feedback.USER_FEEDBACK: feedback.METRIC}

    @property
    def waiting_feedback(self) -> "models.QuerySet[Feedback]":
        return self.feedback.filter(expires_at__isnull=False)


class JudgeChange(models.Model):
    """From here on another judge scored the track, whether a member, the operator or an upgrade caused that."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="judge_changes")
    at = models.DateTimeField(help_text="When one of the first queries that it scored had started.")
    judge_id = models.CharField(max_length=40)
    judge = models.JSONField()

    def __str__(self) -> str:
        return str(self.at)


class TrackDay(Metered):
    """What a track spent on the judge in one UTC day."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="days", db_index=False)
    day = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "day"], name="one_usage_per_day")]

    def __str__(self) -> str:
        return str(self.day)


class TrackHour(models.Model):
    """The `Totals` of the queries that started in one hour."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="hours", db_index=False)
    hour = models.DateTimeField()
    sums = models.BinaryField()
    latencies = models.BinaryField()
    tallies = models.JSONField(default=dict)
    metrics = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "hour"], name="one_total_per_hour")]

    def __str__(self) -> str:
        return str(self.hour)


class Trace(Leased, Metered, ScoredSample):
    """A trace and, once it has been read, the query in it. A scored trace that gains spans is due again.

    Each further query of a trace is a record of its own, with no spans. See `later_queries.py`.
    """

    track = models.ForeignKey(Track, models.CASCADE, related_name="traces", db_index=False)
    trace_id = models.CharField(max_length=32)
    position = models.PositiveSmallIntegerField(default=0, help_text="Among the queries of the trace.")
    state = models.CharField(max_length=16, choices=TraceState, default=TraceState.WAITING)
    reason = models.TextField(blank=True, help_text="Why it is not scored.")

    has_root = models.BooleanField(default=False)
    span_count = models.PositiveIntegerField(default=0, help_text="It only grows, so it also serves as a revision.")
    span_bytes = models.PositiveIntegerField(default=0)
    spans_expire_at = models.DateTimeField(null=True)
    spans_dropped = models.BooleanField(default=False)
    received_at = models.DateTimeField(help_text="When it began to wait, or last began to wait again.")
    settled_at = models.DateTimeField(null=True, help_text="When a worker last finished with it.")

    started_at = models.DateTimeField()
    latency_ms = models.FloatField(null=True)
    status = models.CharField(max_length=8, choices=QueryStatus, blank=True)
    error = models.TextField(null=True, help_text="What the app said when it failed.")  # noqa: DJ001 (cheap to add)
    telemetry_loss = models.TextField(null=True, help_text="What tracing took from it.")  # noqa: DJ001 (cheap to add)
    model = models.TextField(blank=True)
    tokens = models.JSONField(null=True)
    document_ids = models.JSONField(null=True, help_text="What its spans say. See extraction/ids.py.")
    history = models.JSONField(null=True, help_text="The earlier turns that it was judged with.")
    sources = models.JSONField(default=dict)
    judge = models.JSONField(null=True)
    judge_id = models.CharField(max_length=40, blank=True)
    sample_digest = models.CharField(max_length=40, blank=True)

    # Attached by the selector of one query.
    missing_inputs: dict[str, list[str]]
    # Attached by `attach_comments`, where there is one.
    user_comment: str

    class Meta:
        # Given as expressions, since SQLite then adds an index and does not copy the table.
        constraints = [models.UniqueConstraint("track", "trace_id", "position", name="one_query_per_position")]
        indexes = [
            models.Index(fields=["track", "state", "started_at", "id"], name="traces_newest_first"),
            models.Index(fields=["track", "due_at"], condition=models.Q(due_at__isnull=False), name="traces_due"),
            models.Index(
                fields=["track", "settled_at"], condition=models.Q(settled_at__isnull=False), name="traces_settled"
            ),
            models.Index(
                fields=["spans_expire_at"], condition=models.Q(spans_expire_at__isnull=False), name="spans_expiring"
            ),
            models.Index(
                "track", "state", Lot("id"), "started_at", condition=models.Q(state="scored"), name="review_queue"
            ),
        ]

    def __str__(self) -> str:
        return self.trace_id

    @property
    def typed_metadata(self) -> dict[str, Any]:
        """As the other columns of a dataset's row would be.

        A trace's metadata is all text, so its lists of ids are in JSON. Where it states no retrieved ids, those of
        the spans stand in. They are stored apart, since nobody filters by them.
        """
        typed = {name: decoded(text) if name in ID_COLUMNS else text for name, text in self.metadata.items()}
        stated = id_columns(typed)
        # An empty search has a ranking too, but with no right ids to set it against, it says nothing new.
        if self.document_ids and "retrieved_context_ids" not in stated and (stated or self.document_ids["ranked"]):
            typed["retrieved_context_ids"] = self.document_ids["ranked"]
        if self.history:
            typed["history"] = self.history
        return typed


class Feedback(models.Model):
    """An end user's thumb. It names its query, which may not have come yet. See `feedback/thumbs.py`."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="feedback", db_index=False)
    trace_id = models.CharField(max_length=32)
    position = models.PositiveSmallIntegerField()
    good = models.BooleanField()
    comment = models.TextField(blank=True)
    expires_at = models.DateTimeField(null=True, help_text="Set while it waits for its query.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "trace_id", "position"], name="one_thumb_per_query")]
        indexes = [
            models.Index(
                fields=["track", "expires_at"], condition=models.Q(expires_at__isnull=False), name="feedback_waiting"
            )
        ]

    def __str__(self) -> str:
        return f"feedback on {self.trace_id}"


class Tombstone(models.Model):
    """All that is left of an erased trace, so that it is not taken again. See `erasure/tombstones.py`."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="tombstones", db_index=False)
    digest = models.CharField(max_length=32, help_text="Of the trace's id, which an app may have made from anything.")
    swept = models.BooleanField(default=False, help_text="Whether the last copies, as in the database's log, are gone.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "digest"], name="one_tombstone_per_trace")]
        indexes = [models.Index(fields=["track"], condition=models.Q(swept=False), name="tombstones_unswept")]

    def __str__(self) -> str:
        return self.digest


class Facet(models.Model):
    """One entry of a query's metadata, or one of its scores. See `facets.py`."""

    trace = models.ForeignKey(Trace, models.CASCADE, related_name="+")
    term = models.BigIntegerField(help_text="A digest of the track with the key and value, or with the metric.")
    started_at = models.DateTimeField()
    score = models.FloatField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["term", "started_at", "trace", "score"], name="facets_newest_first"),
            models.Index(fields=["term", "score"], condition=models.Q(score__isnull=False), name="facets_by_score"),
        ]

    def __str__(self) -> str:
        return f"facet {self.pk}"


class SpanChunk(models.Model):
    """The spans of one trace that one request brought, as a `TracesData` message. No span is in two chunks."""

    trace = models.ForeignKey(Trace, models.CASCADE, related_name="chunks")
    span_ids = models.BinaryField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"chunk {self.pk}"
