"""A track's page: its health, its verdict and its queries."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.exceptions import ValidationError

from dashboard.pages import forms
from dashboard.pages.base import PAGE_SIZE, PageRequest, is_poll, page
from dashboard.pages.queries import chosen_filters
from dashboard.pages.reviews.rates import rates_of_track
from dashboard.pages.track_charts import charts_of
from dashboard.pages.track_list import standing
from dashboard.verdict import lead_of
from dashboard.wording import LISTED_STATES, STATES, missing_inputs
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.topics.describing import name_of_topic
from tracking import selectors, stats
from tracking.alerts.selectors import open_alerts
from tracking.gaps import gaps_in
from tracking.groups import group_keys
from tracking.health import health_of
from tracking.inputs import missing_from_track
from tracking.models import TraceState, Track
from tracking.pace import pace_of
from tracking.planning import skipped_on
from tracking.queries.export import preview
from tracking.selectors import Filters
from tracking.topics import TrackSource

STATES_PART = "dashboard/parts/states.html"


@page("GET")
def track(request: PageRequest, track_uid: str) -> HttpResponse:
    track = selectors.track_of(request.project, track_uid)
    health = health_of(track)
    started = health.traces[TraceState.SCORED] > 0
    context: dict[str, Any] = standing(track, health) | {"states": STATES, "started": started, "pace": pace_of(track)}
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
    context |= _queries(track, filters, request.GET.get("cursor"))
    if (verdict := context.get("verdict")) and not context["filtered"]:
        context["outside_range"] = max(health.traces[TraceState.SCORED] - verdict.scored, 0)
    return render(request, "dashboard/track.html", context)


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
        "shown": filters.metric or lead_of(track, {name for trace in listed.items for name in trace.scores}),
        # Charts that have to read single queries follow in a request of their own, so that the rows need not wait.
        "charts_follow": filters.state == TraceState.SCORED and not stats.is_stored(filters),
        **(charts_of(track, filters, exact=True) if stats.is_stored(filters) else {}),
    }
