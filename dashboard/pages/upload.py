"""The form that starts a job.

The file stays in the browser's input throughout. htmx posts it once for a look at its columns, and again to be scored,
so nothing is held on the server between the two. Without scripts, a refusal brings the same look at the columns.
"""

import json
import re
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.datastructures import MultiValueDict
from django_htmx.http import HttpResponseClientRedirect
from rest_framework.exceptions import APIException

from dashboard.pages.base import PageRequest, is_poll
from dashboard.pages.forms import ChoosesJudge, mask_boxes, metric_boxes, metric_choices
from dashboard.pages.upload_columns import Chosen, ColumnsStep, columns_step, posted_columns
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.api.requests import validated
from evalsvc.core.metrics.selectors import catalogue_of, definitions_of
from evalsvc.core.models import Project
from evalsvc.params import typed_param
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.metrics import METRICS
from oneshot import serializers, services
from oneshot.datasets.advice import RETRIEVAL_NAMES
from oneshot.datasets.formats import EXTENSIONS
from oneshot.datasets.problems import DatasetError
from oneshot.models import Job
from oneshot.planning import Upload

# A comma that no further `name=` follows is part of a value.
NEXT_PARAM = re.compile(r",(?=[^,=]*=)")


class UploadForm(ChoosesJudge):
    file = forms.FileField(
        label="Dataset",
        allow_empty_file=True,
        widget=forms.FileInput({"accept": ",".join(EXTENSIONS)}),
        help_text="CSV, Excel, Parquet, JSON or JSONL, of up to 4,000 rows and 50 MiB.",
    )
    name = forms.CharField(max_length=200, required=False, help_text="The file's name if left empty.")
    params = forms.CharField(
        max_length=5000, required=False, help_text="Your app's settings in this job, such as k=3, model=small."
    )
    metrics = metric_boxes("With no built-in one ticked, all of those that the file allows are scored.")
    mask = mask_boxes("Replaced with placeholders before anything is stored or judged.")
    afresh = forms.BooleanField(label="Judge afresh, reusing no earlier score", required=False)

    def __init__(self, project: Project, *sent: Any) -> None:
        super().__init__(*sent)
        self.fields["metrics"].choices = metric_choices(catalogue_of(project))  # type: ignore[attr-defined]

    def clean_params(self) -> dict[str, Any]:
        params: dict[str, Any] = {}
        for pair in filter(str.strip, NEXT_PARAM.split(self.cleaned_data["params"].strip(", "))):
            name, equals, value = map(str.strip, pair.partition("="))
            if not (name and equals) or name in params or re.search(r"\s\w+=", value):
                raise forms.ValidationError("Write each once as name=value, with commas between: k=3, model=small.")
            params[name] = typed_param(value)
        return params


def upload_form(request: PageRequest) -> HttpResponse | dict[str, Any]:
    """The way to the new job, or the part of the form that htmx asked for, or else what the whole form needs."""
    if request.method != "POST":
        return {"form": UploadForm(request.project)}
    form = UploadForm(request.project, request.POST, request.FILES)
    only_a_look = "look" in request.POST
    step: ColumnsStep | None = None
    refusal = None
    try:
        if not only_a_look and form.is_valid():
            return _to_job(request, _upload(request, **form.cleaned_data))
    except DatasetError as error:
        refusal = error
    except (APIException, OSError) as error:
        form.add_error(None, str(as_api_error(error)).removeprefix("file: "))
    try:
        step = columns_step(request, afresh=only_a_look)
    except DatasetError as error:
        refusal = refusal or error
    context = {"form": form, "refusal": refusal, "step": step, "only_a_look": only_a_look}
    return render(request, "dashboard/parts/upload_step.html", context) if is_poll(request) else context


def _to_job(request: PageRequest, job: Job) -> HttpResponse:
    address = reverse("job", args=[job.uid])
    return HttpResponseClientRedirect(address) if is_poll(request) else redirect(address)


def _upload(
    request: PageRequest,
    file: object,
    name: str,
    params: dict[str, Any],
    metrics: list[str],
    mask: list[str],
    afresh: bool,
    judge: str = DEFAULT,
) -> Job:
    chosen = posted_columns(request)
    values = {
        "file": file,
        "format": serializers.AUTO,
        "columns": json.dumps(chosen.renamed),
        "params": json.dumps(params),
        "name": name,
        **_metric_fields(request.project, metrics, chosen),
        "mask": ",".join(mask),
        "reuse": not afresh,
        "judge": judge,
    }
    fields: MultiValueDict[str, object] = MultiValueDict({field: [value] for field, value in values.items()})
    return services.create_job(request.project, Upload(**validated(serializers.Upload, fields)))


def _metric_fields(project: Project, ticked: list[str], chosen: Chosen) -> dict[str, str]:
    """Ticking only one's own metrics adds them to the built-in ones, as `--define` does."""
    if METRICS.keys().isdisjoint(ticked):
        if chosen.only_retrieval:
            ticked = [*RETRIEVAL_NAMES, *ticked]
        elif ticked and chosen.columns.get("response") != "":
            own = {name: definition for name, definition in definitions_of(project).items() if name in ticked}
            return {"define": json.dumps(own)}
    return {"metrics": ",".join(ticked)}
