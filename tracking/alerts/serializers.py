"""The requests and replies of the alert routes."""

from typing import Any

import httpx
from rest_framework import serializers

from evalsvc.core.api.requests import Flag, Number, Text
from evalsvc.core.api.serializers import MetricName, NullIfBlank, Paged, PlainSerializer
from tracking.alerts import models
from tracking.alerts.models import AlertFormat, AlertKind, DeliveryStatus

REQUIRED = object()
# The fields that each kind of rule reads, with their defaults.
PARAMETERS: dict[str, dict[str, Any]] = {
    AlertKind.METRIC_DROP: {"metric": "faithfulness", "threshold": 0.1},
    AlertKind.METRIC_FLOOR: {"metric": "faithfulness", "threshold": REQUIRED},
    AlertKind.PROBLEMS: {"threshold": 0.1},
    AlertKind.ERRORS: {"threshold": 0.1},
    AlertKind.SILENCE: {"minutes": 60},
    AlertKind.STALLED: {"minutes": 15},
    AlertKind.BUDGET: {},
}
UNUSED = {"metric": "", "threshold": 0, "minutes": 0}


class AlertRuleForm(PlainSerializer):
    """The metric kinds read `metric` and `threshold`, `problems` and `errors` read `threshold`, and `silence` and
    `stalled` read `minutes`. Giving a field that the kind does not read is a 422. Only the floor's `threshold` has no
    default."""

    kind = serializers.ChoiceField(AlertKind.values, required=False, help_text="`metric_drop` if left out.")
    metric = MetricName(required=False, allow_null=True)
    threshold = Number(min_value=0.01, max_value=1, required=False, allow_null=True)
    minutes = Number(min_value=0.01, max_value=525_600, required=False, allow_null=True)
    url = Text(max_length=2000, required=False, allow_null=True, help_text="Without one, alerts are only shown.")
    format = serializers.ChoiceField(AlertFormat.values, required=False)
    active = Flag(required=False)

    def validate_url(self, text: str | None) -> str:
        if not text:
            return ""
        try:
            url = httpx.URL(text)
            usable = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
        except (httpx.InvalidURL, ValueError):
            usable = False
        if not usable:
            raise serializers.ValidationError("Give a whole address that begins with https:// or http://.")
        return text

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Fills in what the kind needs: from the rule that is being changed, or else from the defaults."""
        rule: models.AlertRule | None = self.instance
        kind = attrs.get("kind", rule.kind if rule else AlertKind.METRIC_DROP)
        given = {name: attrs[name] for name in UNUSED if attrs.get(name) is not None}
        if unused := given.keys() - PARAMETERS[kind].keys():
            raise serializers.ValidationError(dict.fromkeys(sorted(unused), f"A {kind} rule does not use this."))
        kept = {name: getattr(rule, name) for name in PARAMETERS[kind]} if rule and rule.kind == kind else {}
        parameters = UNUSED | PARAMETERS[kind] | kept | given
        if parameters["threshold"] is REQUIRED:
            raise serializers.ValidationError({"threshold": "Give the floor."})
        return attrs | parameters | {"kind": kind}


class AlertRule(PlainSerializer):
    alert_uid = serializers.UUIDField(source="uid")
    name = serializers.CharField(help_text="What the rule watches for, in words.")
    kind = serializers.ChoiceField(AlertKind.values)
    metric = NullIfBlank()
    threshold = serializers.FloatField(allow_null=True)
    minutes = serializers.FloatField(allow_null=True)
    url = NullIfBlank()
    format = serializers.ChoiceField(AlertFormat.values)
    active = serializers.BooleanField()
    ready = serializers.SerializerMethodField(help_text="Whether the rule could fire now.")
    not_ready_reason = NullIfBlank(help_text="Why it could not.")
    url_gone_at = serializers.DateTimeField(allow_null=True, help_text="Set while a 410 from `url` stops messages.")
    firing_since = serializers.DateTimeField(allow_null=True)
    message = NullIfBlank(help_text="What is wrong, while the alert is firing.")
    created_at = serializers.DateTimeField()

    def get_ready(self, rule: models.AlertRule) -> bool:
        return not rule.not_ready_reason

    def to_representation(self, instance: models.AlertRule) -> dict[str, Any]:
        return super().to_representation(instance) | dict.fromkeys(UNUSED.keys() - PARAMETERS[instance.kind].keys())


class CreatedAlertRule(AlertRule):
    secret = serializers.CharField(help_text="Verifies the signature of each message. It is shown only here.")


class AlertRulePage(Paged):
    alerts = AlertRule(many=True, source="items")


class AlertEvent(PlainSerializer):
    event_uid = serializers.UUIDField(source="uid")
    type = serializers.ChoiceField(models.EventType.values)
    rule = serializers.CharField(source="rule_name", help_text="The rule's name at the time.")
    message = serializers.CharField()
    recovered = serializers.BooleanField(allow_null=True, help_text="Of an end: false if the rule stopped watching.")
    trace_ids = serializers.ListField(child=serializers.CharField(), help_text="Of a start: its worst queries.")
    positions = serializers.ListField(
        child=serializers.IntegerField(), source="example_positions", help_text="Of each of those in its trace."
    )
    created_at = serializers.DateTimeField()


class AlertEventPage(Paged):
    events = AlertEvent(many=True, source="items")


class Delivery(PlainSerializer):
    delivery_uid = serializers.UUIDField(source="uid")
    status = serializers.ChoiceField(DeliveryStatus.values)
    attempts = serializers.IntegerField()
    error = NullIfBlank(help_text="Why the last attempt failed.")
    payload = serializers.DictField()
    created_at = serializers.DateTimeField()
    next_attempt_at = serializers.DateTimeField(source="due_at", allow_null=True)


class DeliveryPage(Paged):
    deliveries = Delivery(many=True, source="items")
