from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from django.utils import timezone
from rest_framework.exceptions import ValidationError

from evalsvc.core.data.db import writing
from evalsvc.core.masking import masked
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.models import Review, ReviewHold, User
from evalsvc.core.reviews.collection import Collection, Item
from evalsvc.core.reviews.progress import Progress

HOLD = timedelta(minutes=5)
REPLACED = ("reviewer_name", "good", "comment", "digest", "since", "until", "created_at")


@dataclass(frozen=True)
class Reviewer:
    id: str
    name: str

    @classmethod
    def of(cls, user: User) -> Self:
        return cls(str(user.user_uid), user.username)


@dataclass(frozen=True)
class Verdict:
    item: Item
    metric: str
    # None is a skip.
    good: bool | None
    comment: str = ""


def save_addressed(collection: Collection, reviewer: Reviewer, given: Sequence[Mapping[str, Any]]) -> None:
    """Each has an address beside its `metric`, `good` and `comment`. If one is not found, none is saved."""
    verdicts = []
    for number, (fields, item) in enumerate(zip(given, collection.find(given), strict=True), start=1):
        if item is None:
            raise ValidationError({"reviews": f"Review {number} is of nothing that can be reviewed here."})
        verdicts.append(Verdict(item, fields["metric"], fields.get("good"), fields.get("comment", "")))
    save_reviews(collection, reviewer, verdicts)


def save_reviews(collection: Collection, reviewer: Reviewer, verdicts: Iterable[Verdict]) -> None:
    """A person's later review replaces their earlier one."""
    latest = {(verdict.item.key, verdict.metric): verdict for verdict in verdicts}
    check_known("metric", {metric for _, metric in latest}, collection.catalogue)
    reviews = [_review(collection, reviewer, latest[key]) for key in sorted(latest)]
    with writing():
        # A comment must not outlive a query that is being erased.
        kept = collection.keep({review.item for review in reviews})
        Review.objects.bulk_create(
            [review for review in reviews if review.item in kept],
            batch_size=500,
            update_conflicts=True,
            unique_fields=["collection", "item", "metric", "reviewer"],
            update_fields=REPLACED,
        )


def _review(collection: Collection, reviewer: Reviewer, verdict: Verdict) -> Review:
    return Review(
        project_id=collection.project_id,
        collection=collection.uid,
        item=verdict.item.key,
        metric=verdict.metric,
        reviewer=reviewer.id,
        reviewer_name=reviewer.name,
        good=verdict.good,
        comment=masked(collection.owner, verdict.comment),
        digest=verdict.item.digest,
        since=collection.since,
        until=collection.until,
    )


def withdraw(review: Review) -> None:
    with writing():
        review.delete()


def hold_next(progress: Progress, reviewer: Reviewer) -> int | None:
    """Sets the next item aside for one person. Were two to get the same, it would only be reviewed twice."""
    collection, now = progress.collection, timezone.now()
    mine = {"collection": collection.uid, "metric": progress.metric, "reviewer": reviewer.id}
    key = progress.next_for(reviewer.id)
    with writing():
        (ReviewHold.objects.filter(**mine) | ReviewHold.objects.filter(expires_at__lte=now)).delete()
        if key is not None:
            ReviewHold.objects.create(**mine, project_id=collection.project_id, item=key, expires_at=now + HOLD)
    return key
