"""When each kind of alert starts and ends."""

from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db.models import F
from django.utils import timezone

from evalsvc.scoring.config import Endpoint, JudgeConfig
from tests.decisions.kit import grounded, invented
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import health_check, rag_trace, trace_id
from tracking.alerts.checking import check_alerts
from tracking.alerts.delivery import deliver_due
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
            deliver_due()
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


def history(track):
    [rule] = rules(track)
    return track.api.get(f"{track.path}/alerts/{rule['alert_uid']}/history").json()["events"][::-1]


def why_not(track):
    [rule] = rules(track)
    assert rule["ready"] == (rule["not_ready_reason"] is None)
    return rule["not_ready_reason"]


def store(track, scores, end=None):
    """Queries that are already scored, a second apart. None is a query with no score."""
    end, stored = end or timezone.now(), Track.objects.get(uid=track.uid)
    Trace.objects.bulk_create(
        Trace(
            track=stored,
            trace_id=uuid4().hex,
            sample_digest=uuid4().hex,
            state="scored",
            received_at=end,
            started_at=end - timedelta(seconds=len(scores) - number),
            scores={} if score is None else {"faithfulness": score},
            diagnosis="ok" if score else "unknown",
        )
        for number, score in enumerate(scores)
    )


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
    assert rules(track)[0]["message"] == "faithfulness went from 1.00 to 0.76 over the last 27 queries."
    track.score(*traces(grounded, 80))
    assert events() == ENDED
    assert rules(track)[0]["firing_since"] is None


@pytest.mark.parametrize(
    ("fault", "diagnosis"),
    [({"retrieved_contexts": []}, "retrieval_miss"), ({"response": "I don't know."}, "refusal")],
    ids=["nothing retrieved", "refusals"],
)
def test_a_wave_of_problems_fires_with_those_queries_as_examples(track, watch, receiver, fault, diagnosis):
    events = watch(kind="problems")
    track.score(*traces(grounded, 60))
    assert (events(), why_not(track)) == ([], None)

    track.score(*traces(lambda: invented() | fault, 40))

    assert events() == STARTED
    data = receiver.messages[0]["data"]
    assert data["message"].endswith("have a problem went from 0.00 to 1.00 over the last 40 queries.")
    assert data["rule"] == "problems rise by 0.1"
    assert [example["diagnosis"] for example in data["examples"]] == [diagnosis] * 3


@pytest.mark.parametrize(
    ("dip", "earlier_dips", "expected"),
    [(0.85, 3, []), (0.85, 1, STARTED), (0.3, 3, STARTED)],
    ids=["every day", "once before", "deep"],
)
def test_only_a_shallow_dip_that_comes_every_day_is_excused(track, watch, dip, earlier_dips, expected):
    events, now = watch(), timezone.now()
    for days in (3, 2, 1):
        store(track, [dip if days <= earlier_dips else 1] * 60, now - days * 24 * HOUR)
        store(track, [1] * 400, now - (days * 24 - 12) * HOUR)
    store(track, [dip] * 60)

    assert events() == expected


@pytest.mark.parametrize(
    ("rule", "scores", "setup", "reason"),
    [
        ({}, [1] * 45, {}, "needs 50 scores from the last 7 days, and has 45"),
        ({"kind": "problems"}, [1] * 45, {}, "needs 50 queries"),
        ({"kind": "errors"}, [], {}, "needs 50 queries"),
        ({"kind": "metric_floor", "threshold": 0.5}, [1] * 9, {}, "needs 10 scores"),
        ({"kind": "metric_floor", "metric": "noise_sensitivity", "threshold": 1}, [], {}, "No score is worse than 1"),
        ({"metric": "context_recall"}, [1] * 60, {}, "no score for context_recall, which needs user_input, retr"),
        ({}, [1] * 60 + [None] * 40, {}, "newest 40 queries have no score for faithfulness"),
        ({}, [0] * 60, {}, "already 0.00"),
        ({"kind": "problems"}, [None] * 60, {}, "already 1.00"),
        ({"active": False}, [1] * 60, {}, "turned off"),
        ({"kind": "silence"}, [], {"active": False}, "track is disabled"),
        ({}, [1] * 60, {"metrics": ["context_relevance"]}, "does not score faithfulness"),
        ({"kind": "problems"}, [1] * 60, {"sample_rate": 0}, "sample rate is 0"),
        ({}, [1] * 60, {"daily_token_budget": 0}, "budget is spent"),
        ({"kind": "budget"}, [], {}, "no daily token budget"),
        ({"kind": "budget"}, [], {"daily_token_budget": 9, "sample_rate": 0}, "spends no tokens"),
    ],
)
def test_a_rule_that_cannot_fire_says_why(track, client, rule, scores, setup, reason):
    store(track, scores)
    track.api.patch(track.path, setup)
    client.force_login(track.api.user)

    created = track.api.post(f"{track.path}/alerts", rule).json()
    check_alerts()

    assert reason in why_not(track) == created["not_ready_reason"]
    assert ">Quiet<" not in client.get(f"{track.path}/alerts").text


