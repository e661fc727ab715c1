"""Saves and withdraws a person's verdicts, from the queue or from the page of a row or query."""

from typing import Any

from django.contrib import messages
from rest_framework import serializers

from dashboard.pages.base import PageRequest
from dashboard.pages.reviews.subjects import Subject
from evalsvc.core.api.requests import Text, validated
from evalsvc.core.api.serializers import MetricName, PlainSerializer
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.models import Review
from evalsvc.core.reviews import services
from evalsvc.core.reviews.serializers import MAX_COMMENT

VERDICTS = {"good": True, "bad": False, "skip": None}
MAX_KEY = 2**63 - 1
# In the session: what a person wrote on something that they are asked about again.
DRAFT = "review_draft"


class SentVerdict(PlainSerializer):
    metric = MetricName()
    item = serializers.IntegerField(min_value=0, max_value=MAX_KEY)
    digest = Text(max_length=40, allow_blank=True, default="")
    verdict = serializers.ChoiceField(list(VERDICTS))
    comment = Text(max_length=MAX_COMMENT, allow_blank=True, default="")


class Withdrawal(PlainSerializer):
    withdraw = serializers.UUIDField()


def read_verdict(request: PageRequest) -> dict[str, Any]:
    # A browser counts a line break as one character, and sends it as two.
    comment = request.POST.get("comment", "").replace("\r\n", "\n")
    return validated(SentVerdict, request.POST.dict() | {"comment": comment})


def save_verdict(request: PageRequest, subject: Subject, sent: dict[str, Any]) -> bool:
    """Only for the very text that the person saw. Otherwise they are told, and their comment is kept."""
    check_known("metric", [sent["metric"]], subject.reviewable)
    item = subject.collection.items([sent["item"]]).get(sent["item"])
    if item is None or item.digest != sent["digest"]:
        change = "Its text has changed since you opened it" if item else "It is being scored again, or is gone"
        messages.warning(request, f"Your review of that {subject.noun} was not saved. {change}.")
        keep_draft(request, subject, sent["item"], sent["comment"])
        return False
    verdict = services.Verdict(item, sent["metric"], VERDICTS[sent["verdict"]], sent["comment"])
    services.save_reviews(subject.collection, services.Reviewer.of(request.user), [verdict])
    if draft_for(request, subject, item.key):
        del request.session[DRAFT]
    return True


def withdraw_own(request: PageRequest, subject: Subject) -> Review | None:
    """None if it has gone already, as from another tab."""
    uid = validated(Withdrawal, request.POST)["withdraw"]
    if review := subject.collection.reviews.filter(uid=uid, reviewer=services.Reviewer.of(request.user).id).first():
        services.withdraw(review)
    return review


def keep_draft(request: PageRequest, subject: Subject, key: int, comment: str) -> None:
    request.session[DRAFT] = {f"{subject.collection.uid} {key}": comment}


def draft_for(request: PageRequest, subject: Subject, key: int) -> str:
    return str(request.session.get(DRAFT, {}).get(f"{subject.collection.uid} {key}", ""))
