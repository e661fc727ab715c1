"""A track's figures over time. Each hour's totals are stored, so a long view need not read every query."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from evalsvc.core.db import in_batches
from tracking.models import QUERY_STATES, UNSCORED_STATES, Trace, TraceState, Track, TrackHour
from tracking.selectors import ANY_QUERY, Filters, filtered_traces
from tracking.totals import FIELDS, Totals

HOUR = timedelta(hours=1)
BUCKETS = ("hour", "day")
QUERIES_AT_ONCE = 5000

Hours = Iterable[tuple[datetime, Totals]]


def buckets(track: Track, filters: Filters, bucket: str) -> list[dict[str, Any]]:
    """Oldest first, leaving out those with no query. In some, all may be unscored."""
    merged = _merge((hour.replace(hour=0) if bucket == "day" else hour, sums) for hour, sums in _hours(track, filters))
    return [{"start": start, **merged[start].report()} for start in sorted(merged)]


def counted_hours(traces: QuerySet[Trace]) -> list[tuple[datetime, Totals]]:
    """What these traces contribute to the stored hours."""
    return list(_read_hours(traces.filter(state__in=QUERY_STATES)))


def uncount(track_id: int, trace_pks: list[int]) -> None:
    """Take locked traces out of the stored hours, before they are deleted or begin to wait again."""
    if trace_pks:
        update_hours(track_id, removed=counted_hours(Trace.objects.filter(pk__in=trace_pks)))


def update_hours(track_id: int, added: Hours = (), removed: Hours = ()) -> None:
    """Call this in the transaction that changes the traces, after it has locked them."""
    changes = _merge([*added, *((hour, -totals) for hour, totals in removed)])
    for hour in sorted(changes):
        stored, new = TrackHour.objects.select_for_update().get_or_create(track_id=track_id, hour=hour)
        before = Totals() if new else Totals.from_stored(stored.sums, stored.latencies, stored.tallies)
        totals = before + changes[hour]
        stored.sums, stored.latencies, stored.tallies = totals.to_stored()
        if totals.count or totals.unscored:
            stored.save()
        else:
            stored.delete()


def _hours(track: Track, filters: Filters) -> Iterator[tuple[datetime, Totals]]:
    if filters.state != TraceState.SCORED:
        yield from _read_many(filtered_traces(track, filters), apart=())
        return
    filters = replace(filters, state=ANY_QUERY)
    since, until = filters.since, filters.until
    short = since and until and until - since < 2 * HOUR
    if short or replace(filters, since=None, until=None) != Filters(state=ANY_QUERY):
        yield from _read_many(filtered_traces(track, filters))
        return
    # The hours at each end are partly outside the range, so their queries are read one by one.
    stored = track.hours.all()
    if since:
        stored = stored.filter(hour__gte=since)
        if since != hour_of(since):
            # Given two upper bounds, SQLite may scan its index all the way to the later one.
            onwards = filtered_traces(track, replace(filters, until=None))
            yield from _read_hours(onwards.filter(started_at__lte=hour_of(since) + (HOUR - timedelta.resolution)))
    if until:
        stored = stored.filter(hour__lt=hour_of(until))
        yield from _read_hours(filtered_traces(track, replace(filters, since=hour_of(until))))
    for hour, sums, latencies, tallies in stored.values_list("hour", "sums", "latencies", "tallies"):
        yield hour, Totals.from_stored(sums, latencies, tallies)


def _read_many(traces: QuerySet[Trace], apart: Collection[str] = UNSCORED_STATES) -> Iterator[tuple[datetime, Totals]]:
    for batch in in_batches(traces, QUERIES_AT_ONCE):
        yield from _read_hours(batch, apart)


def _read_hours(traces: QuerySet[Trace], apart: Collection[str] = UNSCORED_STATES) -> Iterator[tuple[datetime, Totals]]:
    """Queries in the states `apart` are only tallied, as unscored."""
    queries = traces.values("started_at", "state", *FIELDS).iterator(QUERIES_AT_ONCE)
    while some := list(islice(queries, QUERIES_AT_ONCE)):
        by_hour: defaultdict[datetime, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
        for query in some:
            counted, unscored = by_hour[hour_of(query["started_at"])]
            (unscored if query["state"] in apart else counted).append(query)
        yield from ((hour, Totals.of(*members)) for hour, members in by_hour.items())


def _merge(hours: Hours) -> dict[datetime, Totals]:
    merged: dict[datetime, Totals] = {}
    for start, totals in hours:
        merged[start] = merged[start] + totals if start in merged else totals
    return merged


def hour_of(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
