"""Sends the messages that are due, and tries failed ones again."""

import asyncio
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from evalsvc.core.db import delete_in_batches, release_connection
from evalsvc.core.work.backlog import Turn
from evalsvc.core.work.leases import FINISHED, Lease, LeaseLostError, claim
from tracking.alerts import webhooks
from tracking.alerts.models import AlertFormat, AlertRule, Delivery, DeliveryStatus
from tracking.alerts.services import queue_message

RETRY_WAITS = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 3600, 4 * 3600, 12 * 3600)]
SENT_AT_ONCE = 20
LOG_KEPT = timedelta(days=30)
BEAT_SECONDS = 0.5
TEST_EVENT = "alert.test"


def deliver_due(deliveries: QuerySet[Delivery] | None = None) -> None:
    scope = _first_in_line() if deliveries is None else deliveries
    while lease := claim(scope.order_by("due_at"), SENT_AT_ONCE):
        Turn(lease, _deliver, f"deliveries={lease.pks}")()


def send_test(rule: AlertRule) -> Delivery | None:
    """Make the first attempt now, so that the user sees how it went."""
    queued = queue_message(rule, TEST_EVENT, "This is a test.")
    if queued is None:
        return None
    deliver_due(rule.deliveries.filter(pk=queued.pk))
    return rule.deliveries.filter(pk=queued.pk).first()


def trim_log() -> None:
    delete_in_batches(Delivery.objects.filter(created_at__lt=timezone.now() - LOG_KEPT))


def _first_in_line() -> QuerySet[Delivery]:
    """A rule's messages go in order, so that a retried start never arrives after its end."""
    earlier = Delivery.objects.filter(rule=OuterRef("rule"), pk__lt=OuterRef("pk"), status=DeliveryStatus.PENDING)
    return Delivery.objects.exclude(Exists(earlier.exclude(payload__type=TEST_EVENT)))


def _deliver(lease: Lease[Delivery]) -> None:
    deliveries = list(lease.held.select_related("rule"))
    # Side by side, so that one slow receiver holds up no other. This thread keeps the lease meanwhile.
    with ThreadPoolExecutor(SENT_AT_ONCE) as senders:
        sending = {senders.submit(asyncio.run, _send(delivery)): delivery for delivery in deliveries}
        while sending:
            release_connection()
            for sent in wait(sending, BEAT_SECONDS, FIRST_COMPLETED).done:
                _record(lease, sending.pop(sent), sent.result())
            with suppress(LeaseLostError):
                lease.narrowed([delivery.pk for delivery in sending.values()]).renew()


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


def _record(lease: Lease[Delivery], delivery: Delivery, error: webhooks.SendError | None) -> None:
    outcome = FINISHED | {"attempts": delivery.attempts, "error": str(error or "")}
    if error is None:
        outcome["status"] = DeliveryStatus.DELIVERED
    elif isinstance(error, webhooks.ForbiddenAddressError) or delivery.attempts > len(RETRY_WAITS):
        outcome["status"] = DeliveryStatus.FAILED
    else:
        outcome["due_at"] = timezone.now() + RETRY_WAITS[delivery.attempts - 1]
    # One whose rule was deleted must not make the others be sent again.
    with suppress(LeaseLostError), lease.narrowed([delivery.pk]).fence() as held:
        held.update(**outcome)
