"""The page that shows one row or query after another, with nothing of what the judge made of it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from rest_framework import serializers

from dashboard.pages.base import PageRequest, page
from dashboard.pages.reviews import verdicts
from dashboard.pages.reviews.choices import chosen_metric, other_choices
from dashboard.pages.reviews.questions import question_for
from dashboard.pages.reviews.rates import Rate
from dashboard.pages.reviews.subjects import Subject, TrackSubject, names_a_range, subject_of
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.core.reviews import services
from evalsvc.core.reviews.progress import Progress
from evalsvc.core.reviews.serializers import MAX_COMMENT
from evalsvc.scoring.statistics.good_rate import MIN_REVIEWS

SECOND_OPINION = "second"


class Again(PlainSerializer):
    again = serializers.IntegerField(min_value=0, max_value=verdicts.MAX_KEY, default=None)


@page("GET", "POST")
def review(request: PageRequest, **ids: str) -> HttpResponse:
    subject = subject_of(request, ids)
    metric = chosen_metric(request, subject)
    place = {"metric": metric} | ({SECOND_OPINION: "yes"} if SECOND_OPINION in request.GET else {})
    if request.method == "POST":
        again = _undo(request, subject) if "withdraw" in request.POST else _answer(request, subject)
        if SECOND_OPINION not in place:
            services.hold_next(Progress(subject.collection, metric), services.Reviewer.of(request.user))
        return redirect(subject.page_url("review", **place, **({} if again is None else {"again": again})))
    if (closed := _with_an_end(request, subject, metric)) is not subject:
        return redirect(closed.page_url("review", **place))
    rate = Rate(subject, metric)
    context = {
        "subject": subject,
        "rate": rate,
        "question": question_for(subject, metric),
        "second": SECOND_OPINION in place,
        "here": subject.page_url("review", **place),
        "min_reviews": MIN_REVIEWS,
        **other_choices(subject, metric),
    }
    if request.membership.may_change:
        context |= _turn(request, rate)
    return render(request, "dashboard/reviews/queue.html", context)


def _with_an_end(request: PageRequest, subject: Subject, metric: str) -> Subject:
    """A track's range ends when the reviewing begins, or new queries would keep breaking into the sample."""
    if not isinstance(subject, TrackSubject):
        return subject
    now, until = timezone.now(), subject.collection.until
    if until and until <= now:
        return subject
    begun = [] if names_a_range(request) else subject.narrowed(metric)
    return begun[0] if begun else TrackSubject(subject.source, subject.collection.since, now)


def _answer(request: PageRequest, subject: Subject) -> int | None:
    """Gives the item to ask about again, if any."""
    sent = verdicts.read_verdict(request)
    return None if verdicts.save_verdict(request, subject, sent) else int(sent["item"])


def _undo(request: PageRequest, subject: Subject) -> int | None:
    if not (withdrawn := verdicts.withdraw_own(request, subject)):
        return None
    messages.success(request, f"Your review was undone. Here is that {subject.noun} again.")
    verdicts.keep_draft(request, subject, withdrawn.item, withdrawn.comment)
    return withdrawn.item


def _turn(request: PageRequest, rate: Rate) -> dict[str, Any]:
    progress, me = rate.progress, services.Reviewer.of(request.user).id
    seconds = progress.for_a_second_opinion(me)
    due = next(iter(seconds), None) if SECOND_OPINION in request.GET else progress.next_for(me)
    again = validated(Again, request.GET)["again"]
    if any(each.reviewer == me for each in progress.reviews.get(again, ())):
        again = None
    keys = [key for key in (again, due) if key is not None]
    return {"seconds": len(seconds), "last": _last(rate, me), **_first_of(request, rate, keys)}


def _first_of(request: PageRequest, rate: Rate, keys: list[int]) -> dict[str, Any]:
    """The template gets only texts, so it has no score to give away."""
    collection = rate.subject.collection
    # In this order, a text that changes in between has an old digest, and a verdict on it is refused.
    items, records = collection.items(keys), collection.records(keys)
    if (key := next((key for key in keys if key in items and key in records), None)) is None:
        return {}
    return {
        "item": {"key": key, "digest": items[key].digest, "error": getattr(records[key], "error", None)},
        "texts": records[key].sample,
        "standalone": records[key].standalone_question,
        "inputs": collection.catalogue[rate.metric].inputs,
        "comment": verdicts.draft_for(request, rate.subject, key),
        "max_comment": MAX_COMMENT,
    }


def _last(rate: Rate, me: str) -> dict[str, Any] | None:
    """The person's latest review, with what the judge and other people said."""
    progress = rate.progress
    mine = (each for reviews in progress.reviews.values() for each in reviews if each.reviewer == me)
    if not (last := max(mine, key=lambda each: each.created_at, default=None)):
        return None
    item = progress.items[last.item]
    found = {"review": last, "question": item.user_input}
    # Whoever skips has given no verdict, and may yet come back to give one.
    if last.good is None:
        return found
    others = [each for each in progress.reviews[item.key] if each.reviewer != me]
    return found | {"url": rate.subject.item_url(item.address), "score": item.scores.get(rate.metric), "others": others}
