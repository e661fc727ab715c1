"""A track's figures over time: from the stored hours where the filters allow, or else from its queries."""

import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from evalsvc.core.data.db import in_batches
from tracking.hours import HOUR, QUERIES_AT_ONCE, Hours, hour_of, merge_hours, read_hours, start_of
from tracking.models import UNSCORED_STATES, Trace, TraceState, Track
from tracking.selectors import ANY_QUERY, Filters, count_candidates, filtered_traces, matching_ids
from tracking.totals import STORED_FIELDS, Totals

BUCKETS = ("hour", "day")
# A sample puts at most so many queries to its filters, and counts at most so many of those that pass.
MOST_EXAMINED = 10_000
MOST_SAMPLED = 1500


def buckets(track: Track, filters: Filters, bucket: str) -> list[dict[str, Any]]:
    """Oldest first, leaving out those with no query. In some, all may be unscored."""
    return _report(_hours(track, filters), bucket)


def totals(track: Track, filters: Filters) -> Totals:
    return Totals.sum([Totals(), *(each for _, each in _hours(track, filters))])


@dataclass(frozen=True)
class Sampling:
    size: int
    one_in: float


def sampled_buckets(track: Track, filters: Filters, bucket: str) -> tuple[list[dict[str, Any]], Sampling | None]:
    """The buckets of scored queries at a cost that has a bound, and the sample that they count if that is not all."""
    filters = replace(filters, state=ANY_QUERY)
    share = MOST_EXAMINED / max(count_candidates(track, filters), MOST_EXAMINED)
    pks = sorted(matching_ids(track, filters, share=share).order_by())
    if len(pks) > MOST_SAMPLED:
        share *= MOST_SAMPLED / len(pks)
        pks = random.Random(0).sample(pks, MOST_SAMPLED)  # Seeded, so that a reload shows the same.
    found = _report(read_hours(Trace.objects.filter(pk__in=pks, state__in=filters.states), bucket=bucket), bucket)
    return found, Sampling(len(pks), 1 / share) if share < 1 else None


def is_stored(filters: Filters) -> bool:
    """Whether the stored hours can answer for these filters."""
    return replace(filters, since=None, until=None) == Filters()


def _report(hours: Hours, bucket: str) -> list[dict[str, Any]]:
    merged = merge_hours((start_of(bucket, hour), sums) for hour, sums in hours)
    return [{"start": start, **merged[start].report()} for start in sorted(merged)]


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
            yield from read_hours(onwards.filter(started_at__lte=hour_of(since) + (HOUR - timedelta.resolution)))
    if until:
        stored = stored.filter(hour__lt=hour_of(until))
        yield from read_hours(filtered_traces(track, replace(filters, since=hour_of(until))))
    for each in stored.values("hour", *STORED_FIELDS):
        yield each["hour"], Totals.from_stored(each)


def _read_matching(
    track: Track, filters: Filters, apart: Collection[str] = UNSCORED_STATES
) -> Iterator[tuple[datetime, Totals]]:
    traces = Trace.objects.filter(pk__in=matching_ids(track, filters))
    for batch in in_batches(traces, QUERIES_AT_ONCE):
        # A trace may have changed its state since its id was read.
        yield from read_hours(batch.filter(state__in=filters.states), apart)
