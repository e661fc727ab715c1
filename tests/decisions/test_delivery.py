"""How messages reach a receiver. Every address that is sent to is that of the test's own loopback server."""

import socket
import threading
import time
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace
from tests.support.server import eventually
from tracking.alerts.checking import check_alerts
from tracking.alerts.delivery import LOG_KEPT, RETRY_WAITS, deliver_due, trim_log
from tracking.alerts.models import AlertRule, Delivery
from tracking.alerts.webhooks import is_public


class Rule:
    def __init__(self, track, url, kind="budget", **fields):
        created = track.api.post(f"{track.path}/alerts", {"kind": kind, "url": url, **fields}).json()
        self.api, self.secret = track.api, created["secret"]
        self.path = f"{track.path}/alerts/{created['alert_uid']}"

    def try_out(self):
        return self.api.post(f"{self.path}/test").json()

    def log(self):
        deliveries = self.api.get(f"{self.path}/deliveries").json()["deliveries"]
        return [(each["status"], each["attempts"], each["error"]) for each in deliveries]


def sweep():
    check_alerts()
    deliver_due()


def set_budget(track, tokens):
    track.api.patch(track.path, {"daily_token_budget": tokens})
    sweep()


def retry_now():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    sweep()


def test_a_signed_message_arrives_after_a_failed_attempt(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [500]

    set_budget(track, 0)
    sweep()
    assert rule.log() == [("pending", 1, "The receiver answered 500.")]
    retry_now()
    retry_now()

    assert rule.log() == [("delivered", 2, None)]
    (_, first, _), (_, headers, body) = receiver.requests
    message = Webhook(rule.secret).verify(body, headers)
    assert (message["type"], message["data"]["track_uid"]) == ("alert.firing", track.uid)
    assert first["webhook-id"] == headers["webhook-id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(rule.secret).verify(body + b" ", headers)


def test_an_end_never_overtakes_its_start(track, receiver):
    Rule(track, receiver.url)
    receiver.statuses = [500, 500]

    set_budget(track, 0)
    set_budget(track, None)
    assert receiver.events == ["alert.firing"] * 2
    retry_now()

    assert receiver.events == ["alert.firing"] * 3 + ["alert.resolved"]


def test_a_failed_test_holds_up_no_alert(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [500] * 3

    rule.try_out()
    set_budget(track, 0)

    assert "alert.firing" in receiver.events


def test_tests_at_a_broken_receiver_leave_a_real_alert_alone(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [500] * 11
    set_budget(track, 0)
    Delivery.objects.update(due_at=timezone.now() + timedelta(hours=1))

    for _ in range(10):
        rule.try_out()
        sweep()
    assert rule.log()[-1] == ("pending", 1, "The receiver answered 500.")

    assert rule.try_out()["status"] == "delivered"
    sweep()
    assert rule.log()[-1] == ("delivered", 2, None)


def test_an_alert_that_flaps_uses_up_no_retries(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [500] * 20

    for budget in [0, None] * 5:
        set_budget(track, budget)

    assert rule.log()[-1][:2] == ("pending", 10)


@pytest.mark.django_db(transaction=True)
def test_a_receiver_that_hangs_holds_up_neither_checks_nor_later_messages(track, receiver):
    def deliver():
        deliver_due()
        connection.close()

    with socket.create_server(("127.0.0.1", 0)) as hanging:
        stuck = [Rule(track, f"http://127.0.0.1:{hanging.getsockname()[1]}/") for _ in range(25)]
        track.api.patch(track.path, {"daily_token_budget": 0})
        check_alerts()
        sender = threading.Thread(target=deliver)
        sender.start()
        with hanging.accept()[0]:
            Rule(track, receiver.url)
            check_alerts()
            eventually(lambda: receiver.events == ["alert.firing"])
            assert stuck[0].log() == [("pending", 1, None)]
            AlertRule.objects.exclude(url=receiver.url).update(send_after=timezone.now() + timedelta(hours=1))
    sender.join()


@pytest.mark.parametrize("remedy", ["a test", "a new address"])
def test_a_410_stops_messages_until_the_address_is_mended(track, receiver, remedy):
    rule = Rule(track, receiver.url)
    receiver.statuses = [500, 410]

    for budget in (0, None, 0):
        set_budget(track, budget)
    retry_now()

    assert len(receiver.requests) == 2
    assert [(status, "410 Gone" in error) for status, _, error in rule.log()] == [("failed", True)] * 3
    assert track.api.get(rule.path).json()["url_gone_at"]

    if remedy == "a test":
        rule.try_out()
    else:
        track.api.patch(rule.path, {"url": receiver.url + "2"})
    set_budget(track, None)
    assert receiver.events[-1] == "alert.resolved"


@pytest.mark.parametrize(
    ("header", "seconds"),
    [(lambda: "900", 900), (lambda: http_date(time.time() + 900), 900), (lambda: "9" * 5000, 24 * 3600)],
    ids=["seconds", "date", "endless"],
)
def test_retry_after_holds_back_the_rules_messages(track, receiver, header, seconds):
    Rule(track, receiver.url)
    receiver.statuses, receiver.retry_after = [429], header()

    set_budget(track, 0)
    set_budget(track, None)

    assert receiver.events == ["alert.firing"]
    assert (Delivery.objects.earliest("pk").due_at - timezone.now()).total_seconds() == pytest.approx(seconds, abs=60)
    AlertRule.objects.update(send_after=timezone.now())
    retry_now()
    assert receiver.events == ["alert.firing", "alert.firing", "alert.resolved"]


def test_a_retry_after_that_makes_no_sense_is_ignored(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses, receiver.retry_after = [503], "soon"

    set_budget(track, 0)
    retry_now()

    assert rule.log() == [("delivered", 2, None)]


def test_removing_the_address_drops_what_was_pending(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [500]
    set_budget(track, 0)

    track.api.patch(rule.path, {"url": None})

    assert rule.log() == [("failed", 1, "Not sent, because the rule's address was removed.")]


def test_trimming_the_log_spares_what_is_pending(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [200, 500]
    rule.try_out()
    set_budget(track, 0)
    Delivery.objects.update(created_at=timezone.now() - 2 * LOG_KEPT)

    trim_log()

    assert rule.log() == [("pending", 1, "The receiver answered 500.")]
    retry_now()
    assert rule.log() == [("delivered", 2, None)]


def test_the_page_calls_a_test_sent_only_once_it_has_arrived(track, receiver, client, monkeypatch):
    path = f"{Rule(track, receiver.url).path}/test"
    client.force_login(track.api.user)
    assert "The test message was sent." in client.post(path, follow=True).text

    # Another sender claimed it first.
    monkeypatch.setattr("tracking.alerts.delivery.claim", lambda line: None)
    text = client.post(path, follow=True).text

    assert ("was sent." in text, "has had no answer yet" in text) == (False, True)


def test_retries_run_out(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [503] * 20

    rule.try_out()
    for _ in range(len(RETRY_WAITS) + 1):
        retry_now()

    assert rule.log() == [("failed", 8, "The receiver answered 503.")]


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(track, receiver, status):
    receiver.statuses = [status]

    sent = Rule(track, receiver.url).try_out()

    assert sent["error"] == f"The receiver answered {status}. Redirects are not followed."
    assert [path for path, _, _ in receiver.requests] == ["/hook"]


def test_slack_gets_plain_text_with_the_examples(track, receiver, settings):
    settings.PUBLIC_URL = "https://evals.example"
    Rule(track, receiver.url, "metric_floor", threshold=0.9, format="slack")
    track.score(*(rag_trace(row=RowFactory(user_input="Why, <!channel>?")) for _ in range(10)))

    sweep()

    [message] = receiver.messages
    heading, question, answer, *_, name, link = message["text"].split("\n")
    assert heading.startswith("Alert on support bot: faithfulness is 0.50")
    assert (question, answer[:10]) == ("Q: Why, &lt;!channel&gt;?", "A: Refunds")
    assert name == "Rule: faithfulness is worse than 0.9"
    assert link == f"https://evals.example/tracks/{track.uid}"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_at_send_time_however_it_is_written(track, receiver, settings, host):
    rule = Rule(track, receiver.url.replace("127.0.0.1", host))
    settings.WEBHOOK_ALLOW_PRIVATE = False

    sent = rule.try_out()

    assert (sent["status"], sent["next_attempt_at"], receiver.requests) == ("failed", None, [])
    assert "EVALSVC_WEBHOOK_ALLOW_PRIVATE" in sent["error"]


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "192.0.0.100", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))