def test_a_rule_is_quiet_once_it_is_ready_and_checked_though_few_queries_have_its_metric(track, watch, client):
    events = watch()
    store(track, ([1] + [None] * 19) * 50)
    client.force_login(track.api.user)

    assert why_not(track) is None
    assert ">Not checked yet<" in client.get(f"{track.path}/alerts").text
    assert events() == []
    assert ">Quiet<" in client.get(f"{track.path}/alerts").text

    track.send(rag_trace())
    assert "No worker is running" in why_not(track)


@pytest.mark.parametrize(
    ("rule", "scores", "hours_ago", "doubt"),
    [
        ({}, [1] * 60, 0, ""),
        ({"kind": "metric_floor", "threshold": 0.8}, [0.8] * 10, 0, ""),
        ({"kind": "metric_floor", "threshold": 0.8}, [0, 1] * 5, 0, "is 0.50 over the last 10 queries, worse than 0.8"),
        ({"kind": "problems"}, [1, 0, 0, 0, 0] * 20, 0, "have a problem is 0.80 over the last 100 queries"),
        ({}, [1] * 60 + [None, None, None, 1] * 10, 0, "leaves out 30 of the last 100 queries"),
        ({}, [1] * 60, 25, "nothing new to go on"),
    ],
)
def test_a_quiet_rule_is_green_only_if_nothing_casts_doubt(track, watch, client, rule, scores, hours_ago, doubt):
    events = watch(**rule)
    store(track, scores, timezone.now() - hours_ago * HOUR)
    client.force_login(track.api.user)

    assert (events(), why_not(track)) == ([], None)
    text = client.get(f"{track.path}/alerts").text
    assert f'badge {"plain" if doubt else "good"}">Quiet<' in text
    assert doubt in text


def test_the_embedded_judge_never_reaches_a_budget(track, watch, settings):
    watch(kind="budget")
    track.api.patch(track.path, {"daily_token_budget": 100})
    assert why_not(track) is None

    settings.JUDGE = JudgeConfig()
    assert why_not(track) == "The embedded judge spends no tokens."


@pytest.mark.parametrize("change", [{"metrics": ["context_relevance"]}, {"sample_rate": 0}, {"active": False}])
def test_an_alert_that_is_no_longer_watched_ends_without_claiming_a_recovery(track, watch, receiver, change):
    events = watch()
    store(track, [1] * 60 + [0] * 10)
    assert events() == STARTED

    track.api.patch(track.path, change)
    assert events() == ENDED
    assert receiver.messages[1]["data"]["recovered"] is history(track)[1]["recovered"] is False

    track.api.patch(track.path, {"metrics": None, "sample_rate": 1, "active": True})
    assert events() == ENDED + STARTED


def test_an_alert_ends_when_its_scores_have_aged_away(track, watch):
    events = watch()
    store(track, [1] * 60 + [0] * 10)
    assert events() == STARTED

    Trace.objects.update(started_at=F("started_at") - 8 * 24 * HOUR)

    assert events() == ENDED
    assert history(track)[1]["recovered"] is False


def test_a_rule_with_no_address_keeps_every_start_and_end(track, watch, client):
    events = watch(kind="budget", url=None)
    for budget in (0, 100, 0):
        track.api.patch(track.path, {"daily_token_budget": budget})
        assert events() == []
    track.api.patch(f"{track.path}/alerts/{rules(track)[0]['alert_uid']}", {"active": False})

    kept = history(track)
    assert [event["type"] for event in kept] == ENDED * 2
    assert [event["recovered"] for event in kept] == [None, True, None, False]
    client.force_login(track.api.user)
    assert client.get(f"{track.path}/alerts").text.count(">Started<") == 2


def test_deleting_a_rule_first_says_what_will_go(track, watch, receiver, client):
    events = watch(kind="budget")
    receiver.statuses = [500]
    track.api.patch(track.path, {"daily_token_budget": 0})
    events()
    path = f"{track.path}/alerts/{rules(track)[0]['alert_uid']}/delete"
    client.force_login(track.api.user)

    asked = client.get(path).text

    for words in ("the daily budget is reached", "history: 1.", "log: 1.", "never be sent: 1.", "firing now"):
        assert words in asked
    assert rules(track)
    client.post(path)
    assert not rules(track)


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
    Track.objects.update(last_received_at=F("last_received_at") - HOUR)
    events()
    assert rules(track)[0]["message"] == "No trace has arrived for 120 minutes."
    track.score(health_check())
    assert events() == ENDED


@pytest.mark.parametrize("kind", ["silence", "stalled"])
def test_a_pause_does_not_count_once_the_track_is_resumed(track, watch, kind):
    events = watch(kind=kind, minutes=30)
    track.send(rag_trace())
    track.api.patch(track.path, {"active": False})
    Track.objects.update(last_received_at=F("last_received_at") - 2 * HOUR)
    Trace.objects.update(due_at=F("due_at") - 2 * HOUR)

    track.api.patch(track.path, {"active": True})
    assert events() == []

    Track.objects.update(resumed_at=F("resumed_at") - HOUR)
    assert events() == STARTED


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
        outsider.get(f"{path}/history"),
    ]

    assert {reply.status_code for reply in replies} == {404}
    assert created.pop("secret").startswith("whsec_")
    assert rules(track) == [created]
    assert (created["kind"], created["metric"], created["threshold"]) == ("metric_drop", "faithfulness", 0.1)
    assert track.api.post(f"{path}/test").status_code == 422
