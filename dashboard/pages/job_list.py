"""A project's jobs."""

from django.http import HttpResponse
from django.shortcuts import render

from dashboard.pages.base import PAGE_SIZE, PageRequest, page
from dashboard.pages.upload import upload_form
from evalsvc.core.data import paging
from oneshot import selectors


@page("GET", "POST")
def jobs(request: PageRequest) -> HttpResponse:
    if isinstance(upload := upload_form(request), HttpResponse):
        return upload
    listed = paging.newest_first(selectors.jobs_of(request.project), "created_at", PAGE_SIZE, request.GET.get("cursor"))
    return render(request, "dashboard/jobs.html", upload | {"page": listed})
