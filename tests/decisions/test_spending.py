"""A track's metrics, sample and budget."""

from datetime import timedelta

import pytest
from django.db.models import F

from evalsvc.core.work import presence
from tests.support.api import work
from tests.support.deployment import deployment
from tests.support.factories import RowFactory
from tests.support.otlp import PROTOBUF, export, health_check, rag_trace, span, trace_id
from tests.support.provider import error, scripted_provider
from tests.support.server import eventually
from tests.support.track import TrackApi
from tracking import work as tracking_work
from tracking.models import Track, TrackDay


def traces(count):
    return [rag_trace() for _ in range(count)]


def judge_tokens(usage):
    return usage["prompt_tokens"] + usage["completion_tokens"]


def test_a_track_scores_only_its_metrics(track, judge):
    track.api.patch(track.path, {"metrics": ["faithfulness", "context_recall"]})
    with_contexts, without = rag_trace(), rag_trace(row=RowFactory(retrieved_contexts=[]))

    track.score(with_contexts, without)

    assert (track.query(with_contexts)["metrics"], track.query(without)["metrics"]) == ({"faithfulness": 0.5}, {})
    assert judge.stats()["chat_calls"] == 2


@pytest.mark.parametrize(
    "fields", [{"metrics": []}, {"metrics": ["honesty"]}, {"sample_rate": 1.5}, {"daily_token_budget": -1}]
)
def test_bad_limits_are_refused(track, fields):
    assert track.api.patch(track.path, fields).status_code == 422


def test_the_trace_id_decides_the_sample_and_the_rest_are_counted(track, judge):
    sent = [rag_trace(trace_id=number.to_bytes(16)) for number in range(1, 41)]
    tracks = [TrackApi(track.api, sample_rate=0.25, metrics=["faithfulness"]) for _ in range(2)]

    tracks[0].score(*sent, health_check())
    tracks[1].score(*reversed(sent))

    first, second = ({query["trace_id"] for query in each.queries()} for each in tracks)
    assert first == second
    assert 5 <= len(first) <= 15
    assert tracks[0].counts() == {"scored": len(first), "sampled_out": 40 - len(first), "not_a_query": 1}
    assert judge.stats()["chat_calls"] == 2 * len(first)
    left_out = next(spans for spans in sent if trace_id(spans) not in first)
    assert "sampled_out. It is outside the track's sample" in tracks[0].query(left_out)["detail"]


def test_each_trace_has_its_state_and_reason_while_the_judge_refuses_our_key(track, settings):
    presence.announce()
    with scripted_provider() as provider:
        settings.JUDGE, usual = provider.config(), provider.script
        provider.script = lambda request: error(401)
        track.api.patch(track.path, {"sample_rate": 0})
        track.score(rag_trace(), health_check())
        track.api.patch(track.path, {"sample_rate": 1})
        track.score(rag_trace())

        reasons = {state: [query["reason"] for query in track.queries(state=state)] for state in track.counts()}
        assert reasons.keys() == {"sampled_out", "not_a_query", "waiting"}
        assert all(reason for [reason] in reasons.values())
        assert "API_KEY" in reasons["waiting"][0]
        assert track.detail()["oldest_waiting_at"]

        provider.script = usual
        Track.objects.update(judge_retry_at=F("judge_retry_at") - tracking_work.JUDGE_RETRY_WAIT)
        work()

    assert track.counts() == {"sampled_out": 1, "not_a_query": 1, "scored": 1}


def test_scoring_stops_at_the_budget_and_resumes_the_next_day(track):
    track.api.patch(track.path, {"daily_token_budget": 10_000})

    track.score(*traces(30))

    scored, spent = track.counts()["scored"], judge_tokens(track.detail()["usage_today"])
    assert track.counts() == {"scored": scored, "over_budget": 30 - scored}
    assert 10_000 <= spent < 10_000 + spent / scored
    assert "budget was spent" in track.queries(state="over_budget")[0]["reason"]

    TrackDay.objects.update(day=F("day") - timedelta(days=1))
    track.score(rag_trace())
    assert track.counts() == {"scored": scored + 1, "over_budget": 30 - scored}


def test_costly_queries_overshoot_the_budget_by_at_most_one(track):
    def costly():
        row = RowFactory()
        return rag_trace(row=row | {"retrieved_contexts": [row["retrieved_contexts"][0] * 1000]})

    track.score(costly())
    each = judge_tokens(track.detail()["usage_today"])
    track.api.patch(track.path, {"daily_token_budget": int(3.5 * each)})

    track.score(*(costly() for _ in range(10)))

    assert track.counts() == {"scored": 4, "over_budget": 7}


def test_traces_that_another_worker_holds_count_against_the_budget(track):
    track.api.patch(track.path, {"daily_token_budget": 10_000})
    track.send(*traces(5))

    assert len(tracking_work.claim_turn(track.api.project.pk).lease.pks) == 2
    assert tracking_work.claim_turn(track.api.project.pk) is None


def test_a_late_span_does_not_take_away_a_score_once_the_budget_is_spent(track):
    spans = rag_trace()
    track.score(spans)
    track.api.patch(track.path, {"daily_token_budget": 0})

    track.send([span(parent=spans[0])])
    work()

    assert track.query(spans)["metrics"]["faithfulness"] == 0.5


def test_two_workers_stop_at_the_budget_and_one_alert_is_sent(tmp_path, receiver):
    settings = {"lease_seconds": 4, "trace_grace_seconds": 0, "webhook_allow_private": "true"}
    with deployment(tmp_path, latency_ms=50, **settings) as cluster:
        api = cluster.web.api(cluster.web.key("someone"))
        uid = api.post("/tracks", json={"name": "live", "daily_token_budget": 10_000}).json()["track_uid"]
        rule = api.post(f"/tracks/{uid}/alerts", json={"kind": "budget", "url": receiver.url}).json()
        headers = {"Content-Type": PROTOBUF, "evalsvc-track-uid": uid}
        for _ in range(10):
            api.post("/ingest/v1/traces", content=export(*traces(100)), headers=headers).raise_for_status()

        eventually(lambda: receiver.requests and not api.get(f"/tracks/{uid}").json()["traces"]["waiting"])
        # By the time that another rule has been checked, the first has been checked again.
        witness = api.post(f"/tracks/{uid}/alerts", json={"kind": "budget"}).json()
        eventually(lambda: api.get(f"/tracks/{uid}/alerts/{witness['alert_uid']}").json()["firing_since"])
        track = api.get(f"/tracks/{uid}").json()
        log = api.get(f"/tracks/{uid}/alerts/{rule['alert_uid']}/deliveries").json()["deliveries"]
        paid = judge_tokens(cluster.judge.stub.stats())

    scored = track["traces"]["scored"]
    assert track["traces"]["over_budget"] == 1000 - scored
    assert 10_000 <= judge_tokens(track["usage_today"]) == paid < 10_000 + 2 * paid / scored
    assert (receiver.events, len(log)) == (["alert.firing"], 1)
