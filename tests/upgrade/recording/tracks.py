"""Tracks, with traces in every settled state, and their sessions, thumbs and reviews."""

import json
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from evalsvc.core.work.leases import MAX_ATTEMPTS
from tests.support.api import work
from tests.support.otlp import span, trace_id
from tests.support.track import TrackApi
from tests.upgrade.recording.kit import FOLLOW_UP, HISTORY, ROWS, reviews_for_queue, trace
from tracking import work as traces
from tracking.deletion import drop_old_spans
from tracking.feedback.services import drop_expired_feedback
from tracking.settling import SPANS_KEPT

EVERY_TRACK = ("queries?state=any_query", "stats", "export", "alerts")


def add_to(recording):
    track = new_track(recording, name="support bot", daily_token_budget=500_000, retention_days=36_500)
    add_aged(recording, track)
    add_reviewed(recording, track)
    add_unscored(recording, track)
    add_conversations(recording)
    add_changed_track(recording)
    recording.read("/tracks")


def new_track(recording, **fields):
    track = TrackApi(recording.api, **fields)
    recording.read(track.path, *EVERY_TRACK)
    return track


def score(recording, track, *sent):
    track.score(*sent)
    recording.read(track.path, *(f"queries/{trace_id(spans)}" for spans in sent))


def thumb(track, spans, **fields):
    track.api.post(f"{track.path}/feedback", {"trace_id": trace_id(spans), **fields})


def add_aged(recording, track):
    """A query that has outlived its spans, and a thumb whose query never came."""
    score(recording, track, trace(ROWS[0]))
    thumb(track, trace(ROWS[0]), good=True)
    recording.clock.skip(SPANS_KEPT + timedelta(days=2))
    drop_old_spans()
    drop_expired_feedback()


def add_reviewed(recording, track):
    sent = [
        trace(row, {"evalsvc.metadata.case": row["case"], "evalsvc.reference": row["reference"]}, 40 * age)
        for age, row in enumerate(ROWS[3:7])
    ]
    score(recording, track, *sent, trace(ROWS[7], failed=True))
    thumb(track, sent[0], good=True)
    thumb(track, sent[1], good=False, comment="There was no hotel.")
    reviews = reviews_for_queue(track.api, track.path, "trace_id")
    since = f"since={timezone.now().year - 1}-01-01T00:00:00Z"
    track.api.post(f"{track.path}/reviews", {"reviews": reviews[:1]})
    track.api.post(f"{track.path}/reviews?{since}", {"reviews": reviews[1:]})
    filters = ["meta.case=invented", "metric=faithfulness&below=0.6", "metric=user_feedback&below=0.5", "q=bicycle"]
    recording.read(track.path, *(f"queries?{each}" for each in filters), "stats?bucket=day", "groups?by=case")
    recording.read(track.path, "reviews", "review-queue?metric=faithfulness", "agreement?metric=faithfulness")
    recording.read(track.path, f"agreement?metric=faithfulness&{since}", "stats?meta.case=invented")


def add_unscored(recording, track):
    track.score([span({"http.request.method": "GET"}, name="GET /health", start=timezone.now())])
    for limit, lifted in [("sample_rate", 1), ("daily_token_budget", 500_000)]:
        track.api.patch(track.path, {limit: 0})
        track.score(skipped := trace(ROWS[1]))
        thumb(track, skipped, good=False)
        track.api.patch(track.path, {limit: lifted})
    track.send(trace(ROWS[2]))
    # Each worker that takes it dies.
    for _ in range(MAX_ATTEMPTS):
        traces.claim_turn(track.api.project.pk)
        recording.clock.skip(timedelta(seconds=settings.LEASE_SECONDS + 1))
    work()
    assert track.counts().keys() == {"scored", "not_a_query", "sampled_out", "over_budget", "failed"}, track.counts()
    recording.read(track.path, "queries?state=not_a_query", "queries?state=failed")


def add_conversations(recording):
    track = new_track(recording, name="chat", metrics=["faithfulness", "response_relevancy"])
    visit = {"session.id": "visit-1", "user.id": "passenger-1"}
    score(recording, track, trace(ROWS[0], visit, minutes_ago=5))
    score(recording, track, trace(FOLLOW_UP, visit), trace(FOLLOW_UP, {"evalsvc.history": json.dumps(HISTORY)}))
    score(recording, track, batch := several_queries(ROWS[1:3]))
    thumb(track, batch, good=True, position=1)
    recording.read(track.path, "sessions/visit-1", f"queries/{trace_id(batch)}?position=1")


def several_queries(rows):
    root = span(name="batch", start=timezone.now() - timedelta(minutes=1), seconds=10)
    stated = [
        {f"evalsvc.{name}": row[name] for name in ("user_input", "response", "retrieved_contexts")} for row in rows
    ]
    return [root, *(span(attributes, parent=root) for attributes in stated)]


def add_changed_track(recording):
    """Between its two queries the judge changes, one metric is redefined and another is deleted."""
    api = recording.api
    for name in ("redefined", "retired"):
        api.post("/metrics", {"name": name, "kind": "pattern", "pattern": "ferry"})
    metrics = ["faithfulness", "gives_figure", "approved", "tone", "redefined", "retired"]
    track = new_track(recording, name="changed", metrics=metrics, contexts_from_prompt=True)
    score(recording, track, trace(ROWS[0], {"evalsvc.metadata.approval": "true"}))
    api.patch("/metrics/redefined", {"pattern": "ticket"})
    api.delete("/metrics/retired")
    for change in ({"active": False}, {"active": True, "judge": "second"}):
        api.patch(track.path, change)
    ids = {"retrieval.documents.0.document.id": "fares", "retrieval.documents.1.document.id": "parking"}
    later = trace(ROWS[1], minutes_ago=0)
    later[1].attributes.extend(span(ids).attributes)
    score(recording, track, later)
    api.patch(track.path, {"active": False})
    recording.read("/metrics/redefined")
