"""Filters go through an index and their charts through a sample. Neither may change what is listed or counted."""

import html
import random
import re
from datetime import timedelta
from importlib import import_module
from itertools import product
from uuid import uuid4

import pytest
from django.apps import apps
from django.utils import timezone

from tests.support.otlp import rag_trace, span, trace_id
from tests.support.track import TrackApi
from tracking import facets, stats
from tracking.hours import counted_hours, update_hours
from tracking.models import Facet, Trace, Track

POLL = {"HX-Request": "true"}
START = timezone.now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=5)


def stored_before_the_index(track, count):
    """Times repeat, so that pages end among ties. Every other query fails, in step with the ids."""
    chance, owner = random.Random(1), Track.objects.get(uid=track.uid)
    traces = Trace.objects.bulk_create(
        Trace(
            track=owner,
            trace_id=uuid4().hex,
            state=chance.choice(["scored"] * 4 + ["sampled_out"]),
            received_at=START,
            started_at=START + timedelta(minutes=20 * chance.randrange(12)),
            status=["ok", "error"][number % 2],
            metadata={"app": "bot", "user": str(chance.randrange(4)), "7": "é'%"},
            scores={"faithfulness": chance.choice([0, 0.25, 0.5, 1])} if number % 7 else {},
            diagnosis="ok",
        )
        for number in range(count)
    )
    update_hours(owner.pk, added=counted_hours(owner.traces.all()))
    Track.objects.filter(pk=owner.pk).update(last_received_at=START)
    return traces


def migrate():
    import_module("tracking.migrations.0009_fill_facets").fill(apps, None)


def every_page(track, **filters):
    listed, cursor = [], {}
    while True:
        reply = track.api.get(f"{track.path}/queries", limit=7, **filters, **cursor).json()
        listed += [query["trace_id"] for query in reply["queries"]]
        if not reply["next"]:
            return listed
        cursor = {"cursor": reply["next"]}


def passes(trace, filters):
    score = trace.scores.get("faithfulness")
    return (
        trace.state == "scored"
        and all(trace.metadata.get(name[5:]) == value for name, value in filters.items() if name[:5] == "meta.")
        and ("metric" not in filters or (score is not None and filters.get("above", -1) < score < filters["below"]))
        and trace.started_at >= filters.get("since", START)
    )


@pytest.mark.parametrize("few", [3, 1000])
def test_lists_and_stats_are_exact_for_common_rare_and_absent_values(track, outsider, monkeypatch, few):
    monkeypatch.setattr(facets, "FEW", few)
    monkeypatch.setattr(stats, "MOST_SAMPLED", 1)
    traces = sorted(stored_before_the_index(track, 60), key=lambda trace: (trace.started_at, trace.pk), reverse=True)
    stored_before_the_index(TrackApi(outsider), 10)
    migrate()
    metadata = [{}, {"meta.7": "é'%"}, {"meta.app": "bot", "meta.user": "2"}, {"meta.user": "nobody"}]
    limits = [{"below": 0.5}, {"above": 0.25, "below": 2}, {"below": 0}]
    scores = [{}, *({"metric": "faithfulness", **limit} for limit in limits)]

    for labels, score, time in product(metadata, scores, [{}, {"since": START + timedelta(minutes=100)}]):
        filters = labels | score | time
        expected = [trace.trace_id for trace in traces if passes(trace, filters)]

        assert every_page(track, **filters) == expected, filters
        buckets = track.api.get(f"{track.path}/stats", **filters).json()["buckets"]
        assert sum(bucket["count"] for bucket in buckets) == len(expected), filters


def test_the_index_follows_a_query_that_changes_and_goes_with_it(track):
    spans = rag_trace({"user.id": "ann"})
    track.score(spans)
    assert every_page(track, **{"meta.user.id": "ann"}) == [trace_id(spans)]
    before = Facet.objects.count()

    track.score([span({"session.id": "late"}, parent=spans[0])])

    for filters in ({"meta.user.id": "ann"}, {"meta.session.id": "late"}, {"metric": "faithfulness", "below": 1}):
        assert every_page(track, **filters) == [trace_id(spans)]
    assert Facet.objects.count() == before + 1
    track.api.delete(track.path)
    assert not Facet.objects.exists()


def test_a_query_that_waits_again_while_stats_are_read_is_not_counted_as_scored(track, monkeypatch):
    scored = sum(trace.state == "scored" for trace in stored_before_the_index(track, 30))
    in_batches = stats.in_batches

    def retried_meanwhile(*args):
        for batch in in_batches(*args):
            assert Trace.objects.filter(state="sampled_out").update(state="waiting")
            yield batch

    monkeypatch.setattr(stats, "in_batches", retried_meanwhile)

    buckets = track.api.get(f"{track.path}/stats", diagnosis="ok").json()["buckets"]

    assert sum(bucket["count"] for bucket in buckets) == scored


def follow(visitor, text, pattern):
    address = re.search(f'hx-get="([^"]*/{pattern}\\?[^"]*)"', text)[1]
    return visitor.get(html.unescape(address), headers=POLL).text


def failures(charts):
    return tuple(map(int, re.search(r"(\d+) of (\d+) queries failed", charts).groups()))


def test_rows_come_first_and_small_counts_are_not_sampled(visitor, track):
    stored_before_the_index(track, 40)
    migrate()

    page = visitor.get(track.path, {"meta.app": "bot"}).text
    charts = follow(visitor, page, "charts")

    assert ("/queries/" in page, "<figure" in page) == (True, False)
    assert failures(charts) == (20, 40)
    assert "a sample" not in charts
    assert "Sample</span>" not in charts
    assert "<figure" in visitor.get(track.path).text


@pytest.mark.parametrize("filters", [{"meta.app": "bot"}, {"diagnosis": "ok"}])
def test_every_sampled_chart_says_so_and_can_be_counted_in_full(visitor, track, monkeypatch, filters):
    monkeypatch.setattr(stats, "MOST_EXAMINED", 200)
    monkeypatch.setattr(stats, "MOST_SAMPLED", 100)
    stored_before_the_index(track, 400)
    migrate()

    sampled = follow(visitor, visitor.get(track.path, filters).text, "charts")
    exact = follow(visitor, sampled, "charts/exact")

    assert "a sample of 100 matching queries, about 1 in 4" in sampled
    assert all("Sample</span>" in caption for caption in re.findall("<figcaption>.*?</figcaption>", sampled, re.S))
    assert failures(sampled) == (pytest.approx(50, abs=12), 100)
    assert failures(exact) == (200, 400)
    assert "Sample</span>" not in exact


def test_an_empty_sample_does_not_pass_for_no_match(visitor, track, monkeypatch):
    monkeypatch.setattr(stats, "MOST_EXAMINED", 10)
    stored_before_the_index(track, 40)

    charts = follow(visitor, visitor.get(track.path, {"q": "nowhere"}).text, "charts")

    assert "nothing to chart in a sample of about 1 in 4 queries" in charts
