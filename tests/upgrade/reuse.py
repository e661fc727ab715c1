"""Looks for the cells of a data folder's completed jobs, as a new job would, without calling the judge.

`python -m tests.upgrade.reuse` migrates EVALSVC_DATA_DIR, and prints how many have a value and how many were found.
"""

from uuid import uuid4

from evalsvc.cli.startup import start_django


def count():
    from django.conf import settings

    from evalsvc.core.work.cells import CellStore
    from evalsvc.scoring.samples import Assignment
    from oneshot.models import Job, JobStatus

    scored = found = 0
    for job in Job.objects.filter(status=JobStatus.COMPLETED):
        rows = {row.row_id: row for row in job.rows.all()}
        values = {
            (item, name): value for item, row in rows.items() for name, value in row.scores.items() if value is not None
        }
        assignments = {item: Assignment(row.sample, tuple(job.metrics)) for item, row in rows.items()}
        cells = CellStore(settings.JUDGE, job.project_id, uuid4(), assignments, job.catalogue).reusable(values)
        scored += len(values)
        found += sum(cell.value == values[key] for key, cell in cells.items())
    return scored, found


if __name__ == "__main__":
    start_django()
    print(*count())
