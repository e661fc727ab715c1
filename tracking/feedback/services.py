"""Takes thumbs in, and drops those whose query does not come."""

from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import Http404
from django.utils import timezone

from evalsvc.core.data.db import DELETE_BATCH, lock, writing
from evalsvc.core.masking import masked
from tracking.erasure.tombstones import erased_among
from tracking.feedback.thumbs import Thumbs, expiry
from tracking.models import Feedback, Trace, TraceState, Track

MAX_WAITING = 10_000


def give_feedback(track: Track, trace_id: str, position: int, good: bool, comment: str) -> None:
    """It replaces the query's earlier thumb. Nothing that the caller sees depends on whether there is such a query."""
    place = {"trace_id": trace_id, "position": position}
    comment = masked(track, comment)
    with writing():
        must_wait = not _queries().filter(track=track, **place).exists()
        # While the track is locked no trace can arrive, and so none can be settled without seeing this thumb.
        if not track.active or (must_wait and not lock(Track.objects.filter(pk=track.pk, active=True))):
            raise Http404("This track is disabled.")
        records = track.traces.filter(trace_id=trace_id)
        lock(records)
        # Again, since the worker that held the first may have added later ones.
        locked = Trace.objects.filter(pk__in=lock(records))
        if not locked.filter(position=position).exists() and erased_among(track, [trace_id]):
            return
        Feedback.objects.bulk_create(
            [Feedback(track=track, **place, good=good, comment=comment, expires_at=expiry())],
            update_conflicts=True,
            unique_fields=["track", "trace_id", "position"],
            update_fields=["good", "comment", "expires_at"],
        )
        Thumbs(track.pk, [trace_id]).count_on(locked.filter(position=position))
        if must_wait:
            _drop(track.pk, track.waiting_feedback.order_by("-expires_at")[MAX_WAITING:])


def drop_expired_feedback() -> None:
    expired = Feedback.objects.filter(expires_at__lt=timezone.now())
    for track_id in set(expired.values_list("track", flat=True)):
        ended = DELETE_BATCH
        while ended == DELETE_BATCH:
            with writing():
                lock(Track.objects.filter(pk=track_id))
                ended = _drop(track_id, expired.filter(track=track_id)[:DELETE_BATCH])


def _drop(track_id: int, thumbs: QuerySet[Feedback]) -> int:
    """Ends their wait, and returns how many there were. Call this with the track locked."""
    if not (pks := list(thumbs.values_list("pk", flat=True))):
        return 0
    # One that is locked is being matched at this moment.
    free = Feedback.objects.filter(pk__in=pks, expires_at__isnull=False).select_for_update(skip_locked=True)
    ours = Feedback.objects.filter(pk__in=list(free.values_list("pk", flat=True)))
    # Ingest does not look for thumbs, so a trace may have come and still be in line for the judge.
    its_query = _queries().filter(track=track_id, trace_id=OuterRef("trace_id"), position=OuterRef("position"))
    spared = ours.filter(Exists(its_query)).update(expires_at=None)
    dropped, _ = ours.exclude(expires_at=None).delete()
    Track.objects.filter(pk=track_id).update(feedback_dropped=F("feedback_dropped") + dropped)
    return spared + dropped


def _queries() -> QuerySet[Trace]:
    """With the traces that may yet turn out to hold one."""
    return Trace.objects.exclude(state=TraceState.NOT_A_QUERY)
