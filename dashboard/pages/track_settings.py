"""Changing and deleting a track."""

import math

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from dashboard.pages import forms
from dashboard.pages.base import PageRequest, confirm, is_confirmed, page, with_filters
from dashboard.wording import counted, missing_inputs
from evalsvc.core.models import Role
from tracking import deletion, selectors, services
from tracking.health import health_of
from tracking.inputs import missing_from_track
from tracking.models import TraceState, Track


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
