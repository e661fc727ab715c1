"""Reads an upload, and decides what it will be scored on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from evalsvc.core.data.db import release_connection
from evalsvc.core.files.uploads import giving_way
from evalsvc.core.judges import is_llm
from evalsvc.core.masking import masker_of
from evalsvc.core.metrics.selectors import check_known, definitions_of
from evalsvc.core.models import Project
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.metrics import METRICS, catalogue
from evalsvc.scoring.metrics.own import Definition
from evalsvc.scoring.planner import plan
from oneshot.datasets.masking import PATTERNS_SEE_PLACEHOLDERS, mask_refusal, masked_dataset
from oneshot.datasets.problems import DatasetError, Problem
from oneshot.datasets.reader import read_dataset
from oneshot.datasets.rows import Dataset


@dataclass(frozen=True)
class Upload:
    """A file and what is asked of it. `serializers.Upload` describes and checks each field."""

    file: "UploadedFile[bytes]"
    name: str = ""
    format: str = "jsonl"
    columns: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    define: Mapping[str, Definition] = field(default_factory=dict)
    metrics: Collection[str] | None = None
    mask: Collection[str] = ()
    judge: str = DEFAULT
    reuse: bool = True


@dataclass(frozen=True)
class PlannedJob:
    dataset: Dataset
    metrics: tuple[str, ...]
    skipped: dict[str, str]
    definitions: dict[str, Definition]


def plan_job(project: Project, upload: Upload) -> PlannedJob:
    metrics = upload.metrics
    definitions, llm = _definitions(project, metrics, upload.define), is_llm(upload.judge)
    known = catalogue(definitions)
    needs_response = any("response" in known[name].inputs for name in metrics or known)
    dataset = read_upload(project, upload, needs_response)
    if upload.mask and any(definition["kind"] == "pattern" for definition in definitions.values()):
        dataset = replace(dataset, warnings=[*dataset.warnings, PATTERNS_SEE_PLACEHOLDERS])
    own_columns = {column for name in definitions for column in known[name].inputs if _any_row_has(dataset, column)}
    planned = plan({*dataset.columns, *own_columns}, metrics, known, llm)
    if not planned.metrics:
        reasons = " ".join(f"{metric}: {planned.skipped[metric]}" for metric in metrics or ())
        raise DatasetError([Problem(None, None, f"None of the metrics asked for fits this file. {reasons}")])
    return PlannedJob(dataset, planned.metrics, planned.skipped, definitions)


def read_upload(project: Project, upload: Upload, needs_response: bool) -> Dataset:
    """Masked, if the upload asks for that."""
    file, mask = upload.file, upload.mask
    release_connection()  # Waiting, parsing and storing can take a while.
    try:
        dataset = read_dataset(file.open("rb"), needs_response, upload.format, upload.columns)
    except DatasetError as error:
        if mask:
            mask_refusal(error, masker_of(project, mask))
        raise
    if not mask:
        return dataset
    with giving_way(file.size or 0):
        return masked_dataset(dataset, masker_of(project, mask))


def _definitions(
    project: Project, metrics: Collection[str] | None, define: Mapping[str, Definition]
) -> dict[str, Definition]:
    """One that comes with the upload hides the project's of the same name."""
    if metrics is None:
        return dict(define)
    on_offer = definitions_of(project) | dict(define)
    check_known("metrics", metrics, [*METRICS, *on_offer])
    return {name: definition for name, definition in on_offer.items() if name in metrics}


def _any_row_has(dataset: Dataset, column: str) -> bool:
    return any(row.sample.has(column) for row in dataset.rows)
