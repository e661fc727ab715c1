"""Stores an export's spans and schedules their traces, in one transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.conf import settings
from django.db.models import F
from django.http import Http404
from django.utils import timezone

from evalsvc.core.api.errors import Unavailable
from evalsvc.core.bulk import insert_many
from evalsvc.core.db import writing
from evalsvc.core.work.wakeups import wake
from tracking import stats
from tracking.models import QUEUE, UNSCORED_STATES, SpanChunk, Trace, TraceState, Track
from tracking.otlp.chunks import SPAN_ID_BYTES, Arrival, Export, pack

MAX_TRACE_SPANS = 10_000
MAX_TRACE_BYTES = 32 * 1024 * 1024
ROOM_WITH_ROOTS = 1.25
LOOKUPS_AT_ONCE = 5000

NO_IDS = "they lack a valid trace id or span id"
TOO_LATE = "their trace ended over 7 days ago"
TRACE_TOO_LARGE = f"a trace may hold at most {MAX_TRACE_SPANS:,} spans and 32 MiB"

SCHEDULING_FIELDS = ["state", "reason", "has_root", "span_count", "span_bytes", "received_at", "due_at"]


def ingest(track: Track, export: Export) -> Counter[str]:
    """Return the number of spans that were rejected, by reason. All the others are committed."""
    rejected = Counter({NO_IDS: export.spans_without_ids})
    with writing():
        now = timezone.now()
        _lock(track, now if export.traces else None)
        known = _lock_traces(track, export.traces)
        if len(known) < len(export.traces):
            _check_backlog(track)
        stored_ids = _stored_span_ids(known.values()) if known else {}
        unscored = {trace.pk for trace in known.values() if trace.state in UNSCORED_STATES}
        grown = []
        for trace_id, arrivals in export.traces.items():
            trace = known.get(trace_id) or _new_trace(track, trace_id, arrivals, now)
            if trace.spans_dropped:
                rejected[TOO_LATE] += len(arrivals)
                continue
            fresh = {arrival.span.span_id: arrival for arrival in arrivals}
            for span_id in stored_ids.get(trace.pk, ()):
                fresh.pop(span_id, None)
            admitted = [arrival for arrival in fresh.values() if _admit(trace, arrival, now)]
            rejected[TRACE_TOO_LARGE] += len(fresh) - len(admitted)
            if admitted:
                grown.append((trace, admitted))
        stats.uncount(track.pk, [trace.pk for trace, _ in grown if trace.pk in unscored])
        _save(grown)
    return +rejected


def _lock(track: Track, received_at: datetime | None) -> None:
    """One request at a time writes to a track, which keeps resent spans from being stored twice."""
    if not Track.objects.filter(pk=track.pk, active=True).update(last_received_at=received_at or F("last_received_at")):
        raise Http404("This track is disabled.")


def _check_backlog(track: Track) -> None:
    limit = settings.MAX_WAITING_TRACES
    # A count that stops at the limit, in the order of an index, so that PostgreSQL never scans the table for it.
    waiting = track.traces.filter(state=TraceState.WAITING).order_by("started_at").values("started_at")
    if waiting[limit - 1 : limit]:
        raise Unavailable(f"{limit:,} traces of this track are already waiting to be scored.")


def _lock_traces(track: Track, trace_ids: Iterable[str]) -> dict[str, Trace]:
    known: dict[str, Trace] = {}
    remaining = iter(trace_ids)
    while some := list(islice(remaining, LOOKUPS_AT_ONCE)):
        traces = Trace.objects.filter(track=track, trace_id__in=some).only(
            "trace_id", "spans_dropped", *SCHEDULING_FIELDS
        )
        known |= {trace.trace_id: trace for trace in traces.select_for_update(no_key=True).order_by("pk")}
    return known


def _stored_span_ids(traces: Iterable[Trace]) -> dict[int, list[bytes]]:
    stored: defaultdict[int, list[bytes]] = defaultdict(list)
    for trace_pk, ids in SpanChunk.objects.filter(trace__in=list(traces)).values_list("trace_id", "span_ids"):
        stored[trace_pk] += [bytes(ids[start : start + SPAN_ID_BYTES]) for start in range(0, len(ids), SPAN_ID_BYTES)]
    return stored


def _new_trace(track: Track, trace_id: str, arrivals: list[Arrival], now: datetime) -> Trace:
    start_ns = min(arrival.span.start_time_unix_nano for arrival in arrivals)
    return Trace(track_id=track.pk, trace_id=trace_id, received_at=now, started_at=span_time(start_ns) or now)


def span_time(nanoseconds: int) -> datetime | None:
    epoch = datetime.fromtimestamp(0, UTC)
    return epoch + timedelta(microseconds=nanoseconds // 1000) if nanoseconds else None


def _admit(trace: Trace, arrival: Arrival, now: datetime) -> bool:
    """Count the span into its trace and make the trace due, unless it is full."""
    first_root = not trace.has_root and arrival.is_root
    # Roots usually come last, and they hold the question, so some room is kept for them.
    room = ROOM_WITH_ROOTS if arrival.is_root else 1
    if trace.span_count >= MAX_TRACE_SPANS * room or trace.span_bytes + arrival.size > MAX_TRACE_BYTES * room:
        return False
    trace.span_count += 1
    trace.span_bytes += arrival.size
    trace.has_root |= first_root

    settled = trace.due_at is None
    if settled and trace.state != TraceState.SCORED:
        trace.state, trace.reason, trace.received_at = TraceState.WAITING, "", now
    if not trace.has_root:
        trace.due_at = now + timedelta(seconds=settings.TRACE_QUIET_SECONDS)
    elif first_root or settled:
        trace.due_at = now + timedelta(seconds=settings.TRACE_GRACE_SECONDS)
    return True


def _save(grown: list[tuple[Trace, list[Arrival]]]) -> None:
    traces = [trace for trace, _ in grown]
    for trace in traces:
        if trace.pk:
            trace.save(update_fields=SCHEDULING_FIELDS)
    new = [trace for trace in traces if not trace.pk]
    insert_many(new, varying=["trace_id", "started_at", "has_root", "span_count", "span_bytes", "due_at"])
    chunks = [
        SpanChunk(trace_id=trace.pk, span_ids=b"".join(each.span.span_id for each in arrivals), data=pack(arrivals))
        for trace, arrivals in grown
    ]
    insert_many(chunks, varying=["trace", "span_ids", "data"])
    if any(trace.has_root for trace in traces):
        wake(QUEUE, countdown=settings.TRACE_GRACE_SECONDS)
