import uuid

from django.db import models

from evalsvc.core.models import Leased
from tracking.models import Track


class AlertKind(models.TextChoices):
    METRIC_DROP = "metric_drop", "A metric falls against its recent past"
    METRIC_FLOOR = "metric_floor", "A metric is clearly under a floor"
    ERRORS = "errors", "Errors rise"
    SILENCE = "silence", "Traffic goes silent"
    STALLED = "stalled", "Scoring stalls"
    BUDGET = "budget", "The daily budget is reached"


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

    firing_since = models.DateTimeField(null=True)
    resolved_at = models.DateTimeField(null=True)
    message = models.TextField(blank=True)
    memory = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.kind} {self.metric}".strip()

    @property
    def watches_a_stream(self) -> bool:
        return self.kind in (AlertKind.METRIC_DROP, AlertKind.METRIC_FLOOR, AlertKind.ERRORS)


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
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.uid)
