"""Deals with unfinished jobs whose workers are gone, rather than leave them waiting for ever."""

import logging

from django.db.models import F

from evalsvc.core.data.db import writing
from evalsvc.core.work.presence import groups_of, live_workers, recent_workers, this_worker
from oneshot.models import UNFINISHED, Job, JobStatus
from oneshot.services import fail_jobs, start_over

logger = logging.getLogger(__name__)

RESTARTED = "The service was upgraded while this job ran, so it started again, to score all of its rows alike."
ABANDONED = (
    "No worker is left that can finish this job: the judge's settings changed, or the "
    "`evalsvc eval` that ran it was killed. Upload the file again."
)
NO_SUCH_JUDGE = "No worker has the judge that this job names. Score it again with another."


def rescue_jobs() -> None:
    unfinished = Job.objects.filter(status__in=UNFINISHED)
    taken = unfinished.exclude(worker_group__in=["", *this_worker.record.groups])
    # The job of an `evalsvc eval` has a group of its own, and nobody waits for it once that command is gone.
    shared = taken.filter(worker_group=F("judge_id"))
    for job in shared.exclude(worker_group__in=groups_of(live_workers())):
        _take_over(job)
    workers = [this_worker.record, *recent_workers()]
    names = {name for worker in workers if not worker.private for name in worker.judges}
    abandoned = taken.exclude(worker_group__in=groups_of(workers))
    unjudged = unfinished.filter(worker_group="", status=JobStatus.PENDING).exclude(judge_name__in=names)
    for jobs, error in ((abandoned, ABANDONED), (unjudged, NO_SUCH_JUDGE)):
        if this_worker.knows_who_is_gone() and jobs.exists():
            fail_jobs(jobs, error)


def _take_over(job: Job) -> None:
    """An upgrade changes how the same models score. Other models are the operator's choice, not the project's."""
    unchanged = Job.objects.filter(pk=job.pk, status=job.status, worker_group=job.worker_group)
    with writing():
        if job.rows_done == job.rows_total:
            unchanged.update(worker_group="")  # Any worker can write the result.
        elif (judge := this_worker.judges.get(job.judge_name)) and judge.has_the_models_of(job.judge):
            start_over(unchanged, warnings=list(dict.fromkeys([*job.warnings, RESTARTED])))
            logger.info("Job starts again after an upgrade. job=%s", job.uid)
