"""All that the review pages do differently for a job and for a track."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.urls import reverse

from dashboard.pages.base import PageRequest, filled_in
from evalsvc.core.api.requests import validated
from evalsvc.core.reviews.collection import Address, Collection
from evalsvc.scoring.metrics import STANDARD, in_order, lead_metric
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from evalsvc.scoring.metrics.own import Definition
from oneshot.models import Job
from oneshot.reviews.collection import JobRows
from oneshot.selectors import job_of
from tracking.models import Track
from tracking.reviews.api import TimeRange
from tracking.reviews.collection import TrackQueries
from tracking.selectors import track_of

RANGES_TRIED = 3


class Subject(ABC):
    # The name of its page, which those of its review pages begin with.
    kind: str
    noun: str
    nouns: str
    source: Job | Track
    collection: Collection

    @property
    def reviewable(self) -> list[str]:
        return list(self.collection.catalogue)

    @property
    @abstractmethod
    def scored_metrics(self) -> list[str]: ...

    @property
    @abstractmethod
    def definitions(self) -> Mapping[str, Definition]: ...

    @abstractmethod
    def item_url(self, address: Address) -> str: ...

    def usual_metric(self) -> str:
        """The one that was reviewed last, so that a colleague joins the same queue."""
        reviews = self.collection.reviews.filter(metric__in=self.reviewable).order_by("-created_at")
        return reviews.values_list("metric", flat=True).first() or lead_metric(self.scored_metrics, None)

    def narrowed(self, metric: str) -> list["Subject"]:
        """The time ranges within this one in which people have been reviewing, the latest first."""
        return []

    @property
    def time_range(self) -> dict[str, str]:
        """As it stands in an address."""
        return {}

    @property
    def url(self) -> str:
        return reverse(self.kind, args=[self.source.uid])

    @property
    def url_of_range(self) -> str:
        return reverse(self.kind, args=[self.source.uid], query=self.time_range)

    def page_url(self, page: str, **query: Any) -> str:
        return reverse(f"{self.kind}-{page}", args=[self.source.uid], query=self.time_range | query)


class JobSubject(Subject):
    kind, noun, nouns = "job", "row", "rows"
    source: Job

    def __init__(self, job: Job) -> None:
        self.source, self.collection = job, JobRows(job)

    @property
    def scored_metrics(self) -> list[str]:
        return list(self.source.metrics)

    @property
    def definitions(self) -> Mapping[str, Definition]:
        return dict(self.source.definitions)

    def item_url(self, address: Address) -> str:
        return reverse("row", args=[self.source.uid, address["row_id"]])


class TrackSubject(Subject):
    kind, noun, nouns = "track", "query", "queries"
    source: Track
    collection: TrackQueries

    def __init__(self, track: Track, since: datetime | None = None, until: datetime | None = None) -> None:
        self.source, self.collection = track, TrackQueries(track, since, until)

    @property
    def reviewable(self) -> list[str]:
        """Feedback is people's word already, with no judge to measure."""
        return [name for name in super().reviewable if name != USER_FEEDBACK]

    @property
    def scored_metrics(self) -> list[str]:
        return in_order(self.collection.totals.metrics.keys() & self.reviewable) or list(STANDARD)

    @property
    def definitions(self) -> Mapping[str, Definition]:
        return {name: metric.definition for name, metric in self.source.own_metrics.items()}

    def item_url(self, address: Address) -> str:
        query = {"position": address["position"]} if address["position"] else None
        return reverse("query", args=[self.source.uid, address["trace_id"]], query=query)

    def narrowed(self, metric: str) -> list[Subject]:
        if self.collection.until:
            return []
        reviews = self.collection.reviews.filter(metric=metric, until__isnull=False).order_by("-created_at")
        if since := self.collection.since:
            reviews = reviews.filter(since=since)
        ranges = list(dict.fromkeys(reviews.values_list("since", "until")))
        return [TrackSubject(self.source, *ends) for ends in ranges[:RANGES_TRIED]]

    @property
    def time_range(self) -> dict[str, str]:
        ends = {"since": self.collection.since, "until": self.collection.until}
        return {name: time.isoformat().replace("+00:00", "Z") for name, time in ends.items() if time}

    def newer(self) -> "TrackSubject | None":
        """What has come since the range ended."""
        return TrackSubject(self.source, since=self.collection.until) if self.collection.until else None


def subject_of(request: PageRequest, ids: Mapping[str, str]) -> Subject:
    if "eval_uid" in ids:
        return JobSubject(job_of(request.project, ids["eval_uid"]))
    track = track_of(request.project, ids["track_uid"])
    return TrackSubject(track, **validated(TimeRange, filled_in(request)))


def names_a_range(request: PageRequest) -> bool:
    """Empty ends name one too: all that there is."""
    return "since" in request.GET or "until" in request.GET
