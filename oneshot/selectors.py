"""Reads. Each starts from a project, or from a job that was found through one."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db.models import F, Q, QuerySet

from evalsvc.core.data.metadata import with_metadata
from evalsvc.core.data.selectors import evidence_of, mentioning, one_or_404, score_of
from evalsvc.core.masking import holds_any, masked, masked_filters, stored_forms
from evalsvc.core.metrics.selectors import check_known
from evalsvc.core.models import Project
from evalsvc.core.topics.selectors import ROW, placed_in
from oneshot.models import Job, Row


def jobs_of(project: Project, params: Mapping[str, str] | None = None, status: str | None = None) -> QuerySet[Job]:
    with_params = [holds_any(key, stored_forms(project, key, value), "params") for key, value in (params or {}).items()]
    jobs = project.jobs.filter(*with_params, deleted_at=None)
    return jobs.filter(status=status) if status else jobs


def job_of(project: Project, uid: str) -> Job:
    return one_or_404(jobs_of(project), uid=uid)


def same_file_jobs(job: Job) -> QuerySet[Job]:
    """The job that a file came with, and those that scored it again."""
    return jobs_of(job.project).filter(Q(uid=job.reviews_uid) | Q(first_uid=job.reviews_uid))


def row_of(job: Job, row_id: int) -> Row:
    return with_evidence(job, [one_or_404(scored_rows(job), row_id=row_id)])[0]


def scored_rows(
    job: Job,
    worst: str | None = None,
    diagnosis: str | None = None,
    *,
    text: str = "",
    null_on: str = "",
    meta: Mapping[str, str] | None = None,
    topic: UUID | None = None,
) -> QuerySet[Row]:
    rows = with_metadata(job.rows.filter(scored=True), masked_filters(job, meta or {}))
    if topic:
        rows = rows.filter(ROW.among(placed_in(job.uid, topic)))
    if text:
        rows = rows.filter(mentioning(masked(job, text)))
    if null_on:
        rows = rows.filter(null_reasons__has_key=null_on)
    if diagnosis:
        rows = rows.filter(diagnosis=diagnosis)
    if worst is None:
        return rows.order_by("row_id")
    check_known("worst", [worst], job.catalogue)
    score = score_of(worst)
    worst_first = score.asc if job.catalogue[worst].higher_is_better else score.desc
    ties = [F("least_confidence").asc(nulls_last=True)] if worst == "faithfulness" else []
    return rows.order_by(worst_first(nulls_last=True), *ties, "row_id")


def scores_by_metric(job: Job) -> dict[str, list[float]]:
    rows = list(job.rows.order_by("row_id").values_list("scores", flat=True))
    return {metric: [scores[metric] for scores in rows if metric in scores] for metric in job.metrics}


def with_evidence(job: Job, rows: Sequence[Row]) -> Sequence[Row]:
    evidence = evidence_of(job.uid, [row.row_id for row in rows])
    for row in rows:
        row.evidence = evidence[row.row_id]
    return rows
