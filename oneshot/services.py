"""Dry runs, and creating, renaming, ending and retrying jobs."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone

from evalsvc.core.api.errors import TooMany, Unavailable
from evalsvc.core.data.db import lock, writing
from evalsvc.core.files import disk
from evalsvc.core.masking import masked, masker_of
from evalsvc.core.models import Project
from evalsvc.core.work.leases import FINISHED
from evalsvc.core.work.presence import this_worker
from evalsvc.core.work.wakeups import wake
from evalsvc.scoring.estimate import estimate_usage
from evalsvc.scoring.metrics import catalogue
from evalsvc.scoring.text import storable
from oneshot.datasets.masking import as_file
from oneshot.datasets.rows import Dataset
from oneshot.models import QUEUE, UNFINISHED, Job, JobStatus, Row, Slice
from oneshot.planning import Upload, plan_job, read_upload
from oneshot.saving import save_job

logger = logging.getLogger(__name__)

CANCELLED = "cancelled"
NOT_STARTED: dict[str, Any] = {
    "status": JobStatus.PENDING,
    "rows_done": 0,
    "judge": None,
    "worker_group": "",
    "error": "",
    "waiting_reason": "",
    "waiting_since": None,
}
# Fewer than the web server has threads, so that uploads to a hung bucket leave some for polls and traces.
_uploads = threading.BoundedSemaphore(24)


@contextmanager
def _upload_slot() -> Iterator[None]:
    if not _uploads.acquire(blocking=False):
        raise Unavailable("The server is busy with other uploads; try again shortly.")
    try:
        yield
    finally:
        _uploads.release()


@_upload_slot()
def create_job(
    project: Project, upload: Upload, *, scored_again_from: Job | None = None, hidden_until: datetime | None = None
) -> Job:
    """Check the whole file, then store it and queue its rows. A `DatasetError` leaves nothing behind."""
    if project.jobs.filter(status__in=UNFINISHED).count() >= settings.MAX_UNFINISHED_JOBS:
        raise TooMany(
            f"This project has {settings.MAX_UNFINISHED_JOBS} unfinished jobs; wait for one to end, or cancel one."
        )
    # The file, its rows, and those again in the database's log. Saving asks again, by the rows' real size.
    disk.require_room(3 * (upload.file.size or 0))
    planned = plan_job(project, upload)
    dataset = planned.dataset
    upload = _as_stored(project, upload, dataset)
    job = Job(
        project=project,
        name=upload.name[:200],
        reuse=upload.reuse,
        judge_name=upload.judge,
        scored_again_from=scored_again_from,
        first_uid=scored_again_from.reviews_uid if scored_again_from else None,
        params=dict(upload.params),
        format=upload.format,
        column_map=dict(upload.columns),
        mask=list(upload.mask),
        columns=dataset.columns,
        definitions=planned.definitions,
        metrics=list(planned.metrics),
        metrics_skipped=planned.skipped,
        warnings=dataset.warnings,
        rows_total=len(dataset.rows),
        worker_group=this_worker.uid.hex if this_worker.private else "",
    )
    save_job(job, dataset, upload.file, hidden_until)
    logger.info("Job created. job=%s rows=%s", job.uid, job.rows_total)
    return job


def _as_stored(project: Project, upload: Upload, dataset: Dataset) -> Upload:
    """With a name, and with none of the personal data that it asks to have masked."""
    name = upload.name or storable(upload.file.name or "")
    if not upload.mask:
        return replace(upload, name=name)
    masker = masker_of(project, upload.mask)
    return replace(
        upload,
        file=as_file(dataset),
        format="jsonl",
        name=masker.text(name),
        params=masker.value(dict(upload.params)),
        columns=masker.value(dict(upload.columns)),
    )


def score_again(job: Job, judge: str) -> Job:
    """A new job on the same file and metrics. The first keeps its scores."""
    suffix = f" ({judge})"
    with default_storage.open(job.dataset_path) as stored:
        upload = Upload(
            UploadedFile(stored, job.name, size=stored.size),
            name=job.name.removesuffix(f" ({job.judge_name})")[: 200 - len(suffix)] + suffix,
            format=job.format,
            # A masked job's file has our names already.
            columns={} if job.mask else job.column_map,
            params=job.params,
            define=job.definitions,
            # With the rubrics that the first judge had to skip.
            metrics=list({*job.metrics, *job.definitions}),
            mask=job.mask,
            judge=judge,
            reuse=job.reuse,
        )
        return create_job(job.project, upload, scored_again_from=job)


def read_rows(project: Project, upload: Upload) -> dict[str, Any]:
    """Hand a file back as rows, so that a client which has yet to answer its questions needs no reader of its own."""
    dataset = read_upload(project, upload, needs_response=False)
    return {"rows": [row.as_object() for row in dataset.rows], "warnings": dataset.warnings}


@_upload_slot()
def estimate_job(project: Project, upload: Upload) -> dict[str, Any]:
    """Check the file as an upload would, and say what it would cost. Nothing is stored."""
    planned = plan_job(project, upload)
    samples = (row.sample for row in planned.dataset.rows)
    return {
        "rows_total": len(planned.dataset.rows),
        "columns_detected": planned.dataset.columns,
        "metrics_planned": planned.metrics,
        "metrics_skipped": planned.skipped,
        "warnings": planned.dataset.warnings,
        "usage": estimate_usage(samples, planned.metrics, catalogue(planned.definitions)),
    }


def rename_job(job: Job, name: str) -> None:
    with writing():
        Job.objects.filter(pk=job.pk).update(name=masked(job, name)[:200])


def fail_jobs(jobs: QuerySet[Job], error: str) -> int:
    """End those that are unfinished. Their workers notice at their next beat, and stop."""
    with writing():
        ended = Job.objects.filter(pk__in=lock(jobs.filter(status__in=UNFINISHED)))
        uids = list(ended.values_list("uid", flat=True))
        ended.update(status=JobStatus.FAILED, error=error, waiting_reason="", waiting_since=None)
    for uid in uids:
        logger.log(logging.INFO if error == CANCELLED else logging.WARNING, "Job failed. job=%s error=%s", uid, error)
    return len(uids)


def cancel_job(job: Job) -> None:
    """A job that has already ended stays as it is."""
    fail_jobs(Job.objects.filter(pk=job.pk), CANCELLED)


def retry_job(job: Job) -> bool:
    return start_over(Job.objects.filter(pk=job.pk, status=JobStatus.FAILED, deleted_at=None))


def start_over(job: QuerySet[Job], **changes: object) -> bool:
    """Queue every slice again. The cells that the job has are kept, unless the judge has changed."""
    with writing():
        # Slices before their job, in the order in which workers lock them.
        if not Slice.objects.filter(job__in=job).update(**FINISHED | {"due_at": timezone.now()}):
            return False
        Row.objects.filter(job__in=job).update(scored=False)
        job.update(**FINISHED, **NOT_STARTED, **changes)
        wake(QUEUE)
    return True
