"""What a worker does with jobs: score their slices, then write their results."""

import logging
import math
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial

from django.core.files.storage import default_storage
from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from evalsvc.core.data.bulk import update_many
from evalsvc.core.data.db import writing
from evalsvc.core.work.backlog import Backlog, Turn
from evalsvc.core.work.batch import Batch
from evalsvc.core.work.leases import FINISHED, MAX_ATTEMPTS, Lease, LeaseLostError, claim, claimable
from evalsvc.core.work.presence import live_workers, this_worker
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.errors import JudgeOutageError, JudgeRefusedError
from evalsvc.scoring.samples import Assignment
from evalsvc.scoring.usage import Usage
from oneshot import quick, results
from oneshot.models import QUEUE, UNFINISHED, Job, JobStatus, Row, Slice
from oneshot.services import fail_jobs
from oneshot.slicing import QUICK_QUEUE

logger = logging.getLogger(__name__)

OUTAGE_PAUSE = timedelta(seconds=5)
MAX_OUTAGE = timedelta(minutes=30)


def our_jobs(needs_models: bool) -> QuerySet[Job]:
    ours = Q(worker_group__in=this_worker.record.groups)
    if not this_worker.private:
        # Writing a result needs no judge.
        ours |= Q(worker_group="") & (Q(judge_name__in=list(this_worker.judges)) | Q(rows_done=F("rows_total")))
    return Job.objects.filter(ours, status__in=UNFINISHED, needs_models=needs_models)


def _judge_of(job: Job) -> JudgeConfig:
    """A job that has begun keeps its judge, whatever that is called by now."""
    by_identity = {judge.identity: judge for judge in this_worker.judges.values()}
    return by_identity.get(job.worker_group) or this_worker.judges[job.judge_name]


def waiting_projects(needs_models: bool = True) -> Iterable[int]:
    has_slice_due = Exists(claimable(Slice.objects.filter(job=OuterRef("pk"))))
    jobs = our_jobs(needs_models)
    return (jobs.filter(has_slice_due) | claimable(jobs)).values_list("project_id", flat=True).distinct()


def claim_turn(project_id: int, needs_models: bool = True) -> Turn | None:
    jobs = our_jobs(needs_models).filter(project_id=project_id)
    if job_lease := claim(jobs):
        return Turn(job_lease, finish_job, f"job={job_lease.held.first()}")
    # Ordering by position lets a project's new job take turns with its long one.
    slices = Slice.objects.filter(job__in=jobs).order_by("position", "job_id" if needs_models else "due_at")
    may_claim = not needs_models or _is_fair_share(backlog.turns_in_hand(project_id), slices)
    if may_claim and (slice_lease := claim(slices)):
        return Turn(slice_lease, score_slice, f"job={jobs.filter(slices__in=slice_lease.pks).first()}")
    return None


def _is_fair_share(wanted: int, slices: QuerySet[Slice]) -> bool:
    """As the slices run out, hold fewer, or one worker would take the last few while the others stood idle."""
    groups = this_worker.record.groups
    workers = sum(worker.groups == groups for worker in live_workers())
    return workers < 2 or wanted <= 1 + math.ceil(claimable(slices).count() / workers)


def measure(needs_models: bool = True) -> tuple[int, datetime | None]:
    unfinished = Job.objects.filter(status__in=UNFINISHED, needs_models=needs_models)
    left = unfinished.aggregate(rows=Sum(F("rows_total") - F("rows_done"), default=0), oldest=Min("created_at"))
    return left["rows"], left["oldest"]


backlog = Backlog(QUEUE, waiting_projects, claim_turn, measure)
quick_backlog = Backlog(
    QUICK_QUEUE,
    partial(waiting_projects, needs_models=False),
    partial(claim_turn, needs_models=False),
    partial(measure, needs_models=False),
    threads=4,
    # The work is all Python, so a second thread would only contend with the first.
    threads_per_project=1,
)


def score_slice(lease: Lease[Slice]) -> None:
    with lease.fence() as held:
        piece = held.select_related("job").get()
        job = Job.objects.filter(pk=piece.job_id)
        judge = _judge_of(piece.job)
        _start(job, judge)
    if piece.attempts > MAX_ATTEMPTS:
        rows = ", ".join(map(str, piece.row_ids))
        _fail(job, lease, f"Scoring broke off {MAX_ATTEMPTS} times on rows {rows}. The worker's log has the cause.")
        return
    if not piece.job.needs_models:
        _score_quickly(piece, lease)
        return
    try:
        _score_rows(piece, lease, judge)
    except JudgeRefusedError as error:
        _fail(job, lease, str(error))
    except JudgeOutageError as error:
        _wait(job, lease, str(error))


