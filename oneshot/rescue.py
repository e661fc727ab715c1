"""Deals with unfinished jobs whose workers are gone, rather than leave them waiting for ever."""

import logging

from django.conf import settings
from django.db.models import F

from evalsvc.core.db import writing
from evalsvc.core.work.presence import live_workers, recent_workers, this_worker
from oneshot.models import UNFINISHED, Job
from oneshot.services import fail_jobs, start_over

logger = logging.getLogger(__name__)

RESTARTED = "The service was upgraded while this job ran, so it started again, to score all of its rows alike."
ABANDONED = (
    "No worker is left that can finish this job: the judge's settings changed, or the "
    "`evalsvc eval` that ran it was killed. Upload the file again."
)


def rescue_jobs() -> None:
    taken = Job.objects.filter(status__in=UNFINISHED).exclude(worker_group__in=["", this_worker.group])
    # The job of an `evalsvc eval` has a group of its own, and nobody waits for it once that command is gone.
    shared = taken.filter(worker_group=F("judge_id"))
    for job in shared.exclude(worker_group__in=live_workers().values("group")):
        _take_over(job)
    abandoned = taken.exclude(worker_group__in=recent_workers().values("group"))
    if this_worker.knows_who_is_gone() and abandoned.exists():
        fail_jobs(abandoned, ABANDONED)


def _take_over(job: Job) -> None:
    """An upgrade changes how the same models score. Other models are the operator's choice, not the project's."""
    unchanged = Job.objects.filter(pk=job.pk, status=job.status, worker_group=job.worker_group)
    with writing():
        if job.rows_done == job.rows_total:
            unchanged.update(worker_group="")  # Any worker can write the result.
        elif settings.JUDGE.has_the_models_of(job.judge):
            start_over(unchanged, warnings=list(dict.fromkeys([*job.warnings, RESTARTED])))
            logger.info("Job starts again after an upgrade. job=%s", job.uid)
