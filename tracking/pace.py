"""Whether scoring keeps up with a track's traffic."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Min, Q
from django.utils import timezone

from tracking.models import TraceState, Track

MINUTE = timedelta(minutes=1)
# Rates are taken over this much of the past.
WINDOW = 5 * MINUTE
# A shorter wait is only a trace's turn coming round.
BEHIND = timedelta(seconds=20)
# A suggested sample rate leaves room to work off the backlog.
HEADROOM = 0.8


@dataclass(frozen=True)
class Pace:
    """Rates are for a minute. Traces that need no judge are settled without being scored."""

    waiting: int
    arriving: float
    settling: float
    scoring: float
    sample_rate: float

    @property
    def minutes_left(self) -> int:
        return math.ceil(self.waiting / self.settling)

    @property
    def suggested_sample_rate(self) -> float | None:
        """One at which the judge would keep up, if it does not."""
        if self.arriving <= self.settling or not (self.scoring and self.sample_rate):
            return None
        bearable = HEADROOM * self.sample_rate * self.settling / self.arriving
        digits = -math.floor(math.log10(bearable))
        return float(math.floor(bearable * 10**digits) / 10**digits)


def pace_of(track: Track) -> Pace | None:
    """None unless the track is behind, and a worker has been at it for long enough to give a rate."""
    now = timezone.now()
    recent = now - WINDOW
    due = track.traces.filter(due_at__lte=now).aggregate(
        count=Count("pk"),
        due=Min("due_at"),
        received=Min("received_at"),
        recent=Count("pk", filter=Q(received_at__gte=recent)),
    )
    if not due["count"] or now - due["due"] < BEHIND:
        return None
    # Only since the backlog began, as the worker may have been idle before.
    began = max(recent, due["due"])
    settled = track.traces.filter(settled_at__gte=began).aggregate(
        count=Count("pk"), scored=Count("pk", filter=Q(state=TraceState.SCORED))
    )
    if not settled["count"]:
        return None
    return Pace(
        waiting=due["count"],
        # Traces are taken in turn, so those that wait are all that came since the oldest of them.
        arriving=_per_minute(due["recent"], max(recent, due["received"]), now),
        settling=_per_minute(settled["count"], began, now),
        scoring=_per_minute(settled["scored"], began, now),
        sample_rate=track.sample_rate,
    )


def _per_minute(count: int, since: datetime, now: datetime) -> float:
    return count / (max(now - since, BEHIND) / MINUTE)
