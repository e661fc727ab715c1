"""Checks the rules that are due, and queues one message when an alert starts and one when it ends."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from evalsvc.core.work.backlog import Turn
from evalsvc.core.work.leases import FINISHED, Lease, claim
from tracking.alerts.conditions import find_end, find_start
from tracking.alerts.delivery import deliver_due
from tracking.alerts.models import AlertRule
from tracking.alerts.services import queue_message

# Rules on a stream of scores read up to a week of it. The others are cheap, and are checked at every sweep.
STREAM_CHECK_SECONDS = 60


def check_alerts() -> None:
    started = timezone.now()
    rules = AlertRule.objects.filter(active=True, track__active=True, due_at__lte=started).order_by("due_at")
    while lease := claim(rules):
        Turn(lease, _check, f"rule={lease.pks[0]}")()
    deliver_due()


def _check(lease: Lease[AlertRule]) -> None:
    with lease.fence() as held:
        rule = held.select_related("track").get()
    finding = find_end(rule) if rule.firing_since else find_start(rule)
    now = timezone.now()
    pause = min(STREAM_CHECK_SECONDS, settings.LEASE_SECONDS) if rule.watches_a_stream else 0
    with lease.fence() as held:
        held.update(**FINISHED | {"due_at": now + timedelta(seconds=pause)})
        if finding and rule.firing_since:
            held.update(firing_since=None, resolved_at=now, message="", memory={})
            queue_message(rule, "alert.resolved", finding.sentence)
        elif finding:
            held.update(firing_since=now, message=finding.sentence, memory=finding.memory)
            queue_message(rule, "alert.firing", finding.sentence, finding.examples)
