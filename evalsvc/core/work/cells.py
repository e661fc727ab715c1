"""Finds and stores a batch's cells, by the digest of the judge and of what it reads."""

from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db.models import Max, Q

from evalsvc.core.models import StoredCell
from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.metrics.metric import Catalogue
from evalsvc.scoring.samples import Assignment

# A judge that failed may do better next time. One that found no claims would only say so again.
REUSABLE = Q(null_reason__in=["", NullReason.NO_CLAIMS])

# An item of the job or track, and a metric.
CellKey = tuple[int, str]


class CellStore:
    def __init__(
        self,
        judge: JudgeConfig,
        project_id: int,
        collection: UUID,
        assignments: Mapping[int, Assignment],
        catalogue: Catalogue,
    ) -> None:
        self._project_id = project_id
        self._collection = collection
        self._items = list(assignments)
        self._digests = {
            (item, metric): judge.cell_digest(assignment.sample, catalogue[metric])
            for item, assignment in assignments.items()
            for metric in assignment.metrics
        }

    def saved(self) -> dict[CellKey, Cell]:
        """What an earlier attempt at the same items left, if their text is unchanged."""
        ours = StoredCell.objects.filter(REUSABLE, collection=self._collection, item__in=self._items)
        return {
            (stored.item, stored.metric): stored.cell
            for stored in ours
            if self._digests.get((stored.item, stored.metric)) == stored.digest
        }

    def reusable(self, keys: Iterable[CellKey]) -> dict[CellKey, Cell]:
        """The project's newest cell for each of these that has been judged before."""
        wanted = {key: self._digests[key] for key in keys}
        matches = StoredCell.objects.filter(REUSABLE, project_id=self._project_id, digest__in=set(wanted.values()))
        newest = StoredCell.objects.filter(pk__in=matches.values("digest").annotate(newest=Max("pk")).values("newest"))
        earlier = {stored.digest: stored.cell for stored in newest}
        return {key: earlier[digest] for key, digest in wanted.items() if digest in earlier}

    def save(self, cells: Mapping[CellKey, Cell]) -> None:
        StoredCell.objects.bulk_create(
            [
                StoredCell(
                    project_id=self._project_id,
                    collection=self._collection,
                    item=item,
                    metric=metric,
                    digest=self._digests[item, metric],
                    value=cell.value,
                    null_reason=cell.null_reason or "",
                    evidence=cell.evidence,
                )
                for (item, metric), cell in sorted(cells.items())
            ],
            update_conflicts=True,
            unique_fields=["collection", "item", "metric"],
            update_fields=["digest", "value", "null_reason", "evidence"],
        )
