"""Takes erased text out of the later turns that were lent it as their history. See `sessions/history.py`."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from evalsvc.core import topics
from evalsvc.core.data.db import lock
from evalsvc.core.models import StoredCell
from evalsvc.core.work.wakeups import wake
from tracking import facets
from tracking.erasure.matching import metadata_by_span, stored_spans
from tracking.hours import HOUR, hour_of
from tracking.models import QUEUE, Trace, TraceState, Track
from tracking.sessions.selectors import MAX_TURNS, MEMORY, SESSION_ID


class Visit(NamedTuple):
    """A session, and an hour in which it had a turn."""

    session_id: str
    hour: datetime


def stored_visits(records: QuerySet[Trace]) -> set[Visit]:
    found = records.values_list("metadata", "started_at")
    return {Visit(metadata[SESSION_ID], hour_of(time)) for metadata, time in found if SESSION_ID in metadata}


def unsettled_visits(records: QuerySet[Trace]) -> set[Visit]:
    """A worker lends a query to those that it read with it, and may store them first."""
    return {
        Visit(metadata[SESSION_ID], hour_of(time))
        for pk, time, due_at in records.filter(position=0).values_list("pk", "started_at", "due_at")
        if due_at
        for metadata in metadata_by_span(stored_spans(pk))
        if SESSION_ID in metadata
    }


def forget_lent(track: Track, trace_ids: Collection[str], visits: Collection[Visit]) -> None:
    """Call this in a transaction that has stopped the track's workers. Scored turns are then judged again."""
    locked = lock(Trace.objects.filter(pk__in=_borrowers(track, trace_ids, visits)))
    borrowers = Trace.objects.filter(pk__in=locked)
    for pk, sources in list(borrowers.values_list("pk", "sources")):
        sources.pop("history", None)
        Trace.objects.filter(pk=pk).update(history=None, standalone_question=None, sources=sources)
    if borrowers.filter(state=TraceState.SCORED, due_at=None).update(due_at=timezone.now()):
        wake(QUEUE)
    topics.forget(track.uid, locked)
    # Evidence quotes the standalone question.
    StoredCell.objects.filter(collection=track.uid, item__in=[*locked, *_half_judged(track, visits)]).delete()


def _borrowers(track: Track, trace_ids: Collection[str], visits: Collection[Visit]) -> list[int]:
    near = set(track.traces.filter(trace_id__in=trace_ids).values_list("pk", flat=True))
    for session_id, hour in visits:
        # Earlier too, since the time of a trace that is not settled is only that of its first spans.
        turns = facets.of_metadata(track.pk, SESSION_ID, session_id).filter(
            started_at__range=(hour - MEMORY, hour + HOUR + MEMORY)
        )
        # A session with more turns than this lends none.
        near.update(turns.order_by("started_at").values_list("trace", flat=True)[: 3 * MAX_TURNS])
    # One that has failed has no facets.
    suspects = [Trace.objects.filter(pk__in=near), track.traces.filter(state=TraceState.FAILED)]
    return [
        pk
        for some in suspects
        for pk, sources in some.filter(history__isnull=False).values_list("pk", "sources")
        if any(source.get("trace_id") in trace_ids for source in sources.get("history", ()))
    ]


def _half_judged(track: Track, visits: Collection[Visit]) -> list[int]:
    """Cells are saved before their query is, and until then nothing tells whose history they rest on."""
    if not (sessions := {each.session_id for each in visits}):
        return []
    due = track.traces.filter(due_at__isnull=False).values("pk")
    begun = StoredCell.objects.filter(collection=track.uid, item__in=due).values("item")
    suspects = Trace.objects.filter(pk__in=begun).values_list("pk", "status", "metadata")
    return [pk for pk, status, metadata in suspects if not status or metadata.get(SESSION_ID) in sessions]
