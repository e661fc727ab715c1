"""A project's jobs, and the params that tell them apart."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from dashboard.pages.base import PAGE_SIZE, PageRequest, page
from dashboard.pages.upload import upload_form
from evalsvc.core.api.filters import PARAM, meta_filters
from evalsvc.core.data import paging
from evalsvc.scoring.comparison import MAX_RUNS
from oneshot import selectors


@page("GET", "POST")
def jobs(request: PageRequest) -> HttpResponse:
    if isinstance(upload := upload_form(request), HttpResponse):
        return upload
    params = meta_filters(request.GET, PARAM)
    matching = selectors.jobs_of(request.project, params)
    listed = paging.newest_first(matching, "created_at", PAGE_SIZE, request.GET.get("cursor"))
    completed = [job.uid for job in listed.items if job.is_completed]
    context = {
        "page": listed,
        "param_filters": [(name, value, _without(params, name)) for name, value in params.items()],
        "rankable": completed if len(completed) > 1 else [],
        "max_runs": MAX_RUNS,
    }
    return render(request, "dashboard/jobs.html", upload | context)


def _without(params: dict[str, str], dropped: str) -> str:
    return reverse("jobs", query={PARAM + name: value for name, value in params.items() if name != dropped})
