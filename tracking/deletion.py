"""Removes tracks that were deleted, and traces and raw spans that have grown old. All of it runs in short batches."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from evalsvc.core import topics
from evalsvc.core.data.db import delete_in_batches, lock, writing
from evalsvc.core.models import Project, Review, ReviewHold, StoredCell
from evalsvc.core.projects.deletion import project_deleted
from tracking.alerts.models import Delivery
from tracking.feedback.thumbs import delete_thumbs
from tracking.hours import uncount
from tracking.models import SpanChunk, Trace, TraceState, Track

BATCH_TRACES = 200
# A larger track is left to the sweeper, so that the request does not wait for it.
TRACES_DELETED_AT_ONCE = 2000


def delete_track(track: Track) -> None:
    with writing():
        Track.objects.filter(pk=track.pk).update(active=False, deleted_at=timezone.now())
    if not track.traces.all()[TRACES_DELETED_AT_ONCE:].exists():
        _purge(track)


@receiver(project_deleted)
def delete_tracks_of(project: Project, **_: object) -> None:
    for track in project.tracks.filter(deleted_at=None):
        delete_track(track)


def purge_deleted_tracks() -> None:
    for track in Track.objects.exclude(deleted_at=None):
        _purge(track)


def apply_retention() -> None:
    now = timezone.now()
    for track in Track.objects.exclude(retention_days=None):
        cutoff = now - timedelta(days=track.retention_days or 0)
        for traces in _older_than(track, cutoff):
            _delete_traces(track, traces)
        # Alerts quote queries.
        delete_in_batches(Delivery.objects.filter(rule__track=track, created_at__lt=cutoff))


def count_expiring(track: Track, retention_days: int) -> int:
    """The traces that this retention would remove at once."""
    return sum(traces.count() for traces in _older_than(track, timezone.now() - timedelta(days=retention_days)))


def _older_than(track: Track, cutoff: datetime) -> Iterator[QuerySet[Trace]]:
    # Naming every state lets the database use the index that lists queries.
    traces = track.traces.filter(state__in=TraceState.values)
    yield traces.filter(started_at__lt=cutoff)
    # A sender's clock must not keep a trace for ever.
    yield traces.filter(started_at__gt=timezone.now(), received_at__lt=cutoff)


def drop_old_spans() -> None:
    expired = Trace.objects.filter(spans_expire_at__lt=timezone.now(), due_at=None)
    for batch in _batches(expired):
        with writing():
            drop_spans(lock(batch))


def drop_spans(locked: list[int]) -> None:
    SpanChunk.objects.filter(trace__in=locked).delete()
    Trace.objects.filter(pk__in=locked).update(spans_expire_at=None, spans_dropped=True)


def _purge(track: Track) -> None:
    topics.forget_all(track.uid)
    _delete_traces(track, Trace.objects.filter(track=track))
    delete_in_batches(track.feedback.all())
    delete_in_batches(track.tombstones.all())
    # Any that were saved just as their query was deleted.
    delete_in_batches(Review.objects.filter(collection=track.uid))
    delete_in_batches(Track.objects.filter(pk=track.pk))


def _delete_traces(track: Track, traces: QuerySet[Trace]) -> None:
    for batch in _batches(traces):
        with writing():
            delete_records(track, lock(batch))


def delete_records(track: Track, locked: list[int]) -> None:
    """With all that hangs on them. While they are locked, ingest can add no span to them and a worker no cell."""
    delete_thumbs(track.pk, locked)
    uncount(track.pk, locked)
    topics.forget(track.uid, locked)
    for attached in (StoredCell, Review, ReviewHold):
        attached.objects.filter(collection=track.uid, item__in=locked).delete()
    Trace.objects.filter(pk__in=locked).only("pk").delete()


def _batches(traces: QuerySet[Trace]) -> Iterator[QuerySet[Trace]]:
    while pks := list(traces.values_list("pk", flat=True)[:BATCH_TRACES]):
        yield traces.filter(pk__in=pks)
