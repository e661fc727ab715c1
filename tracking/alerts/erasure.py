"""Takes erased queries out of the alerts that gave them as examples."""

from collections.abc import Callable

from evalsvc.core.data.db import lock
from tracking.alerts.models import AlertEvent, Delivery
from tracking.models import Track


def forget_examples(track: Track, is_erased: Callable[[str, int], bool]) -> None:
    """`is_erased` takes a trace's id and a position. The rules stay locked, so none can quote a query meanwhile."""
    if not (rules := lock(track.alert_rules.all())):
        return
    for event in AlertEvent.objects.filter(rule__in=rules).exclude(trace_ids=[]).only("trace_ids", "positions"):
        places = [place for place in event.examples if not is_erased(*place)]
        if places != event.examples:
            event.trace_ids = [trace_id for trace_id, _ in places]
            event.positions = [position for _, position in places]
            event.save(update_fields=["trace_ids", "positions"])
    for pk, payload in list(Delivery.objects.filter(rule__in=rules).values_list("pk", "payload")):
        examples = payload["data"]["examples"]
        kept = [each for each in examples if not is_erased(each["trace_id"], each.get("position", 0))]
        if kept != examples:
            payload["data"]["examples"] = kept
            Delivery.objects.filter(pk=pk).update(payload=payload)
