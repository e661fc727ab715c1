"""The reviews on the page of one row or query."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from dashboard.pages.base import PageRequest, page
from dashboard.pages.reviews import verdicts
from dashboard.pages.reviews.choices import metrics_on_offer
from dashboard.pages.reviews.subjects import JobSubject, Subject, TrackSubject, subject_of
from evalsvc.core.models import ScoredSample
from evalsvc.core.reviews.serializers import MAX_COMMENT
from evalsvc.core.reviews.services import Reviewer
from oneshot.models import Job, Row
from tracking.models import Trace, Track


def reviews_of_row(request: PageRequest, job: Job, row: Row) -> dict[str, Any]:
    return _reviews(request, JobSubject(job), row, row.row_id, digest="")


def reviews_of_query(request: PageRequest, track: Track, trace: Trace) -> dict[str, Any]:
    return _reviews(request, TrackSubject(track), trace, trace.pk, trace.sample_digest)


def _reviews(request: PageRequest, subject: Subject, sample: ScoredSample, key: int, digest: str) -> dict[str, Any]:
    return {
        "subject": subject,
        "given": list(subject.collection.reviews.filter(item=key).order_by("-created_at")),
        "me": Reviewer.of(request.user).id,
        "item": {"key": key, "digest": digest},
        "metrics": metrics_on_offer(subject, sample.metrics),
        "comment": verdicts.draft_for(request, subject, key),
        "max_comment": MAX_COMMENT,
        "action": subject.page_url("reviews"),
    }


@page("POST")
def give_or_withdraw(request: PageRequest, **ids: str) -> HttpResponse:
    subject = subject_of(request, ids)
    if "withdraw" in request.POST:
        withdrawn = verdicts.withdraw_own(request, subject)
        key = withdrawn.item if withdrawn else None
        if withdrawn:
            messages.success(request, "Your review was withdrawn.")
    else:
        sent = verdicts.read_verdict(request)
        key = sent["item"]
        if verdicts.save_verdict(request, subject, sent):
            messages.success(request, "Your review was saved.")
    item = None if key is None else subject.collection.items([key]).get(key)
    return redirect(subject.item_url(item.address) if item else subject.url)
