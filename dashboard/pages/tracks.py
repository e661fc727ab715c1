"""Tracks and their queries."""

import math
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db.models import Max, Min, Q, QuerySet
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.exceptions import ValidationError

from dashboard import charts
from dashboard.explanation import explain
from dashboard.pages import forms
from dashboard.pages.base import PAGE_SIZE, PageRequest, confirm, is_confirmed, is_poll, page, with_filters
from dashboard.pages.reviews.item import reviews_of_query
from dashboard.pages.reviews.rates import rates_of_track
from dashboard.wording import LISTED_STATES, STATES, counted, missing_inputs
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.api.requests import validated
from evalsvc.core.data import paging
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.models import Role
from evalsvc.core.topics.describing import name_of_topic
from evalsvc.scoring.columns import META
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics import STANDARD, in_order, lead_metric
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking import deletion, selectors, services, spending, stats
from tracking.alerts.selectors import open_alerts
from tracking.groups import group_keys
from tracking.health import Health, health_by_track, health_of
from tracking.inputs import gaps_in, missing_from_track
from tracking.models import QueryStatus, TraceState, Track, TrackHour
from tracking.pace import pace_of
from tracking.planning import skipped_on
from tracking.queries.export import NOTE_HEADER, export_queries, preview
from tracking.queries.serializers import PositionQuery, read_filters
from tracking.selectors import Filters
from tracking.topics import TrackSource

STATES_PART = "dashboard/parts/states.html"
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
    faults = {name: count for name, count in totals["diagnoses"].items() if name != Diagnosis.OK and count}
    small_talk = totals.get("small_talk", 0)
    return {
        "count": totals["count"],
        "unscored": totals["unscored"]["count"],
        "errors": charts.whole_count(totals, "errors"),
        "small_talk": small_talk,
        "asked": totals["count"] - small_talk,
        "not_ok": sum(faults.values()),
        "commonest_fault": max(faults, key=faults.__getitem__, default=None),
        "metric": metric,
        "scores": totals["metrics"].get(metric),
        "left_out": max(charts.left_out(totals, metric) - small_talk, 0),
    }


def _lead_metric(track: Track, scored: Collection[str]) -> str:
    """One that has scores: an app that sends no contexts never gets a faithfulness."""
    return lead_metric(in_order(set(scored) - {USER_FEEDBACK}) or track.metrics or STANDARD, None)


@page("GET", "POST")
def tracks(request: PageRequest) -> HttpResponse:
    form = forms.TrackName(request.POST or None)
    if form.is_valid():
        return redirect("track", services.create_track(request.project, **form.cleaned_data).uid)
    listed = paging.newest_first(
        selectors.tracks_of(request.project), "created_at", PAGE_SIZE, request.GET.get("cursor")
    )
    return render(request, "dashboard/tracks.html", {"form": form, "page": listed, "tracks": overviews(listed.items)})


@page("GET")
def track(request: PageRequest, track_uid: str) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    health = health_of(track)
    started = health.traces[TraceState.SCORED] > 0
    context = _standing(track, health) | {"states": STATES, "started": started, "pace": pace_of(track)}
    if is_poll(request):
        first_score_came = started and "started" not in request.GET
        return HttpResponseClientRefresh() if first_score_came else render(request, STATES_PART, context)
    context["alerts"] = open_alerts([track])
    context["missing"] = missing_inputs(missing_from_track(track))
    context["skipped"] = skipped_on(track)
    context["group_keys"] = group_keys(track)
    context["gaps"] = gaps_in(track)
    try:
        filters = chosen_filters(request)
        check_known("metric", [filters.metric], track.catalogue)
    except ValidationError as error:
        context |= {"form": forms.QueryFilters(track, initial=request.GET.dict()), "refusal": as_api_error(error)}
        return render(request, "dashboard/track.html", context, status=422)
    context["reviews"] = rates_of_track(track, filters) if started else None
    return render(request, "dashboard/track.html", context | _queries(track, filters, request.GET.get("cursor")))


def chosen_filters(request: PageRequest) -> Filters:
    """A form sends its empty fields too. An empty value of metadata is a value."""
    given = QueryDict(mutable=True)
    given.update({name: value for name, value in request.GET.dict().items() if value.strip() or name.startswith(META)})
    return read_filters(given)


def _queries(track: Track, filters: Filters, cursor: str | None) -> dict[str, Any]:
    listed = selectors.page_of_queries(track, filters, PAGE_SIZE, cursor)
    return {
        "filters": filters,
        "filtered": filters != Filters(),
        "form": forms.QueryFilters(track, initial=vars(filters)),
        # In a template, `meta.items` would find a key named "items" before the method.
        "meta_filters": list(filters.meta.items()),
        "topic": filters.topic,
        "topic_name": name_of_topic(TrackSource(track), filters.topic) if filters.topic else None,
        "page": listed,
        "state_name": LISTED_STATES[filters.state],
        "export": preview(track, filters) if listed.items else None,
        "shown": filters.metric or _lead_metric(track, {name for trace in listed.items for name in trace.scores}),
        # Charts that have to read single queries follow in a request of their own, so that the rows need not wait.
        "charts_follow": filters.state == TraceState.SCORED and not stats.is_stored(filters),
        **(_charts(track, filters, exact=True) if stats.is_stored(filters) else {}),
    }


