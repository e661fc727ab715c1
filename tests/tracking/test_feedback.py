"""End users' thumbs."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from tests.settings import ON_POSTGRES
from tests.support.api import Api, work
from tests.support.factories import RowFactory
from tests.support.otlp import health_check, rag_trace, span, trace_id
from tests.support.team import signed_in
from tracking import work as tracking_work
from tracking.alerts.checking import check_alerts
from tracking.deletion import apply_retention
from tracking.feedback import services
from tracking.models import Feedback, Trace
from tracking.services import retry_traces

METRIC = "user_feedback"


def thumb(track, spans, good, api=None, **fields):
    body = {"trace_id": trace_id(spans), "good": good, **fields}
    reply = (api or track.api).post(f"{track.path}/feedback", body)
    assert reply.status_code == 200, reply.content
    return reply


def buckets(track, **filters):
    return track.api.get(f"{track.path}/stats", **filters).json()["buckets"]


def counted(track):
    """The stored hours' thumbs, and how many of them are up."""
    found = [bucket["metrics"][METRIC] for bucket in buckets(track) if METRIC in bucket["metrics"]]
    return sum(each["count"] for each in found), round(sum(each["count"] * each["mean"] for each in found))


def page(track, path=""):
    return signed_in(track.api.user).get(track.path + path).text


def let_the_wait_end():
    Feedback.objects.exclude(expires_at=None).update(expires_at=timezone.now())
    services.drop_expired_feedback()


def test_thumbs_that_all_agree_leave_room_for_doubt(track):
    track.score(*(rated := [rag_trace({"user.id": "u7"}) for _ in range(3)]))
    for spans in rated:
        thumb(track, spans, True)

    [bucket] = buckets(track, bucket="day")
    [group] = track.api.get(f"{track.path}/groups", by="user.id").json()["groups"]
    for figures in (bucket, group):
        assert figures["metrics"][METRIC]["ci95"] == pytest.approx([0.3825, 1], abs=1e-4)


def test_a_thumb_is_a_metric_and_a_later_one_replaces_it(track):
    rated, other = rag_trace({"user.id": "u7"}), rag_trace()
    track.score(rated, other)
    diagnosis = track.query(rated)["diagnosis"]
    thumb(track, rated, True, comment="Fine")
    thumb(track, rated, False, comment="<b>Wrong</b> pier")

    query = track.query(rated)
    assert (query["metrics"][METRIC], query["diagnosis"]) == (0, diagnosis)
    assert query["evidence"][METRIC] == {"comment": "<b>Wrong</b> pier"}
    assert METRIC not in track.query(other)["metrics"]
    assert counted(track) == (1, 0)
    assert [each["trace_id"] for each in track.queries(metric=METRIC, below=0.5)] == [trace_id(rated)]
    assert track.queries(metric=METRIC, above=0.5) == []
    groups = track.api.get(f"{track.path}/groups", by="user.id").json()["groups"]
    assert {group["value"]: group["metrics"][METRIC]["count"] for group in groups} == {"u7": 1, None: 0}
    row = json.loads(track.api.get(f"{track.path}/export", metric=METRIC).getvalue())
    assert (row[METRIC], row["user_comment"]) == (False, "<b>Wrong</b> pier")
    assert "0% up, with a thumb on 1 of 2 queries" in page(track)
    assert "left out with no score" not in page(track)
    assert "&lt;b&gt;Wrong&lt;/b&gt; pier" in page(track, f"/queries/{trace_id(rated)}")


def test_an_ingest_key_may_send_it_early_and_learns_nothing(track, outsider):
    app, known, early = Api(track.api.user, "ingest"), rag_trace(), rag_trace()
    track.score(known)
    assert thumb(track, known, True, app).content == thumb(track, early, False, app).content
    assert track.detail()["feedback"] == {"waiting": 1, "dropped": 0}
    assert "1 waiting for a query" in page(track)

    track.score(early)
    assert counted(track) == (2, 1)
    assert track.detail()["feedback"] == {"waiting": 0, "dropped": 0}

    path, body = f"{track.path}/feedback", {"trace_id": trace_id(known), "good": False}
    assert [api.post(path, body).status_code for api in (Api(app.user, "read"), outsider)] == [403, 404]
    track.api.patch(track.path, {"active": False})
    assert app.post(path, body).status_code == 404


@pytest.mark.parametrize("bad", [{"trace_id": "z" * 32}, {"good": 1}, {"position": -1}, {"comment": "x" * 2001}])
def test_bad_input_is_refused(track, bad):
    assert track.api.post(f"{track.path}/feedback", {"trace_id": "a" * 32, "good": True} | bad).status_code == 422


def test_it_is_never_planned(track, api):
    assert api.patch(track.path, {"metrics": [METRIC]}).status_code == 422
    assert api.upload([RowFactory()], metrics=METRIC).status_code == 422


def test_it_survives_late_spans_a_retry_and_other_metrics(track):
    spans = rag_trace()
    track.score(spans[:1])
    thumb(track, spans, True)
    track.score(spans[1:])
    track.api.patch(track.path, {"metrics": ["faithfulness"]})
    retry_traces(Trace.objects.all())
    work()
    assert track.query(spans)["metrics"] == {"faithfulness": 0.5, METRIC: 1}
    assert counted(track) == (1, 1)


