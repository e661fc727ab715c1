"""Tracks and their queries."""

from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db.models import Max, Min, Q, QuerySet
from django.forms import model_to_dict
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.exceptions import ValidationError

from dashboard import charts
from dashboard.explanation import explain
from dashboard.export import export_queries
from dashboard.pages import forms
from dashboard.pages.base import PAGE_SIZE, PageRequest, confirm, is_poll, page
from dashboard.serializers import read_filters
from dashboard.wording import STATES
from evalsvc.core import paging
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.scoring.metrics import METRICS, lead_metric
from tracking import deletion, selectors, services, spending, stats
from tracking.alerts.selectors import open_alerts
from tracking.health import Health, health_by_track, health_of
from tracking.models import TraceState, Track, TrackHour
from tracking.selectors import Filters

CHARTED = timedelta(days=30)
CHARTED_BY_HOUR = timedelta(days=3)
CLOCK_SKEW = timedelta(days=1)


def overviews(tracks: list[Track]) -> list[dict[str, Any]]:
    health = health_by_track(tracks)
    recent = selectors.totals_by_track(tracks, since=timezone.now() - timedelta(days=1))
    return [_standing(track, health[track.pk]) | _last_day(track, recent[track.pk].report()) for track in tracks]


def _standing(track: Track, health: Health) -> dict[str, Any]:
    spent = health.usage_today
    over_budget = spending.tokens_left(track, spent) <= 0
    return {"track": track, "health": health, "tokens_today": spent.judge_tokens, "over_budget": over_budget}


def _last_day(track: Track, totals: dict[str, Any]) -> dict[str, Any]:
    metric = _lead_metric(track, totals["metrics"])
    return {"count": totals["count"], "metric": metric, "scores": totals["metrics"].get(metric)}


def _lead_metric(track: Track, scored: Collection[str]) -> str:
    """One that has scores: an app that sends no contexts never gets a faithfulness."""
    return lead_metric([name for name in METRICS if name in scored] or track.metrics or list(METRICS), None)


@page("GET", "POST")
def tracks(request: PageRequest) -> HttpResponse:
    form = forms.TrackName(request.POST or None)
    if form.is_valid():
        return redirect("track", services.create_track(request.user, **form.cleaned_data).uid)
    listed = paging.newest_first(selectors.tracks_of(request.user), "created_at", PAGE_SIZE, request.GET.get("cursor"))
    return render(request, "dashboard/tracks.html", {"form": form, "page": listed, "tracks": overviews(listed.items)})


@page("GET")
def track(request: PageRequest, track_uid: str) -> HttpResponse:
    track = selectors.track_of(request.user, track_uid)
    health = health_of(track)
    started = health.traces[TraceState.SCORED] > 0
    context = _standing(track, health) | {"states": STATES, "started": started}
    if is_poll(request):
        return HttpResponseClientRefresh() if started else render(request, "dashboard/parts/states.html", context)
    context["alerts"] = open_alerts([track])
    try:
        filters = _filters(request)
    except ValidationError as error:
        context |= {"form": forms.QueryFilters(initial=request.GET.dict()), "refusal": as_api_error(error)}
        return render(request, "dashboard/track.html", context, status=422)
    return render(request, "dashboard/track.html", context | _queries(track, filters, request.GET.get("cursor")))


def _filters(request: PageRequest) -> Filters:
    """A form sends its empty fields too."""
    given = QueryDict(mutable=True)
    given.update({name: value for name, value in request.GET.dict().items() if value.strip()})
    return read_filters(given)


def _queries(track: Track, filters: Filters, cursor: str | None) -> dict[str, Any]:
    listed = selectors.page_of_queries(track, filters, PAGE_SIZE, cursor)
    return {
        "filters": filters,
        "filtered": filters != Filters(),
        "form": forms.QueryFilters(initial=vars(filters)),
        # In a template, `meta.items` would find a key named "items" before the method.
        "meta_filters": list(filters.meta.items()),
        "page": listed,
        "shown": filters.metric or _lead_metric(track, {name for trace in listed.items for name in trace.scores}),
        "trends": _trends(track, filters) if filters.state == TraceState.SCORED else None,
    }


def _trends(track: Track, filters: Filters) -> dict[str, Any] | None:
    """Unless told when to start, they cover the 30 days up to the newest query."""
    hours = _hours_within(track, filters)
    # An app whose clock is far ahead must not pull the charts away from the queries of today.
    found = hours.aggregate(past=Max("hour", filter=Q(hour__lte=timezone.now())), first=Min("hour"))
    if (newest := found["past"] or found["first"]) is None:
        return None
    filters = replace(filters, since=filters.since or newest - CHARTED, until=filters.until or newest + CLOCK_SKEW)
    ends = _hours_within(track, filters).aggregate(first=Min("hour", default=newest), last=Max("hour", default=newest))
    bucket = "hour" if ends["last"] - ends["first"] <= CHARTED_BY_HOUR else "day"
    buckets = stats.buckets(track, filters, bucket)
    return charts.trends(buckets, bucket) if buckets else None


def _hours_within(track: Track, filters: Filters) -> QuerySet[TrackHour]:
    hours = track.hours.all()
    if filters.since:
        hours = hours.filter(hour__gte=stats.hour_of(filters.since))
    return hours.filter(hour__lt=filters.until) if filters.until else hours


@page("GET")
def query(request: PageRequest, track_uid: str, trace_id: str) -> HttpResponse:
    track = selectors.track_of(request.user, track_uid)
    return render(request, "dashboard/query.html", {"track": track, **explain(selectors.query_of(track, trace_id))})


@page("GET")
def export(request: PageRequest, track_uid: str) -> HttpResponseBase:
    return export_queries(selectors.track_of(request.user, track_uid), _filters(request), request.GET.get("cursor"))


@page("GET", "POST")
def settings(request: PageRequest, track_uid: str) -> HttpResponse:
    track = selectors.track_of(request.user, track_uid)
    form = forms.TrackSettings(request.POST or None, initial=model_to_dict(track))
    if form.is_valid():
        services.update_track(track, **form.cleaned_data)
        messages.success(request, "The settings were saved.")
        return redirect("track", track.uid)
    return render(request, "dashboard/track_settings.html", {"track": track, "form": form})


@page("POST")
def switch(request: PageRequest, track_uid: str) -> HttpResponse:
    services.update_track(selectors.track_of(request.user, track_uid), active=request.POST.get("active") == "true")
    return redirect("track", track_uid)


@page("GET", "POST")
def delete(request: PageRequest, track_uid: str) -> HttpResponse:
    track = selectors.track_of(request.user, track_uid)
    if request.method != "POST":
        return confirm(
            request,
            question="Delete this track?",
            consequences=[
                f"“{track.name}” will be removed with its traces, scores and alert rules.",
                "This cannot be undone.",
            ],
            action="Delete the track",
            back=reverse("track", args=[track.uid]),
        )
    deletion.delete_track(track)
    messages.success(request, "The track was deleted.")
    return redirect("tracks")
