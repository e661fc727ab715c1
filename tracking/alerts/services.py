"""Creating, changing and deleting alert rules, and writing their messages."""

import base64
import secrets
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.text import Truncator
from rest_framework.exceptions import ValidationError

from evalsvc.core.db import writing
from evalsvc.core.work.leases import FINISHED
from tracking.alerts.models import AlertRule, Delivery
from tracking.models import Trace, Track

MAX_RULES = 50
EXCERPT_CHARS = 300
# Changing one of these asks another question, so the answer to the old one is dropped.
CONDITION_FIELDS = {"kind", "metric", "threshold", "minutes", "active"}


def create_rule(track: Track, **fields: Any) -> AlertRule:
    if track.alert_rules.count() >= MAX_RULES:
        raise ValidationError(f"A track may have at most {MAX_RULES} alert rules.")
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    with writing():
        return AlertRule.objects.create(track=track, secret=secret, due_at=timezone.now(), **fields)


def update_rule(rule: AlertRule, **fields: Any) -> None:
    if any(getattr(rule, name) != fields[name] for name in CONDITION_FIELDS & fields.keys()):
        fields |= FINISHED | {"due_at": timezone.now(), "firing_since": None, "message": "", "memory": {}}
    with writing():
        AlertRule.objects.filter(pk=rule.pk).update(**fields)


def delete_rule(rule: AlertRule) -> None:
    with writing():
        rule.delete()


def queue_message(rule: AlertRule, event: str, sentence: str, examples: Sequence[int] = ()) -> Delivery | None:
    if not rule.url:
        return None
    now = timezone.now()
    traces = Trace.objects.in_bulk(examples)
    data = {
        "alert_uid": str(rule.uid),
        "kind": rule.kind,
        "metric": rule.metric or None,
        "track_uid": str(rule.track.uid),
        "track": rule.track.name,
        "message": sentence,
        "link": settings.PUBLIC_URL and f"{settings.PUBLIC_URL}/tracks/{rule.track.uid}",
        "examples": [_example(traces[pk], rule.metric) for pk in examples if pk in traces],
    }
    with writing():
        # This one waits for those before it, so they are tried again now.
        rule.deliveries.filter(due_at__gt=now).update(due_at=now)
        return rule.deliveries.create(payload={"type": event, "timestamp": now.isoformat(), "data": data}, due_at=now)


def _example(trace: Trace, metric: str) -> dict[str, Any]:
    return {
        "trace_id": trace.trace_id,
        "user_input": _excerpt(trace.user_input),
        "response": trace.response and _excerpt(trace.response),
        "score": trace.scores.get(metric),
    }


def _excerpt(text: str) -> str:
    return Truncator(text).chars(EXCERPT_CHARS)
