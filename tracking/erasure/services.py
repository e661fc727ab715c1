"""Erases traces, a few in each transaction. Each goes whole or not at all, so a request can simply be repeated.

Locks are taken in this order: the track, traces, alert rules, and then those of `delete_records`.
"""

import logging
import time
from collections.abc import Collection, Iterator

from django.db import connection
from django.db.models import Count, F, QuerySet, Sum
from django.http import Http404

from evalsvc.core.data.db import in_parts, lock, writing
from evalsvc.core.work.batch import BEAT_SECONDS
from tracking.alerts.erasure import forget_examples
from tracking.deletion import delete_records, drop_spans
from tracking.erasure import histories, tombstones
from tracking.erasure.matching import Matches, Metadata, Subject, find_matches
from tracking.erasure.sweeping import sweep
from tracking.later_queries import store_later_queries
from tracking.models import Trace, TraceState, Track
from tracking.otlp.spans import is_trace_id
from tracking.reading import read_trace

logger = logging.getLogger(__name__)

BATCH_QUERIES = 100
BATCH_BYTES = 16 * 1024 * 1024
# SQLite keeps no queue of writers. Another process gets in only if it happens to try between two transactions.
PAUSE_SECONDS = 0.03

NO_SUCH_TRACE = "There is no such trace, or it has already been erased."


def erase_trace(track: Track, trace_id: str) -> None:
    """With all of its queries."""
    if not holds_trace(track, trace_id):
        sweep(track)  # This may be the repeat of a request that was cut off.
        raise Http404(NO_SUCH_TRACE)
    _erase(track, {trace_id.lower()})


def erase_matching(track: Track, metadata: Metadata) -> int:
    """Returns the number of traces."""
    matches = find_matches(track, metadata)
    _erase(track, matches.trace_ids, matches)
    return len(matches.trace_ids)


def holds_trace(track: Track, trace_id: str) -> bool:
    """Or a thumb that waits for it."""
    if not is_trace_id(trace_id):
        return False
    trace_id = trace_id.lower()
    return track.traces.filter(trace_id=trace_id).exists() or track.feedback.filter(trace_id=trace_id).exists()


def _erase(track: Track, trace_ids: Collection[str], matches: Matches | None = None) -> None:
    interrupted = False
    for number, batch in enumerate(_batches(track, sorted(trace_ids))):
        time.sleep(PAUSE_SECONDS if number else 0)
        interrupted |= _erase_batch(track, set(batch), matches)
    if interrupted:
        # Workers notice at their next beat, and the judge should be sent nothing once we have answered.
        time.sleep(2 * BEAT_SECONDS)
    logger.info("Traces were erased. track=%s count=%d", track.uid, len(trace_ids))
    sweep(track)


def _batches(track: Track, trace_ids: list[str]) -> Iterator[list[str]]:
    """A trace may hold hundreds of queries and many megabytes, so a batch is measured by those."""
    for some in in_parts(trace_ids, BATCH_QUERIES):
        sizes = track.traces.filter(trace_id__in=some).values_list("trace_id").annotate(Count("pk"), Sum("span_bytes"))
        shares = {trace_id: max(queries / BATCH_QUERIES, size / BATCH_BYTES) for trace_id, queries, size in sizes}
        batch: list[str] = []
        filled = 0.0
        for trace_id in some:
            batch.append(trace_id)
            filled += shares.get(trace_id, 0)
            if filled >= 1 or trace_id == some[-1]:
                yield batch
                batch, filled = [], 0


def _erase_batch(track: Track, trace_ids: set[str], matches: Matches | None) -> bool:
    """Returns whether any worker was interrupted."""
    records = track.traces.filter(trace_id__in=trace_ids)
    # Before any lock is taken, since it decodes spans.
    visits = histories.unsettled_visits(records)
    with writing():
        # Now no span can arrive.
        if not lock(Track.objects.filter(pk=track.pk)):
            raise Http404
        visits |= histories.stored_visits(records)
        interrupted = _stop_workers(track, records, everywhere=bool(visits))
        spared = _of_others(track, trace_ids - matches.unshared, matches.subject) if matches else []
        _delete(track, trace_ids, spared)
        histories.forget_lent(track, trace_ids, visits)
        tombstones.add(track, trace_ids)
    if visits and connection.vendor == "postgresql":
        # There, a worker can claim a later turn and read these while they are being erased.
        with writing():
            interrupted |= _stop_workers(track, records, everywhere=True)
            histories.forget_lent(track, trace_ids, visits)
    return interrupted


def _stop_workers(track: Track, records: QuerySet[Trace], everywhere: bool) -> bool:
    """Locks the records and ends their leases, so that no worker can save anything of them. Returns whether any did.

    A worker with any other trace may have been lent a session's turn, and so it is stopped too.
    """
    pks = list(records.values_list("pk", flat=True))
    if everywhere:
        pks += track.traces.filter(due_at__isnull=False, lease_token__isnull=False).values_list("pk", flat=True)
    held = Trace.objects.filter(pk__in=lock(Trace.objects.filter(pk__in=pks)), lease_token__isnull=False)
    return bool(held.update(lease_token=None, lease_expires_at=None, attempts=F("attempts") - 1))


def _delete(track: Track, trace_ids: set[str], spared: list[Trace]) -> None:
    places = {(each.trace_id, each.position) for each in spared}

    def is_erased(trace_id: str, position: int) -> bool:
        return trace_id in trace_ids and (trace_id, position) not in places

    # Locked again, since a worker that held the first may have added later ones.
    locked = lock(track.traces.filter(trace_id__in=trace_ids).exclude(pk__in=[each.pk for each in spared]))
    forget_examples(track, is_erased)
    # With those that wait for a query.
    thumbs = track.feedback.filter(trace_id__in=trace_ids).values_list("pk", "trace_id", "position")
    track.feedback.filter(pk__in=[pk for pk, trace_id, position in thumbs if is_erased(trace_id, position)]).delete()
    drop_spans([each.pk for each in spared if not each.position])
    delete_records(track, locked)


def _of_others(track: Track, trace_ids: set[str], subject: Subject) -> list[Trace]:
    """The queries of these traces that are somebody else's. They are read now, since their spans are about to go."""
    records = track.traces.filter(trace_id__in=trace_ids)
    doubtful = set()
    for first in records.filter(position=0, spans_dropped=False).only("trace_id", "track", "started_at", "state"):
        own, *later = read_trace(track, first)
        if own.state != TraceState.FAILED:
            store_later_queries(track, first, later)
        if not subject.is_not(own.query.get("metadata", {})):
            doubtful.add(first.pk)
        elif first.state == TraceState.WAITING:
            Trace.objects.filter(pk=first.pk).update(**own.query)
    stored = records.exclude(pk__in=doubtful).only("trace_id", "position", "metadata")
    return [record for record in stored if subject.is_not(record.metadata)]
