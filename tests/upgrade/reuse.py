"""Looks for the cells of the completed jobs, as a new job would, without calling the judge."""

from uuid import uuid4

from evalsvc.core.work.cells import CellStore
from evalsvc.core.work.presence import this_worker
from evalsvc.scoring.config import EMBEDDED
from evalsvc.scoring.conversation import REWRITE, standalone
from evalsvc.scoring.samples import Assignment
from oneshot.models import Job, JobStatus


def count_reusable():
    """Only what a provider was paid for. The embedded judge may change, and a job without models stores no cells."""
    counts = {"scored": 0, "found": 0}
    for job in Job.objects.filter(status=JobStatus.COMPLETED, needs_models=True).exclude(judge_name=EMBEDDED):
        rows = {row.row_id: row for row in job.rows.all()}
        values = {
            (item, name): value for item, row in rows.items() for name, value in row.scores.items() if value is not None
        }
        assignments = {item: Assignment(row.sample, tuple(job.metrics)) for item, row in rows.items()}
        _reuse_standalone_questions(job, assignments)
        cells = _store(job, assignments, job.catalogue).reusable(values)
        counts["scored"] += len(values)
        counts["found"] += sum(cell.value == values[key] for key, cell in cells.items())
    return counts


def _reuse_standalone_questions(job, assignments):
    """A turn's cells are stored under its question, so they are found only if that is."""
    rewrites = standalone.rewrites_for(assignments, job.catalogue)
    found = _store(job, rewrites, {REWRITE: standalone.REWRITING}).reusable((item, REWRITE) for item in rewrites)
    for (item, _), cell in found.items():
        rewrites[item].record(REWRITE, cell)
    standalone.adopt(assignments, rewrites)


def _store(job, assignments, catalogue):
    return CellStore(this_worker.judges[job.judge_name], job.project_id, uuid4(), assignments, catalogue)
