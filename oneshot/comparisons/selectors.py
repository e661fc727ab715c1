from typing import Any

from rest_framework.exceptions import ValidationError

from evalsvc.scoring.comparison import PairingError, Run, RunRow, compare
from oneshot.models import Job
from oneshot.selectors import scored_rows


def compare_jobs(baseline: Job, candidate: Job, **options: Any) -> dict[str, Any]:
    try:
        return compare(_as_run(baseline, "baseline"), _as_run(candidate, "candidate"), **options)
    except PairingError as error:
        raise ValidationError({"pair_by": str(error)}) from None


def _as_run(job: Job, role: str) -> Run:
    if not job.is_completed:
        raise ValidationError({role: f"Only completed jobs can be compared, and this one is {job.status}."})
    rows = [RunRow.model_validate(row, from_attributes=True) for row in scored_rows(job).iterator(100)]
    return Run(rows=rows, judge_id=job.judge_id, usage=vars(job.usage))
