from django.http import HttpResponse
from django.shortcuts import render

from dashboard.pages.base import PAGE_SIZE, PageRequest, page
from dashboard.pages.track_list import overviews
from oneshot.selectors import jobs_of
from tracking.alerts.models import AlertRule
from tracking.alerts.selectors import open_alerts
from tracking.selectors import tracks_of

RECENT_JOBS = 5


@page("GET")
def home(request: PageRequest) -> HttpResponse:
    context = {
        "jobs": jobs_of(request.project).order_by("-created_at")[:RECENT_JOBS],
        "tracks": overviews(list(tracks_of(request.project).order_by("-created_at")[:PAGE_SIZE])),
        "alerts": open_alerts(tracks_of(request.project)),
        # With no rule, that no alert is open would reassure without cause.
        "has_rules": AlertRule.objects.filter(track__in=tracks_of(request.project)).exists(),
    }
    return render(request, "dashboard/home.html", context)
