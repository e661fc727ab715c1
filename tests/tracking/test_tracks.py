"""The track routes, and reading a track's queries."""

from datetime import UTC, datetime, timedelta

import pytest

from evalsvc.core.models import StoredCell
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import export, rag_trace, trace_id
from tests.support.track import TrackApi
from tracking.models import SpanChunk, Trace, Track, TrackDay

NOON = datetime(2026, 5, 28, 12, tzinfo=UTC)


def test_tracks_are_created_listed_and_toggled(api):
    first = api.post("/tracks", {"name": "first"})
    second = api.post("/tracks", {"name": "second"}).json()
    path = f"/tracks/{second['track_uid']}"

    assert (first.status_code, first.json()["name"], first.json()["active"]) == (200, "first", True)
    for active in (False, True, False):
        assert api.patch(path, {"active": active}).json() == second | {"active": active}
    assert api.get("/tracks").json() == {"tracks": [second | {"active": False}, first.json()], "next": None}
    assert api.patch(path, {"name": "renamed"}).json() == second | {"active": False, "name": "renamed"}


def test_without_a_limit_all_tracks_are_listed(api):
    Track.objects.bulk_create(Track(project=api.project, name="track") for _ in range(101))

    page = api.get("/tracks", limit=100).json()

    assert len(api.get("/tracks").json()["tracks"]) == 101
    assert len(api.get("/tracks", cursor=page["next"]).json()["tracks"]) == 1


@pytest.mark.parametrize("body", [{}, {"name": ""}, {"name": 12}, {"name": "x" * 201}, {"name": "a\x00"}, []])
def test_a_bad_track_is_a_422(track, body):
    assert track.api.post("/tracks", body).status_code == track.api.patch(track.path, body).status_code == 422


@pytest.mark.parametrize("active", ["false", 0, None])
def test_active_must_be_a_boolean(track, active):
    assert track.api.patch(track.path, {"active": active}).status_code == 422


def test_a_disabled_track_refuses_traces_keeps_its_backlog_and_stays_readable(track):
    scored, waiting = rag_trace(), rag_trace()
    track.score(scored)
    track.send(waiting)

    track.api.patch(track.path, {"active": False})
    work()
    assert track.post(export(rag_trace())).status_code == 404
    assert (track.counts(), track.detail()["waiting_reason"]) == ({"scored": 1, "waiting": 1}, "The track is disabled.")
    assert track.query(scored)["metrics"]["faithfulness"] == 0.5

    track.api.patch(track.path, {"active": True})
    work()
    assert track.counts() == {"scored": 2}


def test_deleting_a_track_removes_all_it_holds(track):
    track.score(rag_trace())

    assert track.api.delete(track.path).status_code == 200

    assert track.api.get(track.path).status_code == 404
    assert not any(model.objects.exists() for model in (Track, TrackDay, Trace, SpanChunk, StoredCell))


def test_a_foreign_missing_or_malformed_track_is_the_same_404(track, outsider):
    spans = rag_trace()
    track.score(spans)

    for uid in (track.uid, "00000000-0000-4000-8000-000000000000", "nonsense"):
        replies = [
            outsider.get(f"/tracks/{uid}"),
            outsider.patch(f"/tracks/{uid}", {"active": False}),
            outsider.delete(f"/tracks/{uid}"),
            outsider.get(f"/tracks/{uid}/queries"),
            outsider.get(f"/tracks/{uid}/queries/{trace_id(spans)}"),
        ]
        assert [(reply.status_code, reply.json()) for reply in replies] == [(404, {"detail": "Not found."})] * 5
    assert outsider.get("/tracks").json()["tracks"] == []


def test_spans_cannot_choose_their_track_or_owner(track, outsider):
    theirs = TrackApi(outsider)
    spans = rag_trace()
    track.score(spans)
    before = track.query(spans)

    claims = {"track_uid": track.uid, "user_uid": str(track.api.user.user_uid)}
    theirs.score(rag_trace(claims, trace_id=spans[0].trace_id))

    assert (track.counts(), theirs.counts()) == ({"scored": 1}, {"scored": 1})
    assert track.query(spans) == before != theirs.query(spans)


