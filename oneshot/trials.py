"""Tries a metric on a few rows. A trial is a job that no list shows, since only workers can reach a judge."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from pydantic_core import to_json

from evalsvc.core.data.selectors import one_or_404
from evalsvc.core.models import Project
from evalsvc.scoring.columns import COLUMNS
from evalsvc.scoring.metrics.own import Definition
from evalsvc.scoring.samples import Sample
from oneshot.models import Job
from oneshot.planning import Upload
from oneshot.services import create_job

TRIAL_ROWS = 5
# Then the sweeper deletes it.
LIFETIME = timedelta(minutes=15)


def start_trial(project: Project, name: str, definition: Definition, samples: Iterable[Sample], judge: str) -> Job:
    content = b"".join(to_json(_row(sample, definition.get("column"))) + b"\n" for sample in samples)
    upload = Upload(SimpleUploadedFile("trial.jsonl", content), metrics=[name], define={name: definition}, judge=judge)
    return create_job(project, upload, hidden_until=timezone.now() + LIFETIME)


def trial_of(project: Project, uid: str) -> Job:
    return one_or_404(project.jobs.filter(deleted_at__gt=timezone.now()), uid=uid)


def _row(sample: Sample, own_column: str | None) -> dict[str, Any]:
    own = {own_column: sample.metadata.get(own_column)} if own_column else {}
    return own | {column: sample.value(column) for column in COLUMNS if sample.has(column)}
