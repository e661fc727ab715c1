"""Checks the rules that are due, and announces each alert once when it starts and once when it ends."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from evalsvc.core.work.backlog import Turn
from evalsvc.core.work.leases import FINISHED, Lease, claim
from tracking.alerts.conditions import Ending, find_start, follow_up
from tracking.alerts.messages import announce
from tracking.alerts.models import AlertRule, EventType
from tracking.alerts.services import NOT_FIRING

# Rules on a stream of scores read up to a week of it. The others are cheap, and are checked at every sweep.
STREAM_CHECK_SECONDS = 60


def check_alerts() -> None:
    # A disabled track is visited only to end its alerts.
    watched = Q(track__active=True) | Q(firing_since__isnull=False, track__deleted_at=None)
    rules = AlertRule.objects.filter(watched, active=True, due_at__lte=timezone.now()).order_by("due_at")
    while lease := claim(rules):
        Turn(lease, _check, f"rule={lease.pks[0]}")()


def _check(lease: Lease[AlertRule]) -> None:
    with lease.fence() as held:
        rule = held.select_related("track").get()
    news = follow_up(rule) if rule.firing_since else find_start(rule)
    now = timezone.now()
    pause = min(STREAM_CHECK_SECONDS, settings.LEASE_SECONDS) if rule.watches_a_stream else 0
    with lease.fence() as held:
        held.update(**FINISHED | {"due_at": now + timedelta(seconds=pause), "checked_at": now})
        # Its address may have changed meanwhile.
        rule = held.select_related("track").get()
        if isinstance(news, Ending):
            # A fault that was only lost from sight may be reported again.
            held.update(**NOT_FIRING, resolved_at=now if news.recovered else rule.resolved_at)
            announce(rule, EventType.RESOLVED, news.sentence, recovered=news.recovered)
        elif news and rule.firing_since:
            held.update(message=news.sentence)
        elif news:
            held.update(firing_since=now, message=news.sentence, memory=news.memory)
            announce(rule, EventType.FIRING, news.sentence, news.examples)
