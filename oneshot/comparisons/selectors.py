from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rest_framework.exceptions import ValidationError

from evalsvc.core.metrics.selectors import check_known
from evalsvc.scoring.comparison import ComparisonError, Run, RunRow, compare, rank
from oneshot.models import Job
from oneshot.selectors import scored_rows


def compare_runs(baseline: Run, candidate: Run, **options: Any) -> dict[str, Any]:
    check_known("metrics", options.get("metrics"), {**baseline.catalogue, **candidate.catalogue})
    with _as_bad_input():
        return compare(baseline, candidate, **options)


def rank_jobs(jobs: Sequence[Job], **options: Any) -> dict[str, Any]:
    # All are checked before the first is read.
    for job in jobs:
        _check_completed(job, "jobs")
    with _as_bad_input():
        return rank((run_of(job, "jobs") for job in jobs), **options)


def run_of(job: Job, parameter: str) -> Run:
    _check_completed(job, parameter)
    return Run(
        rows=[RunRow.model_validate(row, from_attributes=True) for row in scored_rows(job).iterator(100)],
        eval_uid=str(job.uid),
        name=job.name,
        params=job.params,
        definitions=job.definitions,
        judge_id=job.judge_id,
        usage=vars(job.usage),
    )


def _check_completed(job: Job, parameter: str) -> None:
    if not job.is_completed:
        raise ValidationError({parameter: f"Only completed jobs can be compared, and {job.uid} is {job.status}."})


@contextmanager
def _as_bad_input() -> Iterator[None]:
    try:
        yield
    except ComparisonError as error:
        raise ValidationError({error.option: str(error)}) from None
