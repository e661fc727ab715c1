"""A project's tracks, and how each has fared in the last day."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from dashboard.pages import forms
from dashboard.pages.base import PAGE_SIZE, PageRequest, page
from dashboard.verdict import verdict_on_track
from evalsvc.core.data import paging
from tracking import selectors, services, spending
from tracking.health import Health, health_by_track
from tracking.models import Track


def overviews(tracks: list[Track]) -> list[dict[str, Any]]:
    health = health_by_track(tracks)
    recent = selectors.totals_by_track(tracks, since=timezone.now() - timedelta(days=1))
    return [standing(track, health[track.pk]) | _last_day(track, recent[track.pk].report()) for track in tracks]


def standing(track: Track, health: Health) -> dict[str, Any]:
    spent = health.usage_today
    over_budget = spending.tokens_left(track, spent) <= 0
    return {"track": track, "health": health, "tokens_today": spent.judge_tokens, "over_budget": over_budget}


def _last_day(track: Track, report: dict[str, Any]) -> dict[str, Any]:
    verdict = verdict_on_track(track, [report])
    return {"verdict": verdict, "scores": report["metrics"].get(verdict.metric)}


@page("GET", "POST")
def tracks(request: PageRequest) -> HttpResponse:
    form = forms.TrackName(request.POST or None)
    if form.is_valid():
        return redirect("track", services.create_track(request.project, **form.cleaned_data).uid)
    listed = paging.newest_first(
        selectors.tracks_of(request.project), "created_at", PAGE_SIZE, request.GET.get("cursor")
    )
    return render(request, "dashboard/tracks.html", {"form": form, "page": listed, "tracks": overviews(listed.items)})