def test_a_worker_does_not_put_back_the_thumb_that_it_read(track, monkeypatch):
    spans, settle = rag_trace(), tracking_work.settle
    track.send(spans)
    thumb(track, spans, True)

    def settle_after_a_change_of_mind(lease, outcomes):
        thumb(track, spans, False)
        settle(lease, outcomes)

    monkeypatch.setattr(tracking_work, "settle", settle_after_a_change_of_mind)
    work()
    assert (track.query(spans)["metrics"][METRIC], counted(track)) == (0, (1, 0))


@pytest.mark.skipif(not ON_POSTGRES, reason="SQLite has one writer at a time.")
def test_thumbs_that_race_with_ingest_and_workers_count_once(transactional_db, track):
    track.api.patch(track.path, {"metrics": ["context_recall"]})
    traces = [rag_trace() for _ in range(20)]

    def run(step):
        try:
            step()
        finally:
            connection.close()

    steps = []
    for spans in traces:
        some = [lambda part=part: track.score(part) for part in (spans[:1], spans[1:])]
        some += [lambda spans=spans, good=good: thumb(track, spans, good) for good in (True, False)]
        steps += random.sample(some, len(some))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, steps))
    work()

    given = dict(Feedback.objects.values_list("trace_id", "good"))
    assert {each["trace_id"]: each["metrics"][METRIC] for each in track.queries(metric=METRIC)} == given
    assert counted(track) == (20, sum(given.values()))


def test_a_thumb_keeps_its_position_while_late_spans_fill_the_trace(track):
    root = span(start=timezone.now() - timedelta(hours=1), seconds=60)
    turns = [
        span(
            {"evalsvc.user_input": f"Question {number}?", "evalsvc.response": "Yes."},
            parent=root,
            start=timezone.now() - timedelta(minutes=59, seconds=10 - number),
        )
        for number in range(3)
    ]
    thumb(track, [root], False, position=1)
    thumb(track, [root], True, position=2)
    track.score([root, turns[0], turns[2]])
    assert track.detail()["feedback"]["waiting"] == 1
    track.score([turns[1]])
    found = {each["user_input"]: each["metrics"].get(METRIC) for each in track.queries()}
    assert found == {"Question 0?": None, "Question 1?": 0, "Question 2?": 1}
    assert (counted(track), track.detail()["feedback"]["waiting"]) == ((2, 1), 0)


def test_a_thumb_on_an_unscored_query_is_charted_and_listed(track):
    scored, unscored = rag_trace(), rag_trace()
    track.score(scored)
    track.api.patch(track.path, {"sample_rate": 0})
    track.score(unscored)
    thumb(track, scored, True)
    thumb(track, unscored, False, comment="Wrong pier")

    [listed] = track.queries(state="any_query", metric=METRIC, below=0.5)
    assert (listed["state"], listed["user_comment"]) == ("sampled_out", "Wrong pier")
    assert buckets(track)[-1]["unscored"] == {"count": 1, "errors": 0, "thumbs_down": 1}
    assert "50% up, with a thumb on 2 of 2 queries" in page(track)
    assert "Wrong pier" in page(track, "?state=sampled_out")

    track.api.patch(track.path, {"sample_rate": 1})
    retry_traces(Trace.objects.all())
    work()
    assert (counted(track), buckets(track)[-1]["unscored"]) == ((2, 1), {"count": 0, "errors": 0})


def test_what_waits_is_bounded_in_number_and_time_but_outlasts_a_backlog(track, monkeypatch):
    monkeypatch.setattr(services, "MAX_WAITING", 3)
    oldest, in_line, no_query, never = rag_trace(), rag_trace(), health_check(), rag_trace()
    for spans in (oldest, in_line, no_query, never):
        thumb(track, spans, True)
    assert track.detail()["feedback"] == {"waiting": 3, "dropped": 1}

    track.score(no_query)
    track.send(in_line)
    let_the_wait_end()
    assert track.detail()["feedback"] == {"waiting": 0, "dropped": 3}
    track.score(oldest, never)
    assert [each["trace_id"] for each in track.queries(metric=METRIC)] == [trace_id(in_line)]


def test_it_goes_with_its_trace_and_its_track(track):
    old, new = rag_trace(start=timezone.now() - timedelta(days=3)), rag_trace()
    track.score(old, new)
    for spans in (old, new, rag_trace()):
        thumb(track, spans, True)
    track.api.patch(track.path, {"retention_days": 1})
    apply_retention()
    assert (counted(track), Feedback.objects.count()) == ((1, 1), 2)
    track.api.delete(track.path)
    assert not Feedback.objects.exists()


def test_a_rule_counts_every_thumb_on_one_question_though_no_judge_runs(track):
    track.api.patch(track.path, {"sample_rate": 0, "daily_token_budget": 0, "metrics": ["faithfulness"]})
    row = RowFactory()
    traces = [rag_trace(row=row, start=timezone.now() - timedelta(minutes=60 - n)) for n in range(40)]
    track.score(*traces)
    uid = track.api.post(f"{track.path}/alerts", {"kind": "metric_floor", "metric": METRIC, "threshold": 0.8})
    path = f"{track.path}/alerts/{uid.json()['alert_uid']}"
    for spans in traces[:3]:
        thumb(track, spans, False)
    assert track.api.get(path).json()["not_ready_reason"] == "It needs 10 thumbs from the last 7 days, and has 3."

    for spans in traces[3:12]:
        thumb(track, spans, False)
    check_alerts()
    rule = track.api.get(path).json()
    assert rule["ready"]
    assert rule["message"] == "user_feedback is 0.00 over the last 12 thumbs, clearly worse than 0.8."
