"""Saves a new job. A large one takes many short transactions, because SQLite has one writer and spans must get in."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from evalsvc.core.api.errors import Unavailable
from evalsvc.core.db import DATABASE_DOWN, writing
from evalsvc.core.work.wakeups import wake
from oneshot.dataset import Dataset
from oneshot.models import QUEUE, Job, Row, Slice
from oneshot.slicing import slice_rows

BATCH_CHARACTERS = 256 * 1024
BATCH_ROWS = 100
# Until its last row is in, a job is hidden as one to be deleted this much later. So a crash leaves nothing for good.
TIME_TO_SAVE = timedelta(minutes=30)


def save_job(job: Job, dataset: Dataset) -> None:
    """Nobody sees the job, and no worker takes it, before it is whole."""
    slices = [
        Slice(job=job, position=position, row_ids=row_ids, due_at=timezone.now())
        for position, row_ids in enumerate(slice_rows([row.sample for row in dataset.rows]))
    ]
    job.deleted_at = timezone.now() + TIME_TO_SAVE
    with writing():
        job.save()
    try:
        for rows in _batches(job, dataset):
            with writing():
                Row.objects.bulk_create(rows)
        _publish(job, slices)
    except Exception:
        with suppress(*DATABASE_DOWN), writing():
            Job.objects.filter(pk=job.pk).update(deleted_at=timezone.now())
        raise


def _batches(job: Job, dataset: Dataset) -> Iterator[list[Row]]:
    rows, characters = [], 0
    for row_id, row in enumerate(dataset.rows):
        sample = row.sample
        rows.append(Row(job=job, row_id=row_id, sample=sample, metadata=row.metadata))  # type: ignore[misc]
        texts = (sample.user_input, sample.response, sample.reference, *sample.retrieved_contexts, str(row.metadata))
        characters += sum(len(text or "") for text in texts)
        if characters >= BATCH_CHARACTERS or len(rows) == BATCH_ROWS:
            yield rows
            rows, characters = [], 0
    if rows:
        yield rows


def _publish(job: Job, slices: list[Slice]) -> None:
    with writing():
        if not Job.objects.filter(pk=job.pk, deleted_at__gt=timezone.now()).update(deleted_at=None):
            raise Unavailable("The job took too long to save; upload the file again.")
        Slice.objects.bulk_create(slices)
        wake(QUEUE)
    job.deleted_at = None
