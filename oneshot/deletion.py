"""Removes jobs with their rows, cells and files, in short batches."""

import logging

from django.core.files.storage import default_storage
from django.dispatch import receiver
from django.utils import timezone

from evalsvc.core.data.db import delete_in_batches, writing
from evalsvc.core.models import Project, Review, StoredCell
from evalsvc.core.projects.deletion import project_deleted
from evalsvc.core.signals import queries_erased
from evalsvc.core.topics import forget_all
from oneshot.models import Job, Row, Slice
from oneshot.saving import NOT_WHOLE
from oneshot.selectors import same_file_jobs
from oneshot.services import cancel_job

logger = logging.getLogger(__name__)


def delete_job(job: Job) -> None:
    with writing():
        cancel_job(job)
        Job.objects.filter(pk=job.pk).update(deleted_at=timezone.now())
    _purge(job)


@receiver(project_deleted)
def delete_jobs_of(project: Project, **_: object) -> None:
    """With its trials, which are hidden until they are due to go. An upload that is being saved ends by itself."""
    for job in project.jobs.exclude(deleted_at__lte=timezone.now()).exclude(error=NOT_WHOLE):
        delete_job(job)


@receiver(queries_erased)
def delete_trials_of(project: Project, **_: object) -> None:
    """A trial may hold copies of a track's queries, and is soon made again. Only trials and deleted jobs are hidden."""
    for job in project.jobs.exclude(deleted_at=None).exclude(error=NOT_WHOLE):
        delete_job(job)


def purge_deleted_jobs() -> None:
    """Finish deletions that were interrupted, and remove what is left of uploads that were."""
    for job in Job.objects.filter(deleted_at__lte=timezone.now()).select_related("project"):
        _purge(job)


def _purge(job: Job) -> None:
    # The slices go first: once they are gone, no worker can add a cell.
    delete_in_batches(Slice.objects.filter(job=job))
    delete_in_batches(StoredCell.objects.filter(collection=job.uid))
    forget_all(job.uid)
    if not same_file_jobs(job).exists():
        delete_in_batches(Review.objects.filter(collection=job.reviews_uid))
    delete_in_batches(Row.objects.filter(job=job))
    try:
        default_storage.delete(job.dataset_path)
        default_storage.delete(job.result_path)
    except OSError as error:
        logger.warning("The files will be deleted later. job=%s error=%s", job.uid, error)
    else:
        delete_in_batches(Job.objects.filter(pk=job.pk))
