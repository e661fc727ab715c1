"""Scores the rows of a job that needs no model, without the engine.

Such a score costs less to work out again than to look up. So nothing is reused, and a cell is stored only for its
evidence.
"""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

from evalsvc.core.data.bulk import insert_many
from evalsvc.core.models import StoredCell
from evalsvc.core.work.batch import BEAT_SECONDS
from evalsvc.scoring.cells import Cell
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.samples import Sample
from evalsvc.scoring.scorer import score_cell
from oneshot.models import Job, Row

CellsByRow = dict[Row, dict[str, Cell]]


def score_for_a_beat(job: Job, rows: Sequence[Row], keep_alive: Callable[[], object]) -> CellsByRow:
    """At least the first row. Slow patterns must outlast neither the lease nor a cancellation, even within one row."""
    metrics = [job.catalogue[name] for name in job.metrics]
    samples = ((row, row.sample.judged) for row in rows)
    unscored = ((row, sample, metric) for row, sample in samples for metric in metrics)
    scored: CellsByRow = {row: {} for row in rows}
    asyncio.run(_score(unscored, scored))
    while rows and len(scored[rows[0]]) < len(metrics):
        keep_alive()
        asyncio.run(_score(unscored, scored))
    return {row: cells for row, cells in scored.items() if len(cells) == len(metrics)}


async def _score(unscored: Iterator[tuple[Row, Sample, Metric]], scored: CellsByRow) -> None:
    deadline = time.monotonic() + BEAT_SECONDS
    for row, sample, metric in unscored:
        scored[row][metric.name] = await score_cell(sample, metric)
        if time.monotonic() > deadline:
            return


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
