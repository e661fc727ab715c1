"""Sends the messages that are due, and tries failed ones again."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from evalsvc.core.data.db import delete_in_batches, lock, release_connection, writing
from evalsvc.core.work.backlog import Turn
from evalsvc.core.work.leases import FINISHED, Lease, LeaseLostError, claim
from tracking.alerts import webhooks
from tracking.alerts.messages import GONE, TEST_EVENT, drop_pending, queue_test
from tracking.alerts.models import AlertFormat, AlertRule, Delivery, DeliveryStatus
from tracking.alerts.services import reopen_address

RETRY_WAITS = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 3600, 4 * 3600, 12 * 3600)]
SENT_AT_ONCE = 100
SENT_AT_ONCE_PER_PROJECT = 20
LOG_KEPT = timedelta(days=30)
BEAT_SECONDS = 0.5

Outcome = Future[webhooks.SendError | None]


@dataclass(frozen=True)
class Attempt:
    lease: Lease[Delivery]
    delivery: Delivery


def deliver_due() -> None:
    _deliver(_next_in_line)


def send_test(rule: AlertRule) -> Delivery | None:
    """Make the first attempt now, so that the user sees how it went."""
    if not rule.url:
        return None
    test = Delivery.objects.filter(pk=queue_test(rule).pk)
    _deliver(lambda _: test)
    return test.first()


def trim_log() -> None:
    """A message that still waits, as after a long outage, is kept whatever its age."""
    settled = Delivery.objects.exclude(status=DeliveryStatus.PENDING)
    delete_in_batches(settled.filter(created_at__lt=timezone.now() - LOG_KEPT))


def _next_in_line(under_way: Collection[Attempt]) -> QuerySet[Delivery]:
    """No address or project may fill the senders. A rule's messages go in order, so no start arrives after its end."""
    rules = [attempt.delivery.rule for attempt in under_way]
    projects = Counter(rule.track.project_id for rule in rules)
    busy = [project for project, count in projects.items() if count >= SENT_AT_ONCE_PER_PROJECT]
    earlier = Delivery.objects.filter(rule=OuterRef("rule"), pk__lt=OuterRef("pk"), status=DeliveryStatus.PENDING)
    return (
        Delivery.objects.exclude(Exists(earlier.exclude(payload__type=TEST_EVENT)))
        .exclude(rule__send_after__gt=timezone.now())
        .exclude(rule__url__in=[rule.url for rule in rules])
        .exclude(rule__track__project__in=busy)
        .order_by("due_at")
    )


def _deliver(line: Callable[[Collection[Attempt]], QuerySet[Delivery]]) -> None:
    """Keeps taking new messages while others are under way, so that a receiver that hangs holds up no other."""
    sending: dict[Outcome, Attempt] = {}
    renewed = time.monotonic()
    with ThreadPoolExecutor(SENT_AT_ONCE) as senders:
        while True:
            while len(sending) < SENT_AT_ONCE and (attempt := _claim(line(sending.values()))):
                sending[senders.submit(asyncio.run, _send(attempt.delivery))] = attempt
            if not sending:
                return
            release_connection()
            for outcome in wait(sending, BEAT_SECONDS, FIRST_COMPLETED).done:
                done = sending.pop(outcome)
                Turn(done.lease, partial(_record, done.delivery, outcome), f"delivery={done.delivery.uid}")()
            if time.monotonic() - renewed > settings.LEASE_SECONDS / 4:
                renewed = time.monotonic()
                _renew(sending.values())


def _claim(line: QuerySet[Delivery]) -> Attempt | None:
    with writing():
        if not (lease := claim(line)):
            return None
        # Once under way it stays ours, whatever becomes of the line.
        lease = Lease(Delivery.objects.all(), lease.token, lease.pks)
        return Attempt(lease, lease.held.select_related("rule__track").get())


def _renew(attempts: Collection[Attempt]) -> None:
    for attempt in attempts:
        with suppress(LeaseLostError):
            attempt.lease.renew()


async def _send(delivery: Delivery) -> webhooks.SendError | None:
    rule = delivery.rule
    body = webhooks.slack_body(delivery.payload) if rule.format == AlertFormat.SLACK else delivery.payload
    try:
        await webhooks.send(
            rule.url, body, str(delivery.uid), rule.secret, allow_private=settings.WEBHOOK_ALLOW_PRIVATE
        )
    except webhooks.SendError as error:
        return error
    return None


def _record(delivery: Delivery, outcome: Outcome, lease: Lease[Delivery]) -> None:
    error = outcome.result()
    with writing():
        # The rule is locked before its deliveries, as everywhere. An answer from a former address says nothing of it.
        same_address = lock(AlertRule.objects.filter(pk=delivery.rule_id, url=delivery.rule.url))
        with lease.fence() as held:
            held.update(**FINISHED | _fate(delivery, error) | {"attempts": delivery.attempts}, error=str(error or ""))
        if same_address:
            _heed(delivery, error)


def _fate(delivery: Delivery, error: webhooks.SendError | None) -> dict[str, object]:
    if error is None:
        return {"status": DeliveryStatus.DELIVERED}
    retries = max(0, delivery.attempts - delivery.early_attempts - 1)
    if isinstance(error, webhooks.ForbiddenAddressError | webhooks.GoneError) or retries >= len(RETRY_WAITS):
        return {"status": DeliveryStatus.FAILED}
    return {"due_at": timezone.now() + max(RETRY_WAITS[retries], error.retry_after)}


def _heed(delivery: Delivery, error: webhooks.SendError | None) -> None:
    """What the receiver's answer means for the rule's other messages."""
    rule = AlertRule.objects.filter(pk=delivery.rule_id)
    if isinstance(error, webhooks.GoneError):
        rule.update(url_gone_at=timezone.now())
        drop_pending(delivery.rule, GONE)
    elif error and error.retry_after:
        rule.update(send_after=timezone.now() + error.retry_after)
    elif error is None and delivery.payload["type"] == TEST_EVENT:
        reopen_address(delivery.rule)
