"""People's verdicts on a job's rows or a track's queries, and what they show of the judge."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, cast

from evalsvc_sdk._http import Http, given, segment, timestamp
from evalsvc_sdk.replies.reviews import ImportedRatings, NewReview, Review, ReviewAgreement, ReviewQueue


class Reviews:
    """The reviews of one job or track. Reached as `client.jobs.reviews(uid)` or `client.tracks.reviews(uid)`."""

    def __init__(
        self, http: Http, path: str, since: datetime | str | None = None, until: datetime | str | None = None
    ) -> None:
        self._http, self._path = http, path
        self._range = given({"since": timestamp(since), "until": timestamp(until)})

    def queue(self, metric: str, *, limit: int | None = None) -> ReviewQueue:
        """The next ones to review, in a random order that is fixed. Only an unbroken start of it is a sample."""
        return cast(ReviewQueue, self._get("review-queue", metric=metric, limit=limit))

    def add(self, reviews: Iterable[NewReview]) -> int:
        """Save reviews by the key's owner, all or none, and return how many. Each replaces their earlier one."""
        body = {"reviews": list(reviews)}
        return int(self._http.request("POST", f"{self._path}/reviews", params=self._range, json=body)["saved"])

    def list(self, *, metric: str | None = None, page_size: int = 100) -> Iterator[Review]:
        """Newest first. Pages are fetched as they are needed."""
        return self._http.pages(f"{self._path}/reviews", "reviews", metric=metric, limit=page_size, **self._range)

    def delete(self, review_uid: str) -> None:
        self._http.request("DELETE", f"{self._path}/reviews/{segment(review_uid)}")

    def agreement(self, metric: str) -> ReviewAgreement:
        """How well the judge agrees with people, and the share that they would call good."""
        return cast(ReviewAgreement, self._get("agreement", metric=metric))

    def _get(self, route: str, **query: object) -> Any:
        return self._http.request("GET", f"{self._path}/{route}", params=given(query) | self._range)


class JobReviews(Reviews):
    def import_ratings(self, metric: str, column: str) -> ImportedRatings:
        """Take a column of the job's file, such as one of true and false, as reviews of `metric`. All or none."""
        body = {"metric": metric, "column": column}
        return cast(ImportedRatings, self._http.request("POST", f"{self._path}/ratings", json=body))
