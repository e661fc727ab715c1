"""Keeps the totals of each hour of a track, so that a long view need not read every query."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from evalsvc.core.data.db import in_parts
from evalsvc.core.data.small_talk import HARMLESS_SMALL_TALK
from tracking import facets
from tracking.models import QUERY_STATES, UNSCORED_STATES, Trace, TrackHour
from tracking.totals import FIELDS, Totals

HOUR = timedelta(hours=1)
QUERIES_AT_ONCE = 5000
# Totals are quicker to add many at a time, such as a day's hours.
PARTS_AT_ONCE = 24
Hours = Iterable[tuple[datetime, Totals]]


def counted_hours(traces: QuerySet[Trace]) -> list[tuple[datetime, Totals]]:
    """What these traces contribute to the stored hours."""
    return list(read_hours(traces.filter(state__in=QUERY_STATES)))


@contextmanager
def recounting(track_id: int, traces: QuerySet[Trace]) -> Iterator[None]:
    """Change locked traces inside this, and the stored hours and the facets follow."""
    before = counted_hours(traces)
    yield
    update_hours(track_id, added=counted_hours(traces), removed=before)
    facets.refresh(traces)


def uncount(track_id: int, trace_pks: list[int]) -> None:
    """Take locked traces out of the stored hours, before they are deleted or begin to wait again."""
    if trace_pks:
        update_hours(track_id, removed=counted_hours(Trace.objects.filter(pk__in=trace_pks)))


def update_hours(track_id: int, added: Hours = (), removed: Hours = ()) -> None:
    """Call this in the transaction that changes the traces, after it has locked them."""
    changes = merge_hours([*added, *((hour, -totals) for hour, totals in removed)])
    for hour in sorted(changes):
        stored, new = TrackHour.objects.select_for_update().get_or_create(track_id=track_id, hour=hour)
        before = Totals() if new else Totals.from_stored(vars(stored))
        totals = before + changes[hour]
        if totals.count or totals.unscored:
            TrackHour.objects.filter(pk=stored.pk).update(**totals.to_stored())
        else:
            stored.delete()


def read_hours(
    traces: QuerySet[Trace], apart: Collection[str] = UNSCORED_STATES, bucket: str = "hour"
) -> Iterator[tuple[datetime, Totals]]:
    """Queries in the states `apart` are only tallied, as unscored. Thinly spread ones are far quicker to sum by day."""
    queries = traces.values("started_at", "state", *FIELDS, small_talk=HARMLESS_SMALL_TALK).iterator(QUERIES_AT_ONCE)
    for some in in_parts(queries, QUERIES_AT_ONCE):
        by_hour: defaultdict[datetime, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
        for query in some:
            counted, unscored = by_hour[start_of(bucket, hour_of(query["started_at"]))]
            (unscored if query["state"] in apart else counted).append(query)
        yield from ((hour, Totals.of(*members)) for hour, members in by_hour.items())


def merge_hours(hours: Hours) -> dict[datetime, Totals]:
    parts: defaultdict[datetime, list[Totals]] = defaultdict(list)
    for start, totals in hours:
        parts[start].append(totals)
        if len(parts[start]) > PARTS_AT_ONCE:
            parts[start] = [Totals.sum(parts[start])]
    return {start: Totals.sum(each) for start, each in parts.items()}


def start_of(bucket: str, hour: datetime) -> datetime:
    return hour.replace(hour=0) if bucket == "day" else hour


def hour_of(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
