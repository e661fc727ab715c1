"""Gives each query after a trace's first a record of its own, which then waits its turn like any other.

So budgets, retries and fairness need know nothing of long traces, and the spans are read once for all their queries.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

from django.db.models import F
from django.utils import timezone

from evalsvc.core.data.db import lock
from evalsvc.core.models import Review, StoredCell
from evalsvc.core.topics import forget
from evalsvc.core.work.wakeups import wake
from tracking.feedback.thumbs import Thumbs
from tracking.hours import recounting, uncount
from tracking.models import QUEUE, Trace, TraceState, Track
from tracking.reading import Reading
from tracking.sessions.history import is_borrowed

# No score or diagnosis rests on these, and a websocket's root brings its metadata last of all.
# Where ids do count towards a score, they are in the sample's digest.
LABELS = ("metadata", "sources", "latency_ms", "model", "tokens", "document_ids")
# Positions are unique, so records wait beyond the last while they change places.
OUT_OF_THE_WAY = 10_000


def store_later_queries(track: Track, first: Trace, readings: Sequence[Reading]) -> None:
    """Call this with the first locked. Late spans leave a query and its scores alone unless they change it."""
    later = track.traces.filter(trace_id=first.trace_id, position__gt=0)
    # Records older than the first were read from spans that retention has since removed.
    taken = set(later.filter(pk__lt=first.pk).values_list("position", flat=True))
    wanted = dict(zip((position for position in count(1) if position not in taken), readings, strict=False))
    stored = list(Trace.objects.filter(pk__in=lock(later.filter(pk__gt=first.pk))))
    thumbs = Thumbs(track.pk, [first.trace_id])
    kept = _still_true(stored, wanted)
    positions_before = [each.position for each in stored]
    outdated = {each.position: each.pk for each in stored if each not in kept.values()}

    uncount(track.pk, list(outdated.values()))
    forget(track.uid, list(outdated.values()))
    Trace.objects.filter(pk__in=outdated.values()).delete()
    _update(track, kept, wanted)
    new = Trace.objects.bulk_create(
        _record(first, position, reading) for position, reading in wanted.items() if position not in kept
    )
    # A thumb stays at its position, which the app counted with all of its queries in view.
    thumbs.count_on(later.filter(pk__gt=first.pk))
    thumbs.keep_waiting(set(positions_before) - set(wanted))
    # Cells and reviews hold a digest of their text, so those that still fit count, and nothing is paid for again.
    for attached in (StoredCell.objects.filter(collection=track.uid), Review.objects.filter(collection=track.uid)):
        for record in new:
            if record.position in outdated:
                attached.filter(item=outdated[record.position]).update(item=record.pk)
        attached.filter(item__in=outdated.values()).delete()
    wake(QUEUE)


def _still_true(stored: list[Trace], wanted: dict[int, Reading]) -> dict[int, Trace]:
    """The records that can stay, by their new positions."""
    by_digest: dict[str, list[Trace]] = defaultdict(list)
    for record in stored:
        by_digest[record.sample_digest].append(record)
    kept = {}
    for position, reading in wanted.items():
        alike = by_digest[reading.query.get("sample_digest", "")]
        if found := next((record for record in alike if _holds(record, reading)), None):
            alike.remove(found)
            kept[position] = found
    return kept


def _holds(stored: Trace, reading: Reading) -> bool:
    if not reading.query:
        return (stored.state, stored.reason) == (reading.state, reading.reason)
    # A worker may be scoring one that is due, and would put its old labels back.
    may_differ = () if stored.due_at else LABELS
    values = _with_its_history(stored, reading)
    return all(getattr(stored, name) == value for name, value in values.items() if name not in may_differ)


def _with_its_history(stored: Trace, reading: Reading) -> dict[str, Any]:
    """Spans know nothing of a history that the record borrowed from other queries."""
    if not is_borrowed(stored) or reading.query["history"] is not None:
        return reading.query
    sources = reading.query["sources"] | {"history": stored.sources["history"]}
    return reading.query | {"history": stored.history, "sources": sources}


def _update(track: Track, kept: dict[int, Trace], wanted: dict[int, Reading]) -> None:
    changes = {}
    for position, record in kept.items():
        values = {"position": position, **_with_its_history(record, wanted[position])}
        if changed := {name: value for name, value in values.items() if getattr(record, name) != value}:
            changes[record.pk] = changed | {"position": position}
    if not changes:
        return
    records = Trace.objects.filter(pk__in=changes)
    with recounting(track.pk, records):
        records.update(position=F("position") + OUT_OF_THE_WAY)
        for pk, changed in changes.items():
            Trace.objects.filter(pk=pk).update(**changed)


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
