from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from uuid import UUID

from evalsvc.core.models import Review
from evalsvc.core.reviews.collection import Collection

# Before a metric's name, in the heading of an export's column.
REVIEW, COMMENT = "review.", "comment."


def shown(collection: Collection, reviews: Iterable[Review]) -> list[dict[str, Any]]:
    """With the address of each, and whether its text has changed since."""
    reviews = list(reviews)
    items = collection.items(review.item for review in reviews)
    return [
        {**vars(review), **item.address, "skipped": review.good is None, "text_changed": review.digest != item.digest}
        for review in reviews
        if (item := items.get(review.item))
    ]


def reviewed_metrics(collection: Collection) -> list[str]:
    return sorted(collection.reviews.values_list("metric", flat=True).distinct())


def as_columns(collection: UUID, digests: dict[int, str]) -> defaultdict[int, dict[str, Any]]:
    """For an export: the majority's verdict on each metric, which an upload can read again, and the comments."""
    found: defaultdict[tuple[int, str], list[Review]] = defaultdict(list)
    for review in Review.objects.filter(collection=collection, item__in=digests).order_by("metric", "created_at"):
        if review.digest == digests[review.item]:
            found[review.item, review.metric].append(review)
    columns: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for (item, metric), reviews in found.items():
        if lead := sum(1 if review.good else -1 for review in reviews if review.good is not None):
            columns[item][REVIEW + metric] = lead > 0
        if comments := [f"{review.reviewer_name}: {review.comment}" for review in reviews if review.comment]:
            columns[item][COMMENT + metric] = "\n".join(comments)
    return columns
