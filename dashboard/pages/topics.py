"""The topics of a job or a track."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from dashboard.pages import forms
from dashboard.pages.base import PageRequest, filled_in, is_poll, page
from dashboard.pages.queries import chosen_filters
from evalsvc.core.topics.describing import NOT_SHOWN_BAD
from evalsvc.core.topics.report import count_bad, is_worse, report_topics
from evalsvc.core.topics.source import Source
from evalsvc.scoring.diagnosis import Diagnosis
from oneshot.selectors import job_of
from oneshot.topics import JobSource
from tracking.models import TraceState
from tracking.selectors import track_of
from tracking.topics import TrackSource

# As in "64% retrieval misses".
SHARES: dict[str, str] = {
    Diagnosis.RETRIEVAL_MISS: "retrieval misses",
    Diagnosis.HALLUCINATION: "hallucinations",
    Diagnosis.OFF_TOPIC: "off topic",
    Diagnosis.WRONG_ANSWER: "wrong answers",
    Diagnosis.REFUSAL: "refusals",
    Diagnosis.UNKNOWN: "unknown",
    Diagnosis.OK: "OK",
}
NOT_KEPT = ("cursor", "project", "state", "topic")
TIME_RANGE = ("since", "until")


@page("GET")
def of_job(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = job_of(request.project, eval_uid)
    context = {"job": job, "name": job.name, "noun": "row,rows", "export": reverse("job-csv", args=[job.uid])}
    return _render(request, JobSource(job), context, reverse("job", args=[job.uid]), filters={})


@page("GET")
def of_track(request: PageRequest, track_uid: str) -> HttpResponse:
    track = track_of(request.project, track_uid)
    chosen = replace(chosen_filters(request), state=TraceState.SCORED, topic=None)
    filters = {name: value for name, value in filled_in(request).items() if name not in NOT_KEPT}
    context = {
        "track": track,
        "name": track.name,
        "noun": "query,queries",
        "export": reverse("track-export", args=[track.uid]),
        "form": forms.QueryFilters(track, initial=vars(chosen)),
        "filters": [(name, value) for name, value in filters.items() if name not in TIME_RANGE],
    }
    return _render(request, TrackSource(track, chosen), context, reverse("track", args=[track.uid]), filters)


def _render(
    request: PageRequest, source: Source, context: dict[str, Any], path: str, filters: dict[str, str]
) -> HttpResponse:
    report = report_topics(source)
    if is_poll(request):
        is_ready = report["status"] == "ready"
        return HttpResponseClientRefresh() if is_ready else render(request, "dashboard/parts/topics_wait.html", report)
    catalogue = source.metrics()
    topics = [
        topic
        | {
            "query": urlencode(filters | {"topic": topic["topic_id"]}),
            "usual": _usual(topic["diagnoses"], topic["count"]),
            "is_worse": is_worse(topic),
        }
        for topic in report["topics"]
    ]
    shown = {
        "path": path,
        "back": f"{path}?{urlencode(filters)}".removesuffix("?"),
        "topics": topics,
        "worse": [topic for topic in topics if topic["is_worse"]],
        "rising": [topic for topic in topics if topic["trend"]],
        "metrics": [catalogue[name] for name in report["overall"]["metrics"]],
        "all_bad": count_bad(report["overall"]["diagnoses"]),
        "other_bad": count_bad(report["other"]["diagnoses"]),
    }
    return render(request, "dashboard/topics.html", context | report | shown)


def _usual(diagnoses: Mapping[str, int], count: int) -> list[tuple[float, str]]:
    """The commonest problem, and the unknown if they are more. OK is named only where all are."""
    faults = [name for name in diagnoses if name not in NOT_SHOWN_BAD]
    named = [max(faults, key=diagnoses.__getitem__)] if faults else []
    if diagnoses.get(Diagnosis.UNKNOWN, 0) > sum(diagnoses[name] for name in named):
        named.append(Diagnosis.UNKNOWN)
    return [(diagnoses[name] / count, SHARES[name]) for name in named or diagnoses]
