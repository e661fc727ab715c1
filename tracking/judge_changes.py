"""Notes where a track's judge changed, since scores on the two sides are not comparable."""

from datetime import datetime

from evalsvc.core.data.db import lock, writing
from evalsvc.scoring.config import JudgeConfig
from tracking.models import TraceState, Track


def note_judge(track: Track, judge: JudgeConfig, at: datetime) -> None:
    """Call this before the judge's scores are stored."""
    if _last_judge(track) in (None, judge.identity):
        return
    with writing():
        # Asked again under the lock, since several batches meet the change at once.
        if lock(Track.objects.filter(pk=track.pk)) and _last_judge(track) != judge.identity:
            track.judge_changes.create(at=at, judge_id=judge.identity, judge=judge.description)


def _last_judge(track: Track) -> str | None:
    changed_to = track.judge_changes.order_by("-pk").values_list("judge_id", flat=True)
    scored = track.traces.filter(state=TraceState.SCORED).order_by("-started_at").values_list("judge_id", flat=True)
    return changed_to.first() or scored.first()
