"""A project's own metrics."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from rest_framework.exceptions import APIException

from dashboard.pages.base import PageRequest, confirm, page
from dashboard.pages.jobs import hold_up
from dashboard.pages.metric_forms import MetricForm, TrialForm
from dashboard.wording import counted
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.metrics import selectors, services
from evalsvc.core.models import OwnMetric, Role
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.metrics.own import defined
from oneshot import trials
from oneshot.datasets.problems import DatasetError
from oneshot.models import UNFINISHED, Job
from oneshot.selectors import scored_rows, with_evidence
from tracking.selectors import tracks_of


@page("GET", "POST")
def metrics(request: PageRequest) -> HttpResponse:
    definitions = selectors.definitions_of(request.project)
    own = [{"about": defined(name, each), "kind": each["kind"]} for name, each in definitions.items()]
    return _editor(request, None, "dashboard/metrics.html", {"own": own, "built_in": METRICS.values()})


@page("GET", "POST")
def metric(request: PageRequest, metric_name: str) -> HttpResponse:
    metric = selectors.metric_of(request.project, metric_name)
    return _editor(request, metric, "dashboard/metric.html", {"metric": metric, "tracks": _using(request, metric)})


def _editor(request: PageRequest, metric: OwnMetric | None, template: str, context: dict[str, Any]) -> HttpResponse:
    form, trial_form = MetricForm(request.POST or None, metric), TrialForm(request.POST or None, request.project)
    try:
        if form.is_valid() and "try" not in request.POST:
            return _save(request, metric, **form.cleaned_data)
        if form.is_valid() and trial_form.is_valid():
            context |= _try(request, trial_form, **form.cleaned_data)
    except APIException as error:
        form.add_error(None, str(as_api_error(error)).removeprefix("name: "))
    return render(request, template, context | {"form": form, "trial_form": trial_form})


def _save(request: PageRequest, metric: OwnMetric | None, name: str, **definition: Any) -> HttpResponse:
    if metric:
        services.change_metric(metric, **definition)
        messages.success(request, f"`{name}` was saved. Jobs keep the definition that they ran with.")
    else:
        services.create_metric(request.project, name, **definition)
        messages.success(request, f"`{name}` was saved. To use it, tick it in an upload or in a track's settings.")
    return redirect(_list_url(request))


def _try(request: PageRequest, form: TrialForm, name: str, **definition: Any) -> dict[str, Any]:
    if not (samples := form.samples(needs_answers=definition["kind"] != "column")):
        form.add_error(None, "There is no answer to try it on. Type one, or choose other rows.")
        return {}
    try:
        job = trials.start_trial(request.project, name, definition, samples, form.cleaned_data.get("judge", DEFAULT))
    except DatasetError as error:
        form.add_error(None, str(error).rpartition(f"{name}: ")[2])
        return {}
    return _results(job)


@page("GET")
def trial(request: PageRequest, eval_uid: str) -> HttpResponse:
    return render(request, "dashboard/parts/trial.html", _results(trials.trial_of(request.project, eval_uid)))


def _results(job: Job) -> dict[str, Any]:
    running, name = job.status in UNFINISHED, next(iter(job.metrics), "")
    rows = with_evidence(job, list(scored_rows(job)))
    return {
        "trial": job,
        "name": name,
        "running": running,
        "waiting_reason": hold_up(job) if running else "",
        "rows": [(row, row.evidence.get(name, {})) for row in rows],
    }


@page("GET", "POST", to_see=Role.MEMBER)
def delete(request: PageRequest, metric_name: str) -> HttpResponse:
    metric = selectors.metric_of(request.project, metric_name)
    if request.method != "POST":
        consequences = [f"{metric.name} can no longer be chosen. The scores that it has given stay."]
        if tracks := _using(request, metric):
            consequences.append(f"{counted(len(tracks), 'track')} will get no more of them, and alerts on it go quiet.")
        back = _list_url(request)
        return confirm(request, question="Delete this metric?", consequences=consequences, action="Delete", back=back)
    services.delete_metric(metric)
    messages.success(request, "The metric was deleted.")
    return redirect(_list_url(request))


def _using(request: PageRequest, metric: OwnMetric) -> list[str]:
    return [track.name for track in tracks_of(request.project) if metric.name in (track.metrics or ())]


def _list_url(request: PageRequest) -> str:
    return reverse("own-metrics", query={"project": str(request.project.uid)})
