"""Writes a rule's history, and queues its messages."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone
from django.utils.text import Truncator

from evalsvc.core.data.db import writing
from evalsvc.core.work.leases import FINISHED
from tracking.alerts.models import AlertRule, Delivery, DeliveryStatus, EventType
from tracking.models import Trace

EXCERPT_CHARS = 300
TEST_EVENT = "alert.test"
GONE = "Not sent, because the receiver has answered 410 Gone."


def announce(
    rule: AlertRule, event: EventType, sentence: str, examples: Sequence[int] = (), recovered: bool | None = None
) -> None:
    found = Trace.objects.in_bulk(examples)
    traces = [found[pk] for pk in examples if pk in found]
    places = {"trace_ids": [trace.trace_id for trace in traces], "positions": [trace.position for trace in traces]}
    rule.events.create(rule_name=rule.name, type=event, recovered=recovered, message=sentence, **places)
    if not rule.url:
        return
    payload = _payload(rule, event, sentence, traces, recovered)
    if rule.url_gone_at:
        rule.deliveries.create(payload=payload, status=DeliveryStatus.FAILED, error=GONE)
        return
    # This one waits for those before it.
    hurry_pending(rule)
    rule.deliveries.create(payload=payload, due_at=timezone.now())


def queue_test(rule: AlertRule) -> Delivery:
    with writing():
        return rule.deliveries.create(payload=_payload(rule, TEST_EVENT, "This is a test."), due_at=timezone.now())


def hurry_pending(rule: AlertRule) -> None:
    """Try them now, at no cost to their retries, unless the receiver has asked for a pause."""
    now = timezone.now()
    waiting = rule.deliveries.filter(Q(rule__send_after=None) | Q(rule__send_after__lte=now), due_at__gt=now)
    waiting.update(due_at=now, early_attempts=F("early_attempts") + 1)


def drop_pending(rule: AlertRule, reason: str) -> None:
    # Their attempts stay in the log.
    dropped = FINISHED | {"attempts": F("attempts"), "status": DeliveryStatus.FAILED, "error": reason}
    rule.deliveries.filter(status=DeliveryStatus.PENDING).update(**dropped)


def _payload(
    rule: AlertRule, event: str, sentence: str, examples: Sequence[Trace] = (), recovered: bool | None = None
) -> dict[str, Any]:
    data = {
        "alert_uid": str(rule.uid),
        "rule": rule.name,
        "kind": rule.kind,
        "metric": rule.metric or None,
        "track_uid": str(rule.track.uid),
        "track": rule.track.name,
        "message": sentence,
        "recovered": recovered,
        "link": settings.PUBLIC_URL and f"{settings.PUBLIC_URL}/tracks/{rule.track.uid}",
        "examples": [_example(trace, rule.metric) for trace in examples],
    }
    return {"type": event, "timestamp": timezone.now().isoformat(), "data": data}


def _example(trace: Trace, metric: str) -> dict[str, Any]:
    return {
        "trace_id": trace.trace_id,
        "position": trace.position,
        "user_input": _excerpt(trace.user_input),
        "response": trace.response and _excerpt(trace.response),
        "score": trace.scores.get(metric),
        "diagnosis": trace.diagnosis or None,
    }


def _excerpt(text: str) -> str:
    return Truncator(text).chars(EXCERPT_CHARS)