def test_the_drill_down(track, judge):
    row = RowFactory()
    spans = rag_trace({"session.id": "s1"}, row, start=NOON, seconds=1.5)
    track.score(spans)

    query = track.query(spans)

    expected = {
        "track_uid": track.uid,
        "trace_id": trace_id(spans),
        **row,
        "reference": None,
        "started_at": "2026-05-28T12:00:00Z",
        "latency_ms": 1500,
        "status": "ok",
        "model": "writer",
        "tokens": {"prompt": 30, "completion": 12, "total": 42},
        "metadata": {"session.id": "s1"},
        "null_reasons": {},
    }
    assert {key: query[key] for key in expected} == expected
    assert list(query["metrics"]) == ["faithfulness", "response_relevancy", "context_relevance"]
    assert query["sources"]["response"][0]["attribute"] == "output.value"
    assert query["usage"] == track.detail()["usage_today"]
    assert query["usage"]["prompt_tokens"] == judge.stats()["prompt_tokens"]
    [listed] = track.queries()
    assert listed.items() <= query.items()
    assert set(listed) >= {"trace_id", "user_input", "response", "started_at", "latency_ms", "status", "metrics"}


@pytest.mark.parametrize("unknown", ["0" * 32, "xyz", "%00"])
def test_an_unknown_trace_is_a_404(track, unknown):
    assert track.api.get(f"{track.path}/queries/{unknown}").status_code == 404


def test_queries_come_newest_first_and_pages_neither_skip_nor_repeat(track):
    traces = [rag_trace(start=NOON + timedelta(seconds=number // 3)) for number in range(7)]
    track.score(*traces)

    seen, cursor = [], {}
    for _ in range(4):
        page = track.api.get(f"{track.path}/queries", limit=2, **cursor).json()
        seen += [query["trace_id"] for query in page["queries"]]
        cursor = {"cursor": page["next"]}

    assert (page["track_uid"], page["next"]) == (track.uid, None)
    assert seen == [trace_id(spans) for spans in reversed(traces)]


def test_filters(track):
    grounded = RowFactory(user_input="Is it 100% sure?", response="Yes indeed.", retrieved_contexts=["Yes indeed."])
    old = rag_trace({"service.version": "1", "evalsvc.metadata.7": "x"}, grounded, start=NOON)
    new = rag_trace({"service.version": "2", "user.id": "u"}, start=NOON + timedelta(hours=1), failed=True)
    track.score(old, new)
    cases = [
        ({"since": "2026-05-28T13:00:00Z"}, [new]),
        ({"until": "2026-05-28T15:00:00+02:00"}, [old]),
        ({"status": "error"}, [new]),
        ({"q": "SHIPPING"}, [new]),
        ({"diagnosis": track.query(old)["diagnosis"]}, [old]),
        ({"q": "%"}, [old]),
        ({"metric": "faithfulness", "below": 1}, [new]),
        ({"metric": "faithfulness", "above": 0.5}, [old]),
        ({"metric": "context_recall", "below": 1}, []),
        ({"meta.service.version": "1"}, [old]),
        ({"meta.7": "x"}, [old]),
        ({"meta.service.version": "2", "meta.user.id": "u"}, [new]),
        ({"meta.service.version": "1", "meta.user.id": "u"}, []),
        ({'meta.it\'s "%s" \\': "1"}, []),
        ({"state": "waiting"}, []),
    ]

    for filters, expected in cases:
        assert [query["trace_id"] for query in track.queries(**filters)] == list(map(trace_id, expected)), filters


@pytest.mark.parametrize(
    "query",
    [
        {"limit": 0},
        {"limit": 501},
        {"since": "yesterday"},
        {"since": "0001-01-01T00:00:00+10:00"},
        {"below": 0.5},
        {"metric": "faithfulness", "below": "nan"},
        {"state": "lost"},
        {"q": "\x00"},
        {"meta.\x00": "1"},
    ],
)
def test_a_bad_filter_is_a_422(track, query):
    assert track.api.get(f"{track.path}/queries", **query).status_code == 422


def test_the_admin_shows_tracks_and_traces(track, admin_client):
    spans = rag_trace()
    track.score(spans)

    assert "1 scored" in admin_client.get(f"/admin/tracking/track/{Track.objects.get().pk}/change/").text
    assert "1 trace" in admin_client.get("/admin/tracking/trace/", {"q": trace_id(spans)}).text
    assert "Shipping" in admin_client.get(f"/admin/tracking/trace/{Trace.objects.get().pk}/change/").text
