"""What topics need of a job or a track."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar, Self
from uuid import UUID

from django.db.models import Case, Exists, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce, Concat, Left, Length, Right
from django.db.models.lookups import GreaterThan

from evalsvc.core.data.db import in_parts
from evalsvc.core.data.small_talk import SMALL_TALK
from evalsvc.core.models import Placement, TopicSet
from evalsvc.core.topics.selectors import Fields
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.topics.trends import Trend

# Of a longer question, only the start and the end are read.
MAX_CHARS = 500

ASKS_NOTHING = Q(user_input="") | SMALL_TALK
_WHOLE = Coalesce("standalone_question", "user_input")
_ENDS = Concat(Left(_WHOLE, MAX_CHARS // 2), Value(" … "), Right(_WHOLE, MAX_CHARS // 2), output_field=TextField())
QUESTION = Case(When(GreaterThan(Length(_WHOLE), MAX_CHARS), then=_ENDS), default=_WHOLE)


@dataclass(frozen=True)
class Question:
    item: int
    version: str
    text: str

    @cached_property
    def digest(self) -> int:
        """Stored, so it must not change."""
        plain = " ".join(self.text.casefold().split())
        return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest(), signed=True)


class Source(ABC):
    """A job's scored rows, or a track's scored queries. All of them are placed, but a report shows the chosen ones."""

    # Its key in the setting TOPIC_SOURCES.
    kind: ClassVar[str]
    fields: ClassVar[Fields]
    # How often a worker looks for new questions, where there can be any.
    revisit_after: ClassVar[timedelta | None] = None

    uid: UUID
    project_id: int

    @classmethod
    @abstractmethod
    def find(cls, uid: UUID) -> Self | None:
        """None once it is deleted."""

    @abstractmethod
    def scored(self, since: datetime | None = None) -> QuerySet[Any]:
        """`since` may leave out those that were scored before then."""

    @abstractmethod
    def language_sample(self, size: int) -> list[int]:
        """The items whose languages choose the model."""

    @abstractmethod
    def with_keys(self, items: list[int]) -> QuerySet[Any]: ...

    @abstractmethod
    def chosen(self) -> QuerySet[Any]: ...

    @abstractmethod
    def count_unscored(self) -> int:
        """Those that would be chosen if they had been scored."""

    @abstractmethod
    def metrics(self) -> Mapping[str, Metric]: ...

    def counted_scores(self) -> Mapping[str, Q]:
        """Whose scores count, for any metric on which not all do."""
        return {}

    def hold_up(self) -> str:
        """Why its topics cannot be looked for yet."""
        return ""

    def trends(self, topic_set: TopicSet) -> Mapping[int, Trend]:
        return {}

    def unplaced(self, topic_set: TopicSet) -> "QuerySet[Any, int]":
        placed = Exists(self.fields.placement(Placement.objects.filter(topic_set=topic_set)))
        unplaced = self.scored(topic_set.placed_until).filter(~placed).exclude(ASKS_NOTHING)
        return unplaced.values_list(self.fields.item, flat=True)

    def questions(self, items: Iterable[int]) -> dict[int, Question]:
        """Of those that are still there, in the order given."""
        keys = list(items)
        columns = (self.fields.item, self.fields.version or Value(""), QUESTION)
        read = (Question(*row) for some in in_parts(keys) for row in self.with_keys(some).values_list(*columns))
        found = {question.item: question for question in read}
        return {key: found[key] for key in keys if key in found}
