"""How far the reviewing of one metric has come."""

from collections import defaultdict
from functools import cached_property
from itertools import takewhile

from django.utils import timezone

from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.models import Review, ReviewHold
from evalsvc.core.reviews.collection import Collection, Item


class Progress:
    def __init__(self, collection: Collection, metric: str) -> None:
        check_known("metric", [metric], collection.catalogue)
        self.collection, self.metric = collection, metric
        reviews = list(collection.reviews.filter(metric=metric).defer("comment").order_by("created_at", "pk"))
        self.items: dict[int, Item] = collection.items({review.item for review in reviews})
        # By item, oldest first. A review of a text that has changed since says nothing of the item as it is.
        self.reviews: dict[int, list[Review]] = {}
        self.outdated = 0
        for review in reviews:
            if (item := self.items.get(review.item)) and item.digest == review.digest:
                self.reviews.setdefault(item.key, []).append(review)
            elif item:
                self.outdated += 1

    @cached_property
    def verdicts(self) -> dict[int, float]:
        """For each item that somebody did not skip, the share of those people who call it good."""
        votes = defaultdict(list)
        for key, reviews in self.reviews.items():
            for review in reviews:
                if review.good is not None:
                    votes[key].append(review.good)
        return {key: sum(each) / len(each) for key, each in votes.items()}

    @cached_property
    def sample(self) -> list[int]:
        """The unbroken start of the queue. An item that was picked by hand joins it when the queue gets there."""
        return list(takewhile(self.reviews.__contains__, self.collection.queue(len(self.reviews))))

    def unreviewed(self, count: int) -> list[int]:
        return [key for key in self.collection.queue(len(self.reviews) + count) if key not in self.reviews][:count]

    def next_for(self, reviewer: str) -> int | None:
        """It passes over what others have open, unless nothing else is left."""
        holds = ReviewHold.objects.filter(collection=self.collection.uid, metric=self.metric)
        held = set(
            holds.filter(expires_at__gt=timezone.now()).exclude(reviewer=reviewer).values_list("item", flat=True)
        )
        waiting = self.unreviewed(len(held) + 1)
        return next((key for key in waiting if key not in held), next(iter(waiting), None))

    def for_a_second_opinion(self, reviewer: str) -> list[int]:
        """What only others have reviewed, the sample first."""
        judged = [key for key in dict.fromkeys([*self.sample, *self.reviews]) if key in self.verdicts]
        return [key for key in judged if all(review.reviewer != reviewer for review in self.reviews[key])]
