"""A track's figures over time. Each hour's totals are stored, so a long view need not read every query."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from evalsvc.core.data.db import in_batches
from evalsvc.core.data.small_talk import HARMLESS_SMALL_TALK
from tracking.models import QUERY_STATES, UNSCORED_STATES, Trace, TraceState, Track, TrackHour
from tracking.selectors import ANY_QUERY, Filters, count_candidates, filtered_traces, matching_ids
from tracking.totals import FIELDS, STORED_FIELDS, Totals

HOUR = timedelta(hours=1)
BUCKETS = ("hour", "day")
QUERIES_AT_ONCE = 5000
# Totals are quicker to add many at a time, such as a day's hours.
PARTS_AT_ONCE = 24
# A sample puts at most so many queries to its filters, and counts at most so many of those that pass.
MOST_EXAMINED = 10_000
MOST_SAMPLED = 1500

Hours = Iterable[tuple[datetime, Totals]]


def buckets(track: Track, filters: Filters, bucket: str) -> list[dict[str, Any]]:
    """Oldest first, leaving out those with no query. In some, all may be unscored."""
    return _report(_hours(track, filters), bucket)


def totals(track: Track, filters: Filters) -> Totals:
    return Totals.sum([Totals(), *(each for _, each in _hours(track, filters))])


@dataclass(frozen=True)
class Sample:
    size: int
    one_in: float


def sampled_buckets(track: Track, filters: Filters, bucket: str) -> tuple[list[dict[str, Any]], Sample | None]:
    """The buckets of scored queries at a cost that has a bound, and the sample that they count if that is not all."""
    filters = replace(filters, state=ANY_QUERY)
    share = MOST_EXAMINED / max(count_candidates(track, filters), MOST_EXAMINED)
    pks = sorted(matching_ids(track, filters, share=share).order_by())
    if len(pks) > MOST_SAMPLED:
        share *= MOST_SAMPLED / len(pks)
        pks = random.Random(0).sample(pks, MOST_SAMPLED)  # Seeded, so that a reload shows the same.
    found = _report(_read_hours(Trace.objects.filter(pk__in=pks, state__in=filters.states), bucket=bucket), bucket)
    return found, Sample(len(pks), 1 / share) if share < 1 else None


def is_stored(filters: Filters) -> bool:
    """Whether the stored hours can answer for these filters."""
    return replace(filters, since=None, until=None) == Filters()


def _report(hours: Hours, bucket: str) -> list[dict[str, Any]]:
    merged = _merge((_start_of(bucket, hour), sums) for hour, sums in hours)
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
        before = Totals() if new else Totals.from_stored(vars(stored))
        totals = before + changes[hour]
        if totals.count or totals.unscored:
            TrackHour.objects.filter(pk=stored.pk).update(**totals.to_stored())
        else:
            stored.delete()


def _hours(track: Track, filters: Filters) -> Iterator[tuple[datetime, Totals]]:
    if filters.state != TraceState.SCORED:
        yield from _read_matching(track, filters, apart=())
        return
    since, until = filters.since, filters.until
    short = since and until and until - since < 2 * HOUR
    one_by_one = short or not is_stored(filters)
    filters = replace(filters, state=ANY_QUERY)
    if one_by_one:
        yield from _read_matching(track, filters)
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
    for each in stored.values("hour", *STORED_FIELDS):
        yield each["hour"], Totals.from_stored(each)


def _read_matching(
    track: Track, filters: Filters, apart: Collection[str] = UNSCORED_STATES
) -> Iterator[tuple[datetime, Totals]]:
    traces = Trace.objects.filter(pk__in=matching_ids(track, filters))
    for batch in in_batches(traces, QUERIES_AT_ONCE):
        # A trace may have changed its state since its id was read.
        yield from _read_hours(batch.filter(state__in=filters.states), apart)


def _read_hours(
    traces: QuerySet[Trace], apart: Collection[str] = UNSCORED_STATES, bucket: str = "hour"
) -> Iterator[tuple[datetime, Totals]]:
    """Queries in the states `apart` are only tallied, as unscored. Thinly spread ones are far quicker to sum by day."""
    queries = traces.values("started_at", "state", *FIELDS, small_talk=HARMLESS_SMALL_TALK).iterator(QUERIES_AT_ONCE)
    while some := list(islice(queries, QUERIES_AT_ONCE)):
        by_hour: defaultdict[datetime, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
        for query in some:
            counted, unscored = by_hour[_start_of(bucket, hour_of(query["started_at"]))]
            (unscored if query["state"] in apart else counted).append(query)
        yield from ((hour, Totals.of(*members)) for hour, members in by_hour.items())


def _merge(hours: Hours) -> dict[datetime, Totals]:
    parts: defaultdict[datetime, list[Totals]] = defaultdict(list)
    for start, totals in hours:
        parts[start].append(totals)
        if len(parts[start]) > PARTS_AT_ONCE:
            parts[start] = [Totals.sum(parts[start])]
    return {start: Totals.sum(each) for start, each in parts.items()}


def _start_of(bucket: str, hour: datetime) -> datetime:
    return hour.replace(hour=0) if bucket == "day" else hour


def hour_of(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
