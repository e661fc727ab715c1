"""Renaming, cancelling and deleting a job, and scoring it again."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from dashboard.pages.base import PageRequest, confirm, page
from dashboard.wording import counted
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.api.judges import JudgeName
from evalsvc.core.api.requests import validated
from evalsvc.core.models import Role
from oneshot import deletion, selectors, services
from oneshot.datasets.problems import DatasetError
from oneshot.serializers import JobChange


@page("POST")
def rename(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = selectors.job_of(request.project, eval_uid)
    services.rename_job(job, **validated(JobChange, {"name": request.POST.get("name", "")}))
    return redirect("job", eval_uid)


@page("POST")
def score_again(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = selectors.job_of(request.project, eval_uid)
    judge = JudgeName().run_validation(request.POST.get("judge", ""))
    try:
        return redirect("job", services.score_again(job, judge).uid)
    except (DatasetError, OSError) as error:
        messages.error(request, f"The job's file cannot be scored again. {as_api_error(error)}")
        return redirect("job", eval_uid)


@page("POST")
def cancel(request: PageRequest, eval_uid: str) -> HttpResponse:
    services.cancel_job(selectors.job_of(request.project, eval_uid))
    return redirect("job", eval_uid)


@page("GET", "POST", to_see=Role.MEMBER)
def delete(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = selectors.job_of(request.project, eval_uid)
    if request.method != "POST":
        rows = counted(job.rows_total, "row")
        return confirm(
            request,
            question="Delete this job?",
            consequences=[
                f"“{job.name}” will be removed with its dataset, its result and {rows}.",
                "This cannot be undone.",
            ],
            action="Delete the job",
            back=reverse("job", args=[job.uid]),
        )
    deletion.delete_job(job)
    messages.success(request, "The job was deleted.")
    return redirect("jobs")