def _start(job: QuerySet[Job], judge: JudgeConfig) -> None:
    """The first worker stamps its judge on the job. A worker with another judge then fails its next fence."""
    job.filter(status=JobStatus.PENDING).update(
        status=JobStatus.PROCESSING,
        started_at=timezone.now(),
        judge=judge.description,
        judge_id=judge.identity,
        worker_group=this_worker.uid.hex if this_worker.private else judge.identity,
    )


def _score_rows(piece: Slice, lease: Lease[Slice], judge: JudgeConfig) -> None:
    job, record = piece.job, Job.objects.filter(pk=piece.job_id)
    rows = {row.row_id: row for row in job.rows.filter(row_id__in=piece.row_ids, scored=False)}
    assignments = {row_id: Assignment(row.sample, tuple(job.metrics)) for row_id, row in rows.items()}

    def add_usage(spent: dict[int, Usage]) -> None:
        record.update(**Job.increments(sum(spent.values(), Usage())))

    def finish(row_ids: list[int]) -> None:
        done = [rows[row_id] for row_id in row_ids]
        for row in done:
            row.set_cells(assignments[row.row_id].cells)
            row.standalone_question = assignments[row.row_id].standalone_question
        with lease.fence() as held:
            _save_rows(piece, held, done)

    Batch(judge, job.project_id, job.uid, assignments, lease, add_usage, finish, job.catalogue, job.reuse).score()


def _score_quickly(piece: Slice, lease: Lease[Slice]) -> None:
    job = piece.job
    scored = quick.score_for_a_beat(job, list(job.rows.filter(row_id__in=piece.row_ids, scored=False)), lease.renew)
    for row, cells in scored.items():
        row.set_cells(cells)
    with lease.fence() as held:
        quick.store_evidence(job, scored)
        _save_rows(piece, held, list(scored))
    # If rows are left, other jobs have their turn first.
    lease.release()


def _save_rows(piece: Slice, held: QuerySet[Slice], rows: list[Row]) -> None:
    """Call this inside the lease's fence. The slice ends with its last row, and the result is due after the job's."""
    job, record = piece.job, Job.objects.filter(pk=piece.job_id)
    # Counted by what changes, since a commit that was cut off may have gone through all the same.
    unscored = set(job.rows.filter(row_id__in=piece.row_ids, scored=False).values_list("pk", flat=True))
    done = [row for row in rows if row.pk in unscored]
    for row in done:
        row.scored = True
    update_many(done, ["scores", "null_reasons", "diagnosis", "least_confidence", "standalone_question", "scored"])
    if len(done) == len(unscored):
        held.update(**FINISHED)
    record.update(rows_done=F("rows_done") + len(done), waiting_reason="", waiting_since=None)
    record.filter(rows_done=job.rows_total).update(due_at=timezone.now())


def finish_job(lease: Lease[Job]) -> None:
    with lease.fence() as held:
        job = held.select_related("project").get()
    record = Job.objects.filter(pk=job.pk)
    if job.attempts > MAX_ATTEMPTS:
        _fail(record, lease, f"Writing the result broke off {MAX_ATTEMPTS} times. The worker's log has the cause.")
        return
    job.summary, job.analysis = results.summarise_job(job), results.analyse_job(job)
    try:
        results.write_result(job, keep_alive=lease.renew)
        with lease.fence() as held:
            done = {"status": JobStatus.COMPLETED, "completed_at": timezone.now(), "waiting_reason": ""}
            held.update(**done, **FINISHED, summary=job.summary, analysis=job.analysis, waiting_since=None)
        logger.info("Job completed. job=%s", job.uid)
    except OSError as error:
        _wait(record, lease, f"The result cannot be stored: {error.strerror or error}. Run `evalsvc doctor`.")
    except LeaseLostError:
        if not record.filter(deleted_at=None).exists():
            default_storage.delete(job.result_path)


def _fail(job: QuerySet[Job], lease: Lease[Slice] | Lease[Job], reason: str) -> None:
    """Under the lease, so that a worker that stalled cannot end a job that another has taken over."""
    with lease.fence():
        fail_jobs(job, reason)


def _wait(job: QuerySet[Job], lease: Lease[Slice] | Lease[Job], reason: str) -> None:
    """Sit out an outage without using an attempt, but not for ever."""
    now = timezone.now()
    logger.warning("Job waits. job=%s reason=%s", job.first(), reason)
    lease.release(wait=OUTAGE_PAUSE)
    with writing():
        job.filter(status__in=UNFINISHED, waiting_since=None).update(waiting_since=now)
        job.filter(status__in=UNFINISHED).update(waiting_reason=reason)
        fail_jobs(job.filter(waiting_since__lt=now - MAX_OUTAGE), f"Gave up after waiting for 30 minutes. {reason}")
