"""Scores the rows of a job that needs no model, without the engine.

Such a score costs less to work out again than to look up. So nothing is reused, and a cell is stored only for its
evidence.
"""

import asyncio
import time
from collections.abc import Mapping, Sequence

from evalsvc.core.data.bulk import insert_many
from evalsvc.core.models import StoredCell
from evalsvc.core.work.batch import BEAT_SECONDS
from evalsvc.scoring.cells import score_cell
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.samples import Cell
from oneshot.models import Job, Row

CellsByRow = dict[Row, dict[str, Cell]]


def score_for_a_beat(job: Job, rows: Sequence[Row]) -> CellsByRow:
    """At least the first row. A slow pattern must outlast neither the lease nor a cancellation."""
    return asyncio.run(_score(rows, [job.catalogue[name] for name in job.metrics]))


async def _score(rows: Sequence[Row], metrics: list[Metric]) -> CellsByRow:
    scored, deadline = {}, time.monotonic() + BEAT_SECONDS
    for row in rows:
        sample = row.sample.judged
        scored[row] = {metric.name: await score_cell(sample, metric) for metric in metrics}
        if time.monotonic() > deadline:
            break
    return scored


def store_evidence(job: Job, scored: Mapping[Row, Mapping[str, Cell]]) -> None:
    """Call this inside the lease's fence. A job that is retried has cells from before."""
    StoredCell.objects.filter(collection=job.uid, item__in=[row.row_id for row in scored]).delete()
    with_evidence = [
        {"item": row.row_id, "metric": name, **vars(cell), "null_reason": str(cell.null_reason or "")}
        for row, cells in scored.items()
        for name, cell in cells.items()
        if cell.evidence
    ]
    insert_many(StoredCell(project_id=job.project_id, collection=job.uid), with_evidence)
