"""Copies thumbs into their queries' scores, from where every figure and filter reads them.

Locks are taken in this order: the track, traces, their thumbs, hours.
"""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from evalsvc.core.data.db import lock
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking.hours import recounting
from tracking.models import Feedback, Trace, TraceState

MAX_WAIT = timedelta(days=1)


class Thumbs:
    """Those of some traces, locked. Use it in a transaction that has locked the records that it is given."""

    def __init__(self, track_id: int, trace_ids: Iterable[str]) -> None:
        self.track_id = track_id
        given = Feedback.objects.filter(track=track_id, trace_id__in=set(trace_ids)).defer("comment")
        self._by_place = {(each.trace_id, each.position): each for each in given.select_for_update().order_by("pk")}

    def put_on(self, records: QuerySet[Trace]) -> None:
        """For a caller that is already `recounting` them."""
        _store(self._match(records))

    def count_on(self, records: QuerySet[Trace]) -> None:
        """Like `put_on`, and brings the hours and the facets up to date."""
        if changes := self._match(records):
            with recounting(self.track_id, Trace.objects.filter(pk__in=changes)):
                _store(changes)

    def keep_waiting(self, positions: Collection[int]) -> None:
        """These positions have lost their records."""
        for thumb in self._by_place.values():
            if thumb.position in positions:
                _set_waiting(thumb, True)

    def _match(self, records: QuerySet[Trace]) -> dict[int, dict[str, float]]:
        """Notes which thumbs have found a query, and returns the scores that have to change."""
        if not self._by_place:
            return {}
        changes = {}
        for record in records.only("trace_id", "position", "state", "scores"):
            scores = {name: score for name, score in record.scores.items() if name != USER_FEEDBACK}
            if thumb := self._by_place.get((record.trace_id, record.position)):
                _set_waiting(thumb, record.state == TraceState.NOT_A_QUERY)
                if not thumb.expires_at:
                    scores[USER_FEEDBACK] = float(thumb.good)
            if scores != record.scores:
                changes[record.pk] = scores
        return changes


def delete_thumbs(track_id: int, trace_pks: list[int]) -> None:
    """Those of locked records that are about to be deleted."""
    places = set(Trace.objects.filter(pk__in=trace_pks).values_list("trace_id", "position"))
    near = Feedback.objects.filter(track=track_id, trace_id__in={trace_id for trace_id, _ in places})
    found = Feedback.objects.filter(pk__in=lock(near)).values_list("pk", "trace_id", "position")
    Feedback.objects.filter(pk__in=[pk for pk, trace_id, position in found if (trace_id, position) in places]).delete()


def expiry() -> datetime:
    return timezone.now() + MAX_WAIT


def _set_waiting(thumb: Feedback, waiting: bool) -> None:
    if waiting != bool(thumb.expires_at):
        thumb.expires_at = expiry() if waiting else None
        thumb.save(update_fields=["expires_at"])


def _store(changes: dict[int, dict[str, float]]) -> None:
    for pk, scores in changes.items():
        Trace.objects.filter(pk=pk).update(scores=scores)
