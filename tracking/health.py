"""How a track's scoring is getting on, and what holds it up."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Func, IntegerField, Min, OuterRef, Subquery
from django.utils import timezone

from evalsvc.core.files import disk
from evalsvc.core.models import Worker
from evalsvc.core.work.presence import live_workers, why_no_worker
from evalsvc.scoring.usage import Usage
from tracking.models import Trace, TraceState, Track, TrackDay


@dataclass(frozen=True)
class Health:
    traces: dict[str, int]
    oldest_waiting_at: datetime | None
    waiting_reason: str
    usage_today: Usage


def health_of(track: Track) -> Health:
    return health_by_track([track])[track.pk]


def health_by_track(tracks: list[Track]) -> dict[int, Health]:
    traces = Trace.objects.filter(track__in=tracks).order_by()
    counts = _count_by_state(tracks)
    oldest = dict(traces.filter(state=TraceState.WAITING).values_list("track").annotate(Min("received_at")))
    with_work = set(traces.filter(due_at__isnull=False).values_list("track", flat=True).distinct())
    spent = {day.track_id: day.usage for day in TrackDay.objects.filter(track__in=tracks, day=timezone.now().date())}
    workers = list(live_workers())
    return {
        track.pk: Health(
            traces={state: counts.get((track.pk, state), 0) for state in TraceState.values},
            oldest_waiting_at=oldest.get(track.pk),
            waiting_reason=_hold_up(track, workers) if track.pk in with_work else "",
            usage_today=spent.get(track.pk, Usage()),
        )
        for track in tracks
    }


def _count_by_state(tracks: list[Track]) -> dict[tuple[int, str], int]:
    """A subquery for each state, which SQLite counts over twice as fast as it would a group."""
    own = Trace.objects.filter(track=OuterRef("pk")).values(
        count=Func(template="COUNT(*)", output_field=IntegerField())
    )
    counts = [Subquery(own.filter(state=state)) for state in TraceState.values]
    rows = Track.objects.filter(pk__in=[track.pk for track in tracks]).values_list("pk", *counts)
    return {(pk, state): count for pk, *found in rows for state, count in zip(TraceState.values, found, strict=True)}


def usage_today(track: Track) -> Usage:
    today = track.days.filter(day=timezone.now().date()).first()
    return today.usage if today else Usage()


def hold_up(track: Track) -> str:
    """What keeps the track's traces from being scored, if anything does."""
    return _hold_up(track, list(live_workers()))


def _hold_up(track: Track, workers: list[Worker]) -> str:
    if not track.active:
        return "The track is disabled."
    if problem := disk.problem():
        return problem
    return why_no_worker(track.judge, workers) or track.judge_problem


def explain_waiting(track: Track, traces: list[Trace]) -> None:
    """Fill in `reason` for those that wait. It is not stored, because it changes without the trace being touched."""
    if waiting := [trace for trace in traces if trace.state == TraceState.WAITING]:
        held_up = hold_up(track)
        for trace in waiting:
            trace.reason = held_up or ("It is in line." if trace.has_root else "Its root span has not arrived.")
