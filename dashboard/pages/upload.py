"""The form that starts a job."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.datastructures import MultiValueDict
from rest_framework.exceptions import APIException

from dashboard.pages.base import PageRequest
from dashboard.pages.forms import ChoosesJudge, metric_boxes
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.api.requests import validated
from evalsvc.scoring.config import DEFAULT
from oneshot import serializers, services
from oneshot.models import Job
from oneshot.problems import DatasetError


class Upload(ChoosesJudge):
    file = forms.FileField(
        label="Dataset",
        allow_empty_file=True,
        widget=forms.FileInput({"accept": ".jsonl"}),
        help_text="A .jsonl file of up to 4,000 rows and 50 MiB.",
    )
    name = forms.CharField(max_length=200, required=False, help_text="The file's name if left empty.")
    metrics = metric_boxes("With none ticked, all that the file allows are scored.")
    afresh = forms.BooleanField(label="Judge afresh, reusing no earlier score", required=False)


def upload_form(request: PageRequest) -> HttpResponse | dict[str, Any]:
    """The way to the new job, or else what the form needs to be shown."""
    form = Upload(request.POST, request.FILES) if request.method == "POST" else Upload()
    refusal = None
    if form.is_valid():
        try:
            return redirect("job", _upload(request, **form.cleaned_data).uid)
        except DatasetError as error:
            refusal = error
        except (APIException, OSError) as error:
            form.add_error("file", str(as_api_error(error)).removeprefix("file: "))
    return {"form": form, "refusal": refusal}


def _upload(
    request: PageRequest, file: object, name: str, metrics: list[str], afresh: bool, judge: str = DEFAULT
) -> Job:
    fields: MultiValueDict[str, object] = MultiValueDict(
        {"file": [file], "name": [name], "metrics": [",".join(metrics)], "reuse": [not afresh], "judge": [judge]}
    )
    return services.create_job(request.project, **validated(serializers.Upload, fields))
