"""The choice of a metric and a time range, which the queue and the agreement page both offer."""

from collections.abc import Iterable
from typing import Any

from django import forms

from dashboard.pages.base import PageRequest
from dashboard.pages.forms import TIME_INPUT, Form, metric_choices
from dashboard.pages.reviews.subjects import Subject, TrackSubject
from evalsvc.core.metrics.selectors import check_known


class NewRange(Form):
    """Only draws the fields. `subject_of` reads them, as the API does."""

    since = forms.DateTimeField(label="From (UTC)", required=False, widget=TIME_INPUT)
    until = forms.DateTimeField(label="Until (UTC)", required=False, widget=TIME_INPUT)


def chosen_metric(request: PageRequest, subject: Subject) -> str:
    metric = request.GET.get("metric") or subject.usual_metric()
    check_known("metric", [metric], subject.reviewable)
    return metric


def metrics_on_offer(subject: Subject, first: Iterable[str]) -> list[tuple[str, str]]:
    reviewable = subject.reviewable
    return metric_choices(name for name in dict.fromkeys([*first, *reviewable]) if name in reviewable)


def other_choices(subject: Subject, metric: str) -> dict[str, Any]:
    return {
        "metrics": metrics_on_offer(subject, [metric, *subject.scored_metrics]),
        "new_range": NewRange() if isinstance(subject, TrackSubject) else None,
    }
