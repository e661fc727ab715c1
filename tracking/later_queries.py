"""Gives each query after a trace's first a record of its own, which then waits its turn like any other.

So budgets, retries and fairness need know nothing of long traces, and the spans are read once for all their queries.
"""

from collections.abc import Sequence

from django.utils import timezone

from evalsvc.core.data.db import lock
from evalsvc.core.models import StoredCell
from evalsvc.core.work.wakeups import wake
from tracking import stats
from tracking.models import QUEUE, Trace, TraceState, Track
from tracking.reading import Reading


def store_later_queries(track: Track, first: Trace, readings: Sequence[Reading]) -> None:
    """Call this with the first locked. Late spans leave a query and its scores alone unless they change it."""
    later = track.traces.filter(trace_id=first.trace_id, position__gt=0)
    stored = {each.position: each for each in Trace.objects.filter(pk__in=lock(later))}
    wanted = dict(enumerate(readings, start=1))
    kept = {position for position in stored.keys() & wanted if _holds(stored[position], wanted[position])}
    outdated = [each.pk for position, each in stored.items() if position not in kept]
    stats.uncount(track.pk, outdated)
    Trace.objects.filter(pk__in=outdated).delete()
    new = Trace.objects.bulk_create(
        _record(first, position, wanted[position]) for position in sorted(wanted.keys() - kept)
    )
    # Cells go by a digest of their inputs, so those that still fit are not paid for again.
    cells = StoredCell.objects.filter(collection=track.uid)
    for record in new:
        if before := stored.get(record.position):
            cells.filter(item=before.pk).update(item=record.pk)
    cells.filter(item__in=outdated).delete()
    wake(QUEUE)


def _holds(stored: Trace, reading: Reading) -> bool:
    if not reading.query:
        return (stored.state, stored.reason) == (reading.state, reading.reason)
    return all(getattr(stored, name) == value for name, value in reading.query.items())


def _record(first: Trace, position: int, reading: Reading) -> Trace:
    now = timezone.now()
    return Trace(
        **{"started_at": first.started_at, **reading.query},
        due_at=now if reading.state == TraceState.WAITING else None,
        track_id=first.track_id,
        trace_id=first.trace_id,
        position=position,
        state=reading.state,
        reason=reading.reason,
        has_root=True,
        received_at=now,
    )
