"""Saves a new job. A large one takes many short transactions, because SQLite has one writer and spans must get in."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from evalsvc.core.api.errors import Unavailable
from evalsvc.core.data.db import DATABASE_DOWN, release_connection, writing
from evalsvc.core.files import disk, storage
from evalsvc.core.files.uploads import giving_way
from evalsvc.core.work.wakeups import wake
from oneshot.datasets.rows import Dataset, DatasetRow
from oneshot.models import QUEUE, Job, JobStatus, Row, Slice
from oneshot.slicing import QUICK_QUEUE, slice_quick_rows, slice_rows

BATCH_CHARACTERS = 256 * 1024
BATCH_ROWS = 100
# Until its last row is in, a job is hidden as one to be deleted this much later. So a crash leaves nothing for good.
TIME_TO_SAVE = timedelta(minutes=30)
NOT_WHOLE = "The upload is still being saved, or broke off."


def save_job(job: Job, dataset: Dataset, file: "UploadedFile[bytes]", hidden_until: datetime | None = None) -> None:
    """Nobody sees the job, and no worker takes it, before it is whole. A hidden one is deleted when its time is up."""
    job.needs_models = any(job.catalogue[name].needs_models for name in job.metrics)
    _begin(job, file)
    # A compressed file, or a table with its names said once, is smaller than its rows.
    size = max(file.size or 0, sum(map(_characters, dataset.rows)))
    try:
        with giving_way(size):
            # Asked again, since uploads that came together all saw the same room.
            disk.require_room(2 * size)
            for rows in _batches(job, dataset):
                with writing():
                    Row.objects.bulk_create(rows)
            _publish(job, dataset, hidden_until)
    except Exception:
        with suppress(*DATABASE_DOWN), writing():
            Job.objects.filter(pk=job.pk).update(deleted_at=timezone.now())
        default_storage.delete(job.dataset_path)
        raise


def _begin(job: Job, file: "UploadedFile[bytes]") -> None:
    """The record comes before the file, since only the record leads the sweeper to it."""
    # As a failed job it counts towards no quota and no backlog.
    job.status, job.error, job.deleted_at = JobStatus.FAILED, NOT_WHOLE, timezone.now() + TIME_TO_SAVE
    with writing():
        job.save()
    release_connection()  # Storing, and waiting for other uploads, can take a while.
    try:
        storage.store(job.dataset_path, file)
    except Exception:
        with suppress(*DATABASE_DOWN), writing():
            job.delete()
        raise


def _batches(job: Job, dataset: Dataset) -> Iterator[list[Row]]:
    rows, characters = [], 0
    for row_id, row in enumerate(dataset.rows):
        rows.append(Row(job=job, row_id=row_id, sample=row.sample, metadata=row.metadata))  # type: ignore[misc]
        characters += _characters(row)
        if characters >= BATCH_CHARACTERS or len(rows) == BATCH_ROWS:
            yield rows
            rows, characters = [], 0
    if rows:
        yield rows


def _characters(row: DatasetRow) -> int:
    sample = row.sample
    texts = (sample.user_input, sample.response, sample.reference, *sample.retrieved_contexts, str(row.metadata))
    return sum(len(text or "") for text in texts)


def _publish(job: Job, dataset: Dataset, hidden_until: datetime | None) -> None:
    samples = [row.sample for row in dataset.rows]
    sliced = slice_rows(samples) if job.needs_models else slice_quick_rows(len(samples))
    slices = [
        Slice(job=job, position=position, row_ids=row_ids, due_at=timezone.now())
        for position, row_ids in enumerate(sliced)
    ]
    with writing():
        in_time = Job.objects.filter(pk=job.pk, deleted_at__gt=timezone.now())
        if not in_time.update(status=JobStatus.PENDING, error="", deleted_at=hidden_until):
            raise Unavailable("The job took too long to save; upload the file again.")
        Slice.objects.bulk_create(slices)
        wake(QUEUE if job.needs_models else QUICK_QUEUE)
    job.status, job.error, job.deleted_at = JobStatus.PENDING, "", hidden_until
