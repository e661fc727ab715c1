"""A job or a track, broken down by a key of its metadata."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from dashboard.pages.base import PageRequest, filled_in, page
from dashboard.pages.queries import chosen_filters
from evalsvc.core.api.requests import validated
from evalsvc.core.groups.serializers import GroupQuery
from evalsvc.scoring.columns import META
from oneshot import groups as job_groups
from oneshot.models import Job
from oneshot.selectors import job_of
from tracking import groups as track_groups
from tracking.models import Track
from tracking.selectors import track_of


@page("GET")
def of_job(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = job_of(request.project, eval_uid)
    breakdown = job_groups.groups_of(job, **validated(GroupQuery, request.GET))
    context = {"job": job, "group_keys": job_groups.group_keys(job), "noun": "row,rows"}
    table = _table(job, breakdown, reverse("job", args=[job.uid]), filters={})
    return render(request, "dashboard/groups.html", context | table)


@page("GET")
def of_track(request: PageRequest, track_uid: str) -> HttpResponse:
    track = track_of(request.project, track_uid)
    breakdown = track_groups.groups_of(track, chosen_filters(request), **validated(GroupQuery, request.GET))
    context: dict[str, Any] = {"track": track, "group_keys": track_groups.group_keys(track), "noun": "query,queries"}
    own = (track.own_metrics.get(name) for name in track.metrics or ())
    context["redefined"] = [metric for metric in own if metric and metric.redefined_at]
    filters = {name: value for name, value in filled_in(request).items() if name not in ("by", "cursor", "project")}
    table = _table(track, breakdown, reverse("track", args=[track.uid]), filters)
    return render(request, "dashboard/groups.html", context | table)


def _table(source: Job | Track, breakdown: dict[str, Any], path: str, filters: dict[str, str]) -> dict[str, Any]:
    def link(further: dict[str, str]) -> str:
        return f"{path}?{urlencode(filters | further)}".removesuffix("?")

    def with_link(group: dict[str, Any]) -> dict[str, Any]:
        """No filter finds the rows that lack a key."""
        if group["value"] is None:
            return group
        worst = {"worst": group["worse_on"][0]} if group["worse_on"] and isinstance(source, Job) else {}
        return group | {"link": link({META + breakdown["by"]: group["value"], **worst})}

    groups, catalogue = breakdown["groups"], source.catalogue
    return breakdown | {
        "name": source.name,
        "back": link({}),
        "filters": list(filters.items()),
        "metrics": [catalogue[name] for name in breakdown["overall"]["metrics"]],
        "groups": list(map(with_link, groups)),
        "has_key": breakdown["left_out"]["groups"] or any(group["value"] is not None for group in groups),
        "worse": sum(bool(group["worse_on"] or group["more_problems"]) for group in groups),
    }
