from datetime import timedelta
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.utils import timezone

from evalsvc.scoring.diagnosis import Diagnosis
from tests.decisions.kit import grounded, invented
from tests.support.api import strict_json, work
from tests.support.otlp import health_check, rag_trace
from tracking.deletion import apply_retention
from tracking.models import Trace, Track, TrackHour
from tracking.selectors import Filters
from tracking.services import retry_traces
from tracking.stats import buckets
from tracking.totals import Totals

MIDNIGHT = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=5)
# Every query passes this filter, which makes the route read them one by one.
EVERY_QUERY = {"q": "refunds"}


def at(hours):
    return MIDNIGHT + timedelta(hours=hours)


def stats(track, **query):
    reply = track.api.get(f"{track.path}/stats", **query)
    assert reply.status_code == 200, reply.content
    return strict_json(reply.content)["buckets"]


def counts(track, **query):
    return [bucket["count"] for bucket in stats(track, **query)]


@pytest.fixture
def filled(track):
    track.api.patch(track.path, {"metrics": ["faithfulness"]})
    track.score(rag_trace({"service.version": "1"}, grounded(), start=at(0), seconds=1), health_check())
    track.score(
        rag_trace({"service.version": "2"}, invented(), start=at(0.5), seconds=3, failed=True),
        *(rag_trace({"service.version": "2"}, start=at(hours)) for hours in (1.25, 3.25, 3.75, 24)),
    )
    return track


def test_a_bucket_sums_up_its_hour(filled):
    assert counts(filled) == [2, 1, 2, 1]
    assert stats(filled)[0] == {
        "start": MIDNIGHT.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "count": 2,
        "errors": 1,
        "diagnoses": dict.fromkeys(Diagnosis, 0) | {"ok": 1, "unknown": 1},
        "unscored": {"count": 0, "errors": 0},
        "latency_ms": {"p50": 2000, "p95": 2900},
        "tokens": {"prompt": 60, "completion": 24, "total": 84},
        "metrics": {"faithfulness": {"count": 2, "mean": 0.5, "ci95": [0, 1]}},
    }


def test_days_and_filters(filled):
    [old], [new, _] = (stats(filled, bucket="day", **{"meta.service.version": version}) for version in "12")

    assert counts(filled, bucket="day") == [5, 1]
    assert (old["metrics"]["faithfulness"]["mean"], new["metrics"]["faithfulness"]["mean"]) == (1, 0.375)
    assert counts(filled, state="not_a_query") == counts(filled, status="error") == [1]


def test_stored_hours_agree_with_the_queries_over_any_range(filled):
    edges = [None, 0, 0.25, 0.5, 1, 3.25, 3.5, 4, 24, 30]
    for since in edges:
        for until in edges:
            span = {name: at(edge) for name, edge in (("since", since), ("until", until)) if edge is not None}
            assert stats(filled, **span) == stats(filled, **span, **EVERY_QUERY), span
    assert counts(filled, since=at(0.25), until=at(3.5)) == [1, 1, 1]
    assert counts(filled, since="0001-01-01T00:30:00Z", until="9999-12-31T23:30:00Z") == [2, 1, 2, 1]
    assert counts(filled, since="9999-12-31T23:30:00Z") == []


def test_a_query_that_is_scored_again_counts_once(track):
    root, retriever, llm = rag_trace(start=at(0))
    track.score([root, llm])
    assert list(stats(track)[0]["metrics"]) == ["response_relevancy"]

    track.score([retriever])

    [bucket] = stats(track)
    assert (bucket["count"], [metric["count"] for metric in bucket["metrics"].values()]) == (1, [1, 1, 1])
    assert [bucket] == stats(track, **EVERY_QUERY)


def test_an_unscored_query_that_is_read_again_counts_once(track):
    track.score(rag_trace(start=at(0)))
    track.api.patch(track.path, {"sample_rate": 0})
    root, retriever, llm = rag_trace(start=at(0), failed=True)
    track.score([root, llm])

    track.score([retriever])
    assert stats(track)[0]["unscored"] == stats(track, **EVERY_QUERY)[0]["unscored"] == {"count": 1, "errors": 1}

    track.api.patch(track.path, {"sample_rate": 1})
    retry_traces(Trace.objects.all())
    work()
    [bucket] = stats(track)
    assert (bucket["count"], bucket["errors"], bucket["unscored"]) == (2, 1, {"count": 0, "errors": 0})


def test_the_migration_tallies_hours_as_a_worker_does(filled):
    filled.api.patch(filled.path, {"sample_rate": 0})
    filled.score(rag_trace(start=at(0), failed=True), rag_trace(start=at(7)))
    expected = buckets(Track.objects.get(), Filters(), "hour")
    TrackHour.objects.update(tallies={})
    TrackHour.objects.get(hour=at(7)).delete()

    import_module("tracking.migrations.0004_tallies_and_errors").tally_hours(apps, None)
    import_module("tracking.migrations.0012_metrics_by_name").name_metrics(apps, None)

    assert buckets(Track.objects.get(), Filters(), "hour") == expected
    assert counts(filled) == [2, 1, 2, 1]


def test_retention_takes_queries_out_of_the_stored_hours(filled):
    filled.score(rag_trace())
    filled.api.patch(filled.path, {"retention_days": 2})

    apply_retention()

    assert (counts(filled), TrackHour.objects.count()) == ([1], 1)


def test_percentiles_of_latency_are_within_two_percent():
    times = np.random.default_rng(1).lognormal(7, 1, 2000)
    queries = [{"status": "ok", "latency_ms": time, "tokens": None, "scores": {}, "diagnosis": "ok"} for time in times]

    latency = (Totals.of(queries[:700]) + Totals.of(queries[700:])).report()["latency_ms"]

    assert list(latency.values()) == pytest.approx(np.percentile(times, [50, 95]), rel=0.02)


def test_bad_and_foreign_requests(track, outsider):
    assert track.api.get(f"{track.path}/stats", bucket="week").status_code == 422
    assert track.api.get(f"{track.path}/export", cursor="nonsense").status_code == 422
    assert [outsider.get(f"{track.path}/{route}").status_code for route in ("stats", "export")] == [404, 404]