@page("GET")
def filtered_charts(request: PageRequest, track_uid: str, exact: bool = False) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    if not is_poll(request):
        return redirect(with_filters(request, "track", track.uid))
    filters = replace(chosen_filters(request), state=TraceState.SCORED)
    context = {"track": track, "filters": filters, "filtered": True}
    return render(request, "dashboard/parts/charts.html", context | _charts(track, filters, exact))


def _charts(track: Track, filters: Filters, exact: bool) -> dict[str, Any]:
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
    return {"trends": charts.trends(buckets, bucket, since, until, track) if buckets else None, "sample": sample}


def _hours_within(track: Track, filters: Filters) -> QuerySet[TrackHour]:
    hours = track.hours.all()
    if filters.since:
        hours = hours.filter(hour__gte=stats.hour_of(filters.since))
    return hours.filter(hour__lt=filters.until) if filters.until else hours


@page("GET")
def query(request: PageRequest, track_uid: str, trace_id: str) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    trace = selectors.query_of(track, trace_id, **validated(PositionQuery, request.GET))
    context = {
        "track": track,
        "beside": selectors.queries_beside(trace),
        "states": STATES,
        "failed": trace.status == QueryStatus.ERROR,
        "missing": missing_inputs(trace.missing_inputs),
        "reviews": reviews_of_query(request, track, trace),
    }
    return render(request, "dashboard/query.html", context | explain(trace, track.catalogue))


@page("GET")
def export(request: PageRequest, track_uid: str) -> HttpResponseBase:
    file = export_queries(
        selectors.track_of(request.project, track_uid), chosen_filters(request), request.GET.get("cursor")
    )
    if int(file["Content-Length"]):
        return file
    file.file_to_stream.close()  # type: ignore[union-attr]
    raise ValidationError(f"There is nothing to export. {file[NOTE_HEADER]}")


@page("GET", "POST")
def settings(request: PageRequest, track_uid: str) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    form = forms.TrackSettings(request.POST or None, track)
    if form.is_valid():
        days = form.cleaned_data["retention_days"]
        if _shortens_retention(track, days) and not is_confirmed(request):
            return _confirm_retention(request, track, days)
        services.update_track(track, **form.cleaned_data)
        messages.success(request, "The settings were saved.")
        return redirect(with_filters(request, "track", track.uid))
    context = {"track": track, "form": form, "missing": missing_inputs(missing_from_track(track))}
    return render(request, "dashboard/track_settings.html", context)


def _shortens_retention(track: Track, days: int | None) -> bool:
    """An empty track has nothing to lose."""
    return days is not None and days < (track.retention_days or math.inf) and track.traces.exists()


def _confirm_retention(request: PageRequest, track: Track, days: int) -> HttpResponse:
    expiring, period = deletion.count_expiring(track, days), counted(days, "day")
    return confirm(
        request,
        question=f"Keep traces for only {period}?",
        consequences=[
            f"{counted(expiring, 'trace')} of “{track.name}” will be deleted now, with any scores.",
            f"Every other one will go when it is {period} old. This cannot be undone.",
        ],
        action="Shorten and save",
        back=with_filters(request, "track-settings", track.uid),
    )


@page("POST")
def switch(request: PageRequest, track_uid: str) -> HttpResponse:
    services.update_track(selectors.track_of(request.project, track_uid), active=request.POST.get("active") == "true")
    return redirect(with_filters(request, "track", track_uid))


@page("POST")
def use_prompt(request: PageRequest, track_uid: str) -> HttpResponse:
    services.update_track(selectors.track_of(request.project, track_uid), contexts_from_prompt=True)
    messages.success(
        request, "New queries with no documents will be checked against their prompt. Settings undoes this."
    )
    return redirect(with_filters(request, "track", track_uid))


@page("GET", "POST", to_see=Role.MEMBER)
def delete(request: PageRequest, track_uid: str) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    if request.method != "POST":
        traces = health_of(track).traces
        return confirm(
            request,
            question="Delete this track?",
            consequences=[
                f"“{track.name}” will be removed with its {counted(sum(traces.values()), 'trace')} "
                f"({traces[TraceState.SCORED]:,} scored) and {counted(track.alert_rules.count(), 'alert rule')}.",
                "Traces that the app still sends to it will be refused. This cannot be undone.",
            ],
            action="Delete the track",
            back=with_filters(request, "track", track.uid),
        )
    deletion.delete_track(track)
    messages.success(request, "The track was deleted.")
    return redirect("tracks")
