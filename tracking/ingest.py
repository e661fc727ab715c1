"""Stores an export's spans and schedules their traces, in one transaction.

The statements that every request runs are in SQL: the ORM takes ten times as long to build one as it takes to run.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.http import Http404
from django.utils import timezone

from evalsvc.core.api.errors import Unavailable
from evalsvc.core.data.bulk import insert_many
from evalsvc.core.data.db import in_parts, stored_form, writing
from evalsvc.core.work.wakeups import wake
from tracking import span_store
from tracking.erasure.tombstones import erased_among
from tracking.hours import uncount
from tracking.models import QUEUE, UNSCORED_STATES, Trace, TraceState, Track
from tracking.otlp.chunks import Arrival, Export
from tracking.otlp.spans import span_time

MAX_TRACE_SPANS = 10_000
MAX_TRACE_BYTES = 32 * 1024 * 1024
ROOM_WITH_ROOTS = 1.25
LOOKUPS_AT_ONCE = 5000
# A process fills this share of the room that it last saw in a track's backlog before it counts again.
ROOM_TAKEN_ON_TRUST = 1 / 16

NO_IDS = "they lack a valid trace id or span id"
TOO_LATE = "their trace ended over 7 days ago"
ERASED = "their trace was erased"
TRACE_TOO_LARGE = f"a trace may hold at most {MAX_TRACE_SPANS:,} spans and 32 MiB"

SCHEDULING_FIELDS = ["state", "reason", "has_root", "span_count", "span_bytes", "received_at", "due_at"]

_trusted_room: dict[UUID, float] = {}


@dataclass
class NewTrace:
    """What ingest needs of a trace that is not stored yet. A model would take twenty times as long to make."""

    trace_id: str
    started_at: datetime
    has_root: bool = False
    span_count: int = 0
    span_bytes: int = 0
    due_at: datetime | None = None


Growth = tuple[Trace | NewTrace, list[Arrival]]


def ingest(track: Track, export: Export) -> Counter[str]:
    """Return the number of spans that were rejected, by reason. All the others are committed."""
    rejected = Counter({NO_IDS: export.spans_without_ids})
    with writing():
        now = timezone.now()
        has_erased = _lock(track, now if export.traces else None)
        traces = dict(export.traces)
        if has_erased:
            rejected[ERASED] = sum(len(traces.pop(trace_id)) for trace_id in erased_among(track, traces))
        known = _lock_traces(track, traces)
        if new := len(traces) - len(known):
            _check_backlog(track, new)
        stored_ids = span_store.stored_ids([trace.pk for trace in known.values()])
        grown: list[Growth] = []
        for trace_id, arrivals in traces.items():
            stored = known.get(trace_id)
            if stored and stored.spans_dropped:
                rejected[TOO_LATE] += len(arrivals)
                continue
            trace = stored or NewTrace(trace_id, span_time(min(each.start_ns for each in arrivals)) or now)
            fresh = span_store.unseen(arrivals, stored_ids.get(stored.pk, []) if stored else [])
            admitted = [arrival for arrival in fresh if _admit(trace, arrival)]
            rejected[TRACE_TOO_LARGE] += len(fresh) - len(admitted)
            if admitted:
                grown.append((trace, admitted))
        uncount(track.pk, [old.pk for old, _ in grown if isinstance(old, Trace) and old.state in UNSCORED_STATES])
        for trace, admitted in grown:
            _schedule(trace, admitted, now)
        _save(track, grown, now)
        span_store.merge_scraps(stored_ids)
    return +rejected


def _lock(track: Track, received_at: datetime | None) -> bool:
    """One request at a time writes to a track, which keeps resent spans from being stored twice.

    Returns `has_erased`, which is read under the lock since an erasure may just have held it.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE tracking_track SET last_received_at = COALESCE(%s, last_received_at) WHERE id = %s AND active "
            "RETURNING has_erased",
            [stored_form(Track, "last_received_at", received_at), track.pk],
        )
        if not (rows := cursor.fetchall()):
            raise Http404("This track is disabled.")
    return bool(rows[0][0])


def _check_backlog(track: Track, new: int) -> None:
    """Counting takes as long as the backlog is, so it is done more often only as the limit comes near."""
    limit = settings.MAX_WAITING_TRACES
    room = min(_trusted_room.get(track.uid, 0), limit * ROOM_TAKEN_ON_TRUST)
    if room < new:
        # A count that stops at the limit, in the order of an index, so that PostgreSQL never scans the table for it.
        waiting = track.traces.filter(state=TraceState.WAITING).order_by("started_at").values("started_at")
        room = (limit - waiting[:limit].count()) * ROOM_TAKEN_ON_TRUST
        if not room:
            _trusted_room[track.uid] = 0
            raise Unavailable(f"{limit:,} traces of this track are already waiting to be scored.")
    _trusted_room[track.uid] = room - new


def _lock_traces(track: Track, trace_ids: Iterable[str]) -> dict[str, Trace]:
    known: dict[str, Trace] = {}
    locking = "FOR NO KEY UPDATE" if connection.features.has_select_for_no_key_update else ""
    for some in in_parts(trace_ids, LOOKUPS_AT_ONCE):
        traces = Trace.objects.raw(
            f"SELECT id, trace_id, spans_dropped, {', '.join(SCHEDULING_FIELDS)} FROM tracking_trace "
            f"WHERE track_id = %s AND position = 0 AND trace_id IN ({', '.join(['%s'] * len(some))}) "
            f"ORDER BY id {locking}",
            [track.pk, *some],
        )
        known |= {trace.trace_id: trace for trace in traces}
    return known


def _admit(trace: Trace | NewTrace, arrival: Arrival) -> bool:
    """Count the span into its trace, unless that is full."""
    # Roots usually come last, and they hold the question, so some room is kept for them.
    room = ROOM_WITH_ROOTS if arrival.is_root else 1
    if trace.span_count >= MAX_TRACE_SPANS * room or trace.span_bytes + arrival.size > MAX_TRACE_BYTES * room:
        return False
    trace.span_count += 1
    trace.span_bytes += arrival.size
    return True


def _schedule(trace: Trace | NewTrace, admitted: list[Arrival], now: datetime) -> None:
    first_root = not trace.has_root and any(arrival.is_root for arrival in admitted)
    trace.has_root |= first_root
    settled = trace.due_at is None
    if settled and isinstance(trace, Trace) and trace.state != TraceState.SCORED:
        trace.state, trace.reason, trace.received_at = TraceState.WAITING, "", now
    if not trace.has_root:
        trace.due_at = now + timedelta(seconds=settings.TRACE_QUIET_SECONDS)
    elif first_root or settled:
        trace.due_at = now + timedelta(seconds=settings.TRACE_GRACE_SECONDS)


def _save(track: Track, grown: list[Growth], now: datetime) -> None:
    old = [(trace, arrivals) for trace, arrivals in grown if isinstance(trace, Trace)]
    new = [(trace, arrivals) for trace, arrivals in grown if isinstance(trace, NewTrace)]
    for trace, _ in old:
        trace.save(update_fields=SCHEDULING_FIELDS)
    pks = [trace.pk for trace, _ in old]
    pks += insert_many(Trace(track_id=track.pk, received_at=now), [vars(trace) for trace, _ in new])
    span_store.add([(pk, arrivals) for pk, (_, arrivals) in zip(pks, [*old, *new], strict=True)])
    if any(trace.has_root for trace, _ in grown):
        wake(QUEUE, countdown=settings.TRACE_GRACE_SECONDS)
