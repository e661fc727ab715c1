"""When each kind of alert starts and ends."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from evalsvc.scoring.config import Endpoint
from tests.decisions.kit import grounded, invented
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import health_check, rag_trace, trace_id
from tracking.alerts.checking import check_alerts
from tracking.alerts.models import AlertRule
from tracking.models import Trace, Track

STARTED, ENDED = ["alert.firing"], ["alert.firing", "alert.resolved"]
HOUR = timedelta(hours=1)


@pytest.fixture
def watch(track, receiver):
    """Adds a rule, and returns a function that checks it twice and gives the events sent so far."""

    def events():
        for _ in range(2):
            AlertRule.objects.update(due_at=timezone.now())
            check_alerts()
        return receiver.events

    def add(**fields):
        track.api.patch(track.path, {"metrics": [fields.get("metric", "faithfulness")]})
        reply = track.api.post(f"{track.path}/alerts", {"url": receiver.url, **fields})
        assert reply.status_code == 200, reply.content
        return events

    return add


def traces(make, count, **options):
    return [rag_trace(row=make(), **options) for _ in range(count)]


def rules(track):
    return track.api.get(f"{track.path}/alerts").json()["alerts"]


def test_a_fall_starts_once_with_its_worst_queries_and_ends_once(track, watch, receiver):
    events = watch()
    track.score(*traces(grounded, 60, start=timezone.now() - 24 * HOUR))
    track.score(*traces(lambda same=invented(): same, 20))  # noqa: B008
    assert events() == []

    bad = traces(invented, 5)
    track.score(*bad, rag_trace())
    assert events() == STARTED
    data = receiver.messages[0]["data"]
    assert (
        data["message"] == rules(track)[0]["message"] == "faithfulness went from 1.00 to 0.07 over the last 7 queries."
    )
    assert [example["score"] for example in data["examples"]] == [0, 0, 0]
    assert data["examples"][1]["trace_id"] == trace_id(bad[0])

    track.score(*traces(grounded, 20))
    assert events() == STARTED
    track.score(*traces(grounded, 80))
    assert events() == ENDED
    assert rules(track)[0]["firing_since"] is None


def test_a_floor_must_be_clearly_broken(track, watch):
    events = watch(kind="metric_floor", threshold=0.6)
    track.score(*traces(grounded, 5), *traces(invented, 5))
    assert events() == []

    track.score(*traces(invented, 20))
    assert events() == STARTED
    track.score(*traces(grounded, 33))
    assert events() == ENDED


def test_for_noise_sensitivity_the_floor_is_a_ceiling(track, watch, receiver):
    def misled():
        row = RowFactory()
        return rag_trace({"evalsvc.reference": row["reference"]}, row | {"retrieved_contexts": [row["response"]]})

    watch(kind="metric_floor", metric="noise_sensitivity", threshold=0.7)
    events = watch(kind="metric_floor", metric="noise_sensitivity", threshold=0.2)
    track.score(*(misled() for _ in range(10)))

    assert events() == STARTED
    assert receiver.messages[0]["data"]["message"].endswith("0.50 over the last 10 queries, clearly worse than 0.2.")


def test_the_scores_of_another_judge_are_not_mixed_in(track, watch, receiver, settings):
    events = watch(kind="metric_floor", threshold=0.9)
    track.score(*traces(invented, 10))
    assert events() == STARTED

    settings.JUDGE = replace(settings.JUDGE, chat=Endpoint("another", settings.JUDGE.chat.base_url))
    track.score(*traces(grounded, 10))

    assert events() == ENDED
    assert "judge has changed" in receiver.messages[1]["data"]["message"]


def test_errors_are_seen_in_queries_that_are_not_scored(track, watch, receiver):
    events = watch(kind="errors")
    track.api.patch(track.path, {"sample_rate": 0})
    track.score(*traces(RowFactory, 60, start=timezone.now() - 24 * HOUR), rag_trace(failed=True))
    assert events() == []

    track.score(*traces(RowFactory, 9, failed=True))
    assert events() == STARTED
    assert "fail went from 0.00 to 1.00" in receiver.messages[0]["data"]["message"]
    track.score(*traces(RowFactory, 100))
    assert events() == ENDED


def test_silence(track, watch):
    events = watch(kind="silence", minutes=30)
    track.score(health_check())
    assert events() == []

    Track.objects.update(last_received_at=F("last_received_at") - HOUR)
    assert events() == STARTED
    track.score(health_check())
    assert events() == ENDED


@pytest.mark.parametrize("parent", [b"", b"far away"], ids=["root", "no root"])
def test_a_stall_says_why(track, watch, receiver, parent):
    events = watch(kind="stalled")
    track.send(rag_trace(parent_span_id=parent))
    assert events() == []

    Trace.objects.update(received_at=F("received_at") - HOUR, due_at=F("due_at") - HOUR)
    assert events() == STARTED
    assert "No worker is running" in receiver.messages[0]["data"]["message"]
    work()
    assert events() == ENDED


def test_a_long_running_trace_is_no_stall_but_a_judge_that_stays_down_is(track, watch):
    events = watch(kind="stalled")
    root, *children = rag_trace()
    track.send(children)
    Trace.objects.update(received_at=F("received_at") - HOUR)
    track.send([root])
    assert events() == []

    Track.objects.update(judge_problem="The judge is down.")
    assert events() == STARTED


def test_the_budget_alert_ends_when_there_is_room_again(track, watch):
    events = watch(kind="budget")
    track.api.patch(track.path, {"daily_token_budget": 100})
    assert events() == []

    track.score(rag_trace())
    assert events() == STARTED
    track.api.patch(track.path, {"daily_token_budget": None})
    assert events() == ENDED


def test_a_new_address_keeps_the_alert_and_a_pause_drops_it(track, watch, receiver):
    events = watch(kind="budget")
    track.api.patch(track.path, {"daily_token_budget": 0})
    path = f"{track.path}/alerts/{rules(track)[0]['alert_uid']}"
    assert events() == STARTED

    assert track.api.patch(path, {"url": receiver.url + "2"}).json()["firing_since"]
    assert track.api.patch(path, {"active": False}).json()["firing_since"] is None
    assert events() == STARTED


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "weather"},
        {"kind": "metric_floor"},
        {"kind": "budget", "minutes": 5},
        {"metric": "honesty"},
        {"threshold": 2},
        {"url": "ftp://127.0.0.1/"},
        {"url": "http://"},
        {"url": "http://127.0.0.1:99999/"},
    ],
)
def test_a_bad_rule_is_refused(track, fields):
    assert track.api.post(f"{track.path}/alerts", fields).status_code == 422


def test_rules_belong_to_their_owner_and_the_secret_is_shown_once(track, outsider):
    created = track.api.post(f"{track.path}/alerts", {}).json()
    path = f"{track.path}/alerts/{created['alert_uid']}"

    replies = [
        outsider.get(f"{track.path}/alerts"),
        outsider.post(f"{track.path}/alerts", {}),
        outsider.get(path),
        outsider.patch(path, {"active": False}),
        outsider.delete(path),
        outsider.post(f"{path}/test"),
        outsider.get(f"{path}/deliveries"),
    ]

    assert {reply.status_code for reply in replies} == {404}
    assert created.pop("secret").startswith("whsec_")
    assert rules(track) == [created]
    assert (created["kind"], created["metric"], created["threshold"]) == ("metric_drop", "faithfulness", 0.1)
    assert track.api.post(f"{path}/test").status_code == 422
