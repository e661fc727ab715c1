"""Finds the placements of rows and queries."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from evalsvc.core.models import Placement


@dataclass(frozen=True)
class Fields:
    """The fields of a row or a query that a placement refers to."""

    item: str
    # It changes with the text. A row's text never does, so it has none.
    version: str | None = None

    def placement(self, placements: QuerySet[Placement]) -> QuerySet[Placement]:
        """A subquery for the outer row's or query's placement. One that was made for an older text does not count."""
        same_text = {"version": OuterRef(self.version)} if self.version else {}
        return placements.filter(item=OuterRef(self.item), **same_text)

    def among(self, placements: QuerySet[Placement]) -> Q:
        # The first test lets the database start from a small topic, and not walk a whole track.
        return Q(Q(**{f"{self.item}__in": placements.values("item")}), Exists(self.placement(placements)))


ROW = Fields("row_id")
QUERY = Fields("pk", "sample_digest")


def placed_in(collection: UUID, topic: UUID) -> QuerySet[Placement]:
    return Placement.objects.filter(topic__uid=topic, topic_set__collection=collection)
