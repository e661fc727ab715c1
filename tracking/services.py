"""Creating and changing tracks, and retrying their traces."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from evalsvc.core.data.db import in_parts, lock, writing
from evalsvc.core.metrics.selectors import catalogue_of, check_known
from evalsvc.core.models import Project
from evalsvc.core.work.wakeups import wake
from tracking.hours import uncount
from tracking.models import QUEUE, UNSCORED_STATES, Trace, TraceState, Track


def create_track(project: Project, **fields: Any) -> Track:
    check_known("metrics", fields.get("metrics"), catalogue_of(project))
    with writing():
        return Track.objects.create(project=project, **fields)


def update_track(track: Track, **fields: Any) -> None:
    check_known("metrics", fields.get("metrics"), dict.fromkeys([*catalogue_of(track.project), *(track.metrics or ())]))
    if fields.get("active") and not track.active:
        fields["resumed_at"] = timezone.now()
    if fields.get("judge", track.judge) != track.judge:
        fields |= {"judge_problem": "", "judge_retry_at": None}
    with writing():
        Track.objects.filter(pk=track.pk, deleted_at=None).update(**fields)
        wake(QUEUE)


def retry_traces(traces: QuerySet[Trace]) -> int:
    """Score them again, if their spans are still there. Cells that have a value are not paid for twice."""
    pks = list(traces.values_list("pk", flat=True))
    return sum(map(_retry, in_parts(pks)))


def _retry(pks: list[int]) -> int:
    settled = Trace.objects.filter(pk__in=pks, due_at=None, spans_dropped=False)
    with writing():
        chosen = Trace.objects.filter(pk__in=lock(settled))
        unscored = chosen.filter(state__in=UNSCORED_STATES)
        for track_id in sorted(set(unscored.values_list("track", flat=True))):
            uncount(track_id, list(unscored.filter(track=track_id).values_list("pk", flat=True)))
        chosen.exclude(state=TraceState.SCORED).update(state=TraceState.WAITING, reason="", received_at=timezone.now())
        wake(QUEUE)
        return chosen.update(due_at=timezone.now())
