"""The corrected rate, as the pages show it beside the judge's mean."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dashboard.pages.reviews.subjects import JobSubject, Subject, TrackSubject
from evalsvc.core.reviews.agreement import corrected_rate
from evalsvc.core.reviews.progress import Progress
from evalsvc.core.reviews.selectors import reviewed_metrics
from evalsvc.scoring.statistics.good_rate import MIN_REVIEWS
from oneshot.models import Job
from tracking.models import Track
from tracking.selectors import Filters


@dataclass
class Rate:
    subject: Subject
    metric: str

    min_reviews = MIN_REVIEWS

    @cached_property
    def progress(self) -> Progress:
        return Progress(self.subject.collection, self.metric)

    @cached_property
    def figures(self) -> dict[str, Any]:
        return corrected_rate(self.progress)

    @property
    def lower_is_better(self) -> bool:
        return not self.subject.collection.catalogue[self.metric].higher_is_better

    @property
    def needed(self) -> int:
        return max(MIN_REVIEWS - int(self.figures["sampled"]), 0)

    @property
    def is_out_of_reach(self) -> bool:
        return bool(self.figures["total"] - self.figures["skipped"] < MIN_REVIEWS)

    @property
    def good(self) -> int:
        return sum(share > 0.5 for share in self.progress.verdicts.values())

    @property
    def skipped(self) -> int:
        """Outside the sample too."""
        return len(self.progress.reviews) - len(self.progress.verdicts)

    @property
    def outside_sample(self) -> int:
        return len(self.progress.verdicts) - int(self.figures["sampled"])

    @property
    def review_url(self) -> str:
        return self._url("review")

    @property
    def agreement_url(self) -> str:
        return self._url("agreement")

    def _url(self, page: str) -> str:
        """An open end is named as empty, or the page would choose a range itself."""
        is_open = isinstance(self.subject, TrackSubject) and not self.subject.collection.until
        return self.subject.page_url(page, metric=self.metric, **({"until": ""} if is_open else {}))


def best_rate(subject: Subject, metric: str) -> Rate:
    """New queries soon break the sample of a range with no end. The range that was reviewed then speaks instead."""
    whole = Rate(subject, metric)
    if whole.figures["good_rate"]:
        return whole
    narrowed = [Rate(each, metric) for each in subject.narrowed(metric)]
    return next((rate for rate in narrowed if rate.figures["good_rate"]), narrowed[0] if narrowed else whole)


def rates_of_job(job: Job) -> dict[str, Any]:
    return _rates(JobSubject(job), filtered=False)


def rates_of_track(track: Track, filters: Filters) -> dict[str, Any]:
    """A sample is drawn from a time range, so it says nothing of what other filters find."""
    # A metric alone only chooses the list's column.
    filtered = replace(filters, since=None, until=None, metric=None) != Filters()
    return _rates(TrackSubject(track, filters.since, filters.until), filtered)


def _rates(subject: Subject, filtered: bool) -> dict[str, Any]:
    reviewed = reviewed_metrics(subject.collection)
    metrics = [name for name in subject.reviewable if name in reviewed] if reviewed else []
    return {
        "subject": subject,
        "begin_url": subject.page_url("review"),
        "rates": [] if filtered else [best_rate(subject, metric) for metric in metrics],
        "hidden_by_filters": filtered and bool(metrics),
    }
