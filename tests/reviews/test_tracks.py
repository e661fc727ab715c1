"""Reviews of a track's queries."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from evalsvc.core.metrics.services import change_metric
from evalsvc.core.models import OwnMetric, Review
from evalsvc.scoring.config import Endpoint, JudgeConfig
from tests.metrics.kit import define
from tests.reviews.kit import Reviews, is_right
from tests.support.factories import RowFactory
from tests.support.otlp import health_check, rag_trace, span, trace_id
from tracking.deletion import apply_retention
from tracking.hours import uncount
from tracking.models import Trace, Track
from tracking.reviews.collection import TrackQueries
from tracking.reviews.lots import Lot

HOUR = timedelta(hours=1)


@pytest.fixture
def reviews(track):
    define(track.api, "own", {"kind": "pattern", "pattern": "right"})
    track.api.patch(track.path, {"metrics": ["own"]})
    return Reviews(track.api, track.path)


def answered(text, count=1, **options):
    return [rag_trace(row=RowFactory(response=text), **options) for _ in range(count)]


def test_a_range_keeps_its_queue_and_its_rate_whatever_comes_later(track, reviews):
    until = timezone.now() - 2 * HOUR
    within = {"until": until.isoformat()}
    track.score(*answered("right", 30, start=until - timedelta(minutes=1)), health_check())
    queue = reviews.queue(30, **within)
    reviews.give(queue[:20], is_right)
    before = reviews.agreement(**within)

    track.score(*answered("wrong", 40))

    assert reviews.queue(30, **within) == queue[20:]
    assert reviews.agreement(**within) == before
    assert (before["total"], before["good_rate"]["estimate"]) == (30, 1)
    # The old reviews say nothing of the new queries.
    assert reviews.agreement()["good_rate"] is None
    reviews.give(reviews.queue(40), is_right)
    assert reviews.agreement()["good_rate"]["estimate"] == pytest.approx(30 / 70, abs=0.1)


def test_a_ranges_queue_is_the_tracks_with_the_rest_left_out(track, reviews):
    start = timezone.now() - 10 * HOUR
    track.score(*(answered("right", start=start + n * HOUR / 20)[0] for n in range(120)))
    stored = Track.objects.get()
    times = dict(Trace.objects.values_list("pk", "started_at"))
    whole = TrackQueries(stored).queue(120)

    assert sorted(whole) == sorted(times) != whole
    for since, count in [(start + HOUR, 5), (start + HOUR, 90), (start + 5.5 * HOUR, 5)]:
        assert TrackQueries(stored, since).queue(count) == [pk for pk in whole if times[pk] >= since][:count]


def test_the_queue_is_read_from_its_index(track):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL reads a small table whole.")
    queue = Trace.objects.filter(track=1, state="scored").order_by(Lot("id")).values("pk", "started_at")[:20]

    assert "review_queue" in queue.explain()
    assert "B-TREE" not in queue.explain()


def test_a_review_outlives_a_new_score_and_says_if_the_text_has_changed(track, reviews):
    [spans] = answered("right")
    track.score(spans)
    reviews.post({"trace_id": trace_id(spans).upper(), "good": True, "comment": "Fine."})

    def exported():
        return json.loads(track.api.get(f"{track.path}/export").getvalue()).get("review.own")

    track.score([span({"evalsvc.metadata.release": "2"}, parent=spans[0])])
    assert [each["text_changed"] for each in reviews.get("reviews")["reviews"]] == [False]
    assert (reviews.queue(), exported()) == ([], True)

    track.score([span({"evalsvc.response": "wrong"}, parent=spans[0])])
    assert [each["text_changed"] for each in reviews.get("reviews")["reviews"]] == [True]
    assert (reviews.agreement()["count"], reviews.agreement()["outdated"], exported()) == (0, 1, None)
    assert [item["response"] for item in reviews.queue()] == ["wrong"]


def test_what_a_range_leaves_out_is_counted(track, reviews):
    track.score(*answered("right", 3, start=timezone.now() - 2 * HOUR))
    first, second, _ = Trace.objects.values_list("pk", flat=True)
    for pk, state in [(first, "failed"), (second, "waiting")]:
        uncount(Track.objects.get().pk, [pk])
        Trace.objects.filter(pk=pk).update(state=state)

    found = reviews.agreement()

    assert (found["total"], found["left_out"]) == (1, {"waiting": 1, "failed": 1})
    assert reviews.agreement(since=(timezone.now() - HOUR).isoformat())["left_out"] == {}


def test_a_range_that_spans_a_change_of_the_metric_says_so(track, reviews):
    track.score(*answered("right", start=timezone.now() - HOUR))
    reviews.give(reviews.queue(), is_right)
    assert (reviews.agreement()["warnings"], reviews.agreement()["judges"]) == ([], [])

    change_metric(own := OwnMetric.objects.get(), **own.definition | {"pattern": "wrong"})

    assert "was redefined" in reviews.agreement()["warnings"][0]
    assert reviews.agreement(since=timezone.now().isoformat())["warnings"] == []


def test_scores_of_two_judges_are_told_apart(track, settings, judge):
    track.api.patch(track.path, {"metrics": ["faithfulness"]})
    reviews = Reviews(track.api, track.path, "faithfulness")
    track.score(rag_trace())
    settings.JUDGE = JudgeConfig(Endpoint("other", judge.url), Endpoint("stub-embeddings", judge.url))
    track.score(rag_trace())
    reviews.give(reviews.queue(), lambda _: True)

    found = reviews.agreement()

    assert {(each["judge"]["model"], each["count"]) for each in found["judges"]} == {("stub", 1), ("other", 1)}
    assert "come from 2 judges" in found["warnings"][0]


def test_only_a_scored_query_of_this_track_can_be_reviewed(track, reviews):
    [query], other = answered("right"), health_check()
    track.score(query, other)
    elsewhere = Reviews(track.api, f"/tracks/{track.api.post('/tracks', {'name': 'other'}).json()['track_uid']}")

    assert reviews.post({"trace_id": trace_id(other), "good": True}).status_code == 422
    assert reviews.post({"trace_id": trace_id(query), "position": 1, "good": True}).status_code == 422
    assert elsewhere.post({"trace_id": trace_id(query), "good": True}).status_code == 422


def test_reviews_go_with_their_queries(track, reviews):
    track.score(*answered("right", start=timezone.now() - 72 * HOUR), *answered("right"))
    reviews.give(reviews.queue(), is_right)

    track.api.patch(track.path, {"retention_days": 1})
    apply_retention()
    assert Review.objects.count() == 1

    track.api.delete(track.path)
    assert not Review.objects.exists()
