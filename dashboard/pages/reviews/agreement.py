"""How well the judge agrees with people, and ratings that a team already has."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from rest_framework.exceptions import ValidationError

from dashboard.pages.base import PageRequest, page
from dashboard.pages.reviews.choices import chosen_metric, other_choices
from dashboard.pages.reviews.questions import question_for
from dashboard.pages.reviews.rates import Rate, best_rate
from dashboard.pages.reviews.subjects import JobSubject, names_a_range, subject_of
from dashboard.wording import counted
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.api.requests import validated
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.reviews.agreement import agreement as agreement_of
from oneshot.groups import group_keys
from oneshot.models import Job
from oneshot.reviews.api import RatingsColumn
from oneshot.reviews.ratings import columns_taken, import_ratings, withdraw_ratings
from oneshot.selectors import job_of

CHANCE = 0.5


@page("GET")
def agreement(request: PageRequest, **ids: str) -> HttpResponse:
    subject = subject_of(request, ids)
    metric = chosen_metric(request, subject)
    rate = Rate(subject, metric) if names_a_range(request) else best_rate(subject, metric)
    subject, found = rate.subject, agreement_of(rate.progress)
    context = {
        "subject": subject,
        "rate": rate,
        "found": found,
        "question": question_for(subject, metric),
        "standing": _standing(found),
        "disagreements": [each | {"url": subject.item_url(each)} for each in found["disagreements"]],
    }
    if isinstance(subject, JobSubject):
        context |= {"columns": group_keys(subject.source), "taken": columns_taken(subject.source, metric)}
    return render(request, "dashboard/reviews/agreement.html", context | other_choices(subject, metric))


def _standing(found: dict[str, Any]) -> tuple[str, str] | None:
    """The words and the tone of a badge. Only a whole interval on one side of chance shows anything."""
    if found["auroc"] is None:
        return None
    low, high = found["auroc_ci95"]
    if low > CHANCE:
        return "Better than chance", "good"
    return ("Worse than chance", "bad") if high < CHANCE else ("Not shown to beat chance", "warn")


@page("POST")
def ratings(request: PageRequest, eval_uid: str) -> HttpResponse:
    job = job_of(request.project, eval_uid)
    subject, sent = JobSubject(job), validated(RatingsColumn, request.POST)
    check_known("metric", [sent["metric"]], subject.reviewable)
    if "withdraw" in request.POST:
        withdraw_ratings(job, **sent)
        messages.success(request, "The ratings were withdrawn. You can take the column again.")
    else:
        _take(request, job, **sent)
    return redirect(subject.page_url("agreement", metric=sent["metric"]))


def _take(request: PageRequest, job: Job, metric: str, column: str) -> None:
    try:
        imported = import_ratings(job, metric, column)
    except ValidationError as error:
        messages.error(request, f"No rating was taken. {as_api_error(error)}")
    else:
        blank = f" {counted(imported.blank, 'row')} had none." if imported.blank else ""
        messages.success(request, f"Took {counted(imported.saved, 'rating')} as reviews.{blank}")
