"""What reviews need of a job or a track."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from evalsvc.core.masking import Owner
from evalsvc.core.models import Review, ScoredSample
from evalsvc.scoring.metrics.metric import Catalogue
from evalsvc.scoring.statistics.good_rate import Population

# How the API names a row or a query: by `row_id`, or by `trace_id` and `position`.
Address = Mapping[str, Any]


@dataclass(frozen=True)
class Item:
    """A row or a query, without its long texts."""

    key: int
    address: Address
    user_input: str
    scores: Mapping[str, float]
    # It changes with the text. A row's never does, and has none.
    digest: str = ""


@dataclass(frozen=True)
class Judged:
    """What one judge made of some items on one metric."""

    judge: Mapping[str, str]
    scores: Mapping[int, float]
    # On all its metrics, since they share calls. None where scores were reused, which hides their cost.
    tokens_per_item: float | None
    eval_uid: UUID | None = None


class Collection(ABC):
    """A job's rows, or the scored queries of a track's time range."""

    owner: Owner
    uid: UUID
    project_id: int
    catalogue: Catalogue
    since: datetime | None = None
    until: datetime | None = None

    @property
    def reviews(self) -> QuerySet[Review]:
        """Those outside the time range too."""
        return Review.objects.filter(collection=self.uid)

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    def left_out(self) -> dict[str, int]:
        """How many more there are that cannot be reviewed, by the reason."""
        return {}

    def keep(self, keys: set[int]) -> set[int]:
        """Those that still exist. They cannot be deleted until the transaction ends. A job loses no single row."""
        return keys

    @abstractmethod
    def warnings(self, metric: str) -> list[str]:
        """Why its scores cannot be taken as they stand."""

    @abstractmethod
    def queue(self, count: int) -> list[int]:
        """The keys of the first items, in a random order that never changes."""

    @abstractmethod
    def items(self, keys: Iterable[int]) -> dict[int, Item]:
        """Those of them that are in the collection."""

    @abstractmethod
    def find(self, addresses: Iterable[Address]) -> list[Item | None]: ...

    @abstractmethod
    def records(self, keys: Iterable[int]) -> Mapping[int, ScoredSample]:
        """The whole rows or queries, without their evidence."""

    @abstractmethod
    def population(self, metric: str) -> Population: ...

    @abstractmethod
    def judges(self, metric: str, keys: Iterable[int]) -> list[Judged]: ...
