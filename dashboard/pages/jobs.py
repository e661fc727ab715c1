"""A job and its rows."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from dashboard.charts.shapes import histogram
from dashboard.explanation import explain
from dashboard.pages import forms
from dashboard.pages.base import PAGE_SIZE, PageRequest, is_poll, page
from dashboard.pages.reviews.item import reviews_of_row
from dashboard.pages.reviews.rates import rates_of_job
from dashboard.spreadsheet import job_as_csv
from dashboard.verdict import verdict_on_job
from evalsvc.core.api.filters import TopicId, meta_filters
from evalsvc.core.data import paging
from evalsvc.core.files import disk, storage
from evalsvc.core.judges import judges_on_offer
from evalsvc.core.topics.describing import name_of_topic
from evalsvc.core.work.presence import live_workers, recent_workers, why_no_worker
from oneshot import selectors
from oneshot.groups import group_keys
from oneshot.models import UNFINISHED, Job
from oneshot.topics import JobSource


@page("GET")
def job(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = selectors.job_of(request.project, eval_uid)
    running = job.status in UNFINISHED
    context = {"job": job, "running": running, "waiting_reason": hold_up(job) if running else ""}
    if is_poll(request):
        return render(request, "dashboard/parts/progress.html", context) if running else HttpResponseClientRefresh()
    context["group_keys"] = group_keys(job)
    context["other_judges"] = [] if running else _other_judges(job)
    context["reviews"] = rates_of_job(job) if job.rows_done and not running else None
    return render(request, "dashboard/job.html", context | _summary(job) | _rows(request, job))


def _other_judges(job: Job) -> list[tuple[str, str]]:
    offered = judges_on_offer()
    return [(name, text) for name, text in forms.judge_choices() if offered[name].identity != job.judge_id]


def hold_up(job: Job) -> str:
    """A job that `evalsvc eval` runs without a server has a worker of its own."""
    workers = live_workers() | recent_workers().filter(private=True)
    ours = [worker for worker in workers if not worker.private or job.worker_group in worker.groups]
    return disk.problem() or why_no_worker(job.judge_name, ours) or job.waiting_reason


def _summary(job: Job) -> dict[str, Any]:
    if not (job.summary and job.analysis):
        return {}
    analyses = job.analysis["metrics"]
    metrics = [
        {
            "name": name,
            "about": job.catalogue[name],
            **job.summary[name],
            **analyses[name],
            "bars": histogram(analyses[name]["histogram"]),
        }
        for name in sorted(job.metrics, key=lambda name: name != job.lead_metric)
    ]
    return {"metrics": metrics, "verdict": verdict_on_job(job)}


def _rows(request: PageRequest, job: Job) -> dict[str, Any]:
    filters = forms.RowFilters({"worst": job.lead_metric, **request.GET.dict()}, job.metrics)
    if not filters.is_valid():
        return {"filters": filters}
    chosen = filters.cleaned_data
    # Rows with no score are shown with that metric's column, which says why.
    worst = chosen["null"] or chosen["worst"] or job.lead_metric
    meta, topic = meta_filters(request.GET), _chosen_topic(request)
    rows = selectors.scored_rows(
        job, worst, chosen["diagnosis"], text=chosen["q"], null_on=chosen["null"], meta=meta, topic=topic
    )
    brief = rows.defer("retrieved_contexts", "reference", "metadata")
    return {
        "filters": filters,
        "meta_filters": list(meta.items()),
        "topic": topic,
        "topic_name": name_of_topic(JobSource(job), topic) if topic else None,
        "worst": worst,
        "page": paging.in_given_order(brief, PAGE_SIZE, request.GET.get("cursor")),
    }


def _chosen_topic(request: PageRequest) -> UUID | None:
    topic: UUID | None = TopicId(allow_null=True).run_validation(request.GET.get("topic") or None)
    return topic


@page("GET")
def row(request: PageRequest, eval_uid: str, row_id: int) -> HttpResponse:
    job = selectors.job_of(request.project, eval_uid)
    row = selectors.row_of(job, row_id)
    context = {"job": job, "reviews": reviews_of_row(request, job, row)}
    return render(request, "dashboard/row.html", context | explain(row, job.catalogue))


@page("GET")
def download_json(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = selectors.job_of(request.project, eval_uid)
    if not job.is_completed:
        raise Http404("Only a completed job has a result.")
    return redirect(storage.signed_url(job.result_path, request))


@page("GET")
def download_csv(request: PageRequest, eval_uid: str) -> HttpResponseBase:
    return job_as_csv(selectors.job_of(request.project, eval_uid), _chosen_topic(request))
