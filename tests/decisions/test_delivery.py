"""How messages reach a receiver. Every address that is sent to is that of the test's own loopback server."""

import pytest
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace
from tracking.alerts.checking import check_alerts
from tracking.alerts.delivery import RETRY_WAITS
from tracking.alerts.models import Delivery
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


def set_budget(track, tokens):
    track.api.patch(track.path, {"daily_token_budget": tokens})
    check_alerts()


def retry_now():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    check_alerts()


def test_a_signed_message_arrives_after_a_failed_attempt(track, receiver):
    rule = Rule(track, receiver.url)
    receiver.statuses = [500]

    set_budget(track, 0)
    check_alerts()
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

    check_alerts()

    [message] = receiver.messages
    heading, question, answer, *_, link = message["text"].split("\n")
    assert heading.startswith("Alert on support bot: faithfulness is 0.50")
    assert (question, answer[:10]) == ("Q: Why, &lt;!channel&gt;?", "A: Refunds")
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
