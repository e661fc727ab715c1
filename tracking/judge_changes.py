"""Notes where a track's judge changed, since scores on the two sides are not comparable."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from evalsvc.core.data.db import lock, writing
from evalsvc.scoring.config import JudgeConfig
from tracking.models import Trace, TraceState, Track


def note_judge(track: Track, judge: JudgeConfig, at: datetime) -> None:
    """Call this before the judge's scores are stored."""
    if _last_judge(track) in (None, judge.identity):
        return
    with writing():
        # A batch that began before a member chose another judge changes nothing back.
        still_chosen = lock(Track.objects.filter(pk=track.pk, judge=track.judge))
        # Asked again under the lock, since several batches meet the change at once.
        if still_chosen and _last_judge(track) != judge.identity:
            # A trace that came late must not move the mark back over the last judge's scores.
            newest = _scored(track).filter(started_at__lte=timezone.now()).values_list("started_at", flat=True).first()
            track.judge_changes.create(at=max(at, newest or at), judge_id=judge.identity, judge=judge.description)


def _last_judge(track: Track) -> str | None:
    changed_to = track.judge_changes.order_by("-pk").values_list("judge_id", flat=True)
    return changed_to.first() or _scored(track).values_list("judge_id", flat=True).first()


def _scored(track: Track) -> QuerySet[Trace]:
    return track.traces.filter(state=TraceState.SCORED).order_by("-started_at")
