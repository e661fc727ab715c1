"""The verdict and the charts at the top of a track's page."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db.models import Max, Min, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from dashboard.charts.trends import trends
from dashboard.pages.base import PageRequest, is_poll, page, with_filters
from dashboard.pages.queries import chosen_filters
from dashboard.verdict import verdict_on_track
from tracking import selectors, stats
from tracking.hours import hour_of
from tracking.models import TraceState, Track, TrackHour
from tracking.selectors import Filters

CHARTED = timedelta(days=30)
CHARTED_BY_HOUR = timedelta(days=3)
CLOCK_SKEW = timedelta(days=1)


@page("GET")
def filtered_charts(request: PageRequest, track_uid: str, exact: bool = False) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    if not is_poll(request):
        return redirect(with_filters(request, "track", track.uid))
    filters = replace(chosen_filters(request), state=TraceState.SCORED)
    context = {"track": track, "filters": filters, "filtered": True}
    return render(request, "dashboard/parts/charts.html", context | charts_of(track, filters, exact))


def charts_of(track: Track, filters: Filters, exact: bool) -> dict[str, Any]:
    """Unless told when to start, they cover the 30 days up to the newest query."""
    hours = _hours_within(track, filters)
    # An app whose clock is far ahead must not pull the charts away from the queries of today.
    found = hours.aggregate(past=Max("hour", filter=Q(hour__lte=timezone.now())), first=Min("hour"))
    if (newest := found["past"] or found["first"]) is None:
        return {}
    since, until = filters.since or newest - CHARTED, filters.until or newest + CLOCK_SKEW
    filters = replace(filters, since=since, until=until)
    ends = _hours_within(track, filters).aggregate(first=Min("hour", default=newest), last=Max("hour", default=newest))
    bucket = "hour" if ends["last"] - ends["first"] <= CHARTED_BY_HOUR else "day"
    buckets, sample = (
        (stats.buckets(track, filters, bucket), None) if exact else stats.sampled_buckets(track, filters, bucket)
    )
    if not buckets:
        return {"sample": sample}
    return {
        "sample": sample,
        "trends": trends(buckets, bucket, since, until, track),
        "verdict": verdict_on_track(track, buckets),
        # A month's share can hide a fall that began today.
        "latest": verdict_on_track(track, buckets[-1:]) if len(buckets) > 1 else None,
    }


def _hours_within(track: Track, filters: Filters) -> QuerySet[TrackHour]:
    hours = track.hours.all()
    if filters.since:
        hours = hours.filter(hour__gte=hour_of(filters.since))
    return hours.filter(hour__lt=filters.until) if filters.until else hours
