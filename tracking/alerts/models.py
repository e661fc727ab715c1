import uuid
from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone

from evalsvc.core.models import Leased
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking.models import Track


class AlertKind(models.TextChoices):
    METRIC_DROP = "metric_drop", "A metric falls against its recent past"
    METRIC_FLOOR = "metric_floor", "A metric is clearly under a floor"
    PROBLEMS = "problems", "More queries have a problem"
    ERRORS = "errors", "Errors rise"
    SILENCE = "silence", "Traffic goes silent"
    STALLED = "stalled", "Scoring stalls"
    BUDGET = "budget", "The daily budget is reached"


RULE_NAMES: dict[str, str] = {
    AlertKind.METRIC_DROP: "{metric} gets worse by {threshold:g}",
    AlertKind.METRIC_FLOOR: "{metric} is worse than {threshold:g}",
    AlertKind.PROBLEMS: "problems rise by {threshold:g}",
    AlertKind.ERRORS: "errors rise by {threshold:g}",
    AlertKind.SILENCE: "traffic is silent for {minutes:g} min",
    AlertKind.STALLED: "scoring stalls for {minutes:g} min",
    AlertKind.BUDGET: "the daily budget is reached",
}


class EventType(models.TextChoices):
    FIRING = "alert.firing"
    RESOLVED = "alert.resolved"


class AlertFormat(models.TextChoices):
    WEBHOOK = "webhook", "Signed webhook"
    SLACK = "slack"


class AlertRule(Leased):
    """Its lease makes one process at a time check it, so that an alert starts and ends once."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    track = models.ForeignKey(Track, models.CASCADE, related_name="alert_rules")
    kind = models.CharField(max_length=16, choices=AlertKind)
    metric = models.CharField(max_length=32, blank=True)
    threshold = models.FloatField()
    minutes = models.FloatField()
    url = models.TextField(blank=True)
    format = models.CharField(max_length=16, choices=AlertFormat, default=AlertFormat.WEBHOOK)
    secret = models.CharField(max_length=64)
    active = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    checked_at = models.DateTimeField(null=True)
    firing_since = models.DateTimeField(null=True)
    resolved_at = models.DateTimeField(null=True, help_text="When it last recovered.")
    message = models.TextField(blank=True)
    memory = models.JSONField(default=dict)

    url_gone_at = models.DateTimeField(null=True, help_text="When the receiver answered 410.")
    send_after = models.DateTimeField(null=True, help_text="The receiver asked for nothing before this.")

    # Attached by `explain_readiness`. Empty if the rule can fire.
    not_ready_reason: str
    # Likewise. Empty if its quiet is good news.
    doubt: str

    def __str__(self) -> str:
        return self.name

    @property
    def url_host(self) -> str:
        """All that someone who only reads may see. Whoever has a Slack webhook's whole address can post to it."""
        address = urlsplit(self.url)
        return f"{address.scheme}://{address.hostname}/…" if self.url else ""

    @property
    def name(self) -> str:
        return RULE_NAMES[self.kind].format(metric=self.metric, threshold=self.threshold, minutes=self.minutes)

    @property
    def watches_scores(self) -> bool:
        """The judge's, that is."""
        kinds = (AlertKind.METRIC_DROP, AlertKind.METRIC_FLOOR, AlertKind.PROBLEMS)
        return self.kind in kinds and not self.watches_feedback

    @property
    def watches_feedback(self) -> bool:
        return self.metric == USER_FEEDBACK

    @property
    def counted(self) -> str:
        """What its values are, in a sentence."""
        return "thumbs" if self.watches_feedback else "queries"

    @property
    def watches_a_stream(self) -> bool:
        return self.watches_scores or self.watches_feedback or self.kind == AlertKind.ERRORS


class AlertEvent(models.Model):
    """A start or an end. It quotes no query, so it can outlive the track's retention."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    rule = models.ForeignKey(AlertRule, models.CASCADE, related_name="events")
    rule_name = models.TextField(help_text="As it was then.")
    type = models.CharField(max_length=16, choices=EventType)
    recovered = models.BooleanField(null=True, help_text="Of an end: false if the rule only stopped watching.")
    message = models.TextField()
    trace_ids = models.JSONField(default=list)
    positions = models.JSONField(default=list, help_text="Of each example in its trace.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.message

    @property
    def example_positions(self) -> list[int]:
        """Older events have none, as a trace then held one query."""
        return self.positions or [0] * len(self.trace_ids)

    @property
    def examples(self) -> list[tuple[str, int]]:
        return list(zip(self.trace_ids, self.example_positions, strict=True))


class DeliveryStatus(models.TextChoices):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Delivery(Leased):
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    rule = models.ForeignKey(AlertRule, models.CASCADE, related_name="deliveries")
    payload = models.JSONField()
    status = models.CharField(max_length=16, choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    error = models.TextField(blank=True)
    early_attempts = models.PositiveIntegerField(default=0, help_text="Made ahead of time, so they use up no retry.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.uid)
