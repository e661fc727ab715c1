"""Reads an upload, and decides what it will be scored on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from django.core.files.uploadedfile import UploadedFile

from evalsvc.core.data.db import release_connection
from evalsvc.core.files.uploads import giving_way
from evalsvc.core.judges import is_llm
from evalsvc.core.masking import masker_of
from evalsvc.core.metrics.selectors import check_known, definitions_of
from evalsvc.core.models import Project
from evalsvc.scoring.metrics import METRICS, catalogue
from evalsvc.scoring.metrics.own import Definition
from evalsvc.scoring.planner import plan
from oneshot.dataset import Dataset, read_dataset
from oneshot.masking import PATTERNS_SEE_PLACEHOLDERS, mask_refusal, masked_dataset
from oneshot.problems import DatasetError, Problem


@dataclass(frozen=True)
class PlannedJob:
    dataset: Dataset
    metrics: tuple[str, ...]
    skipped: dict[str, str]
    definitions: dict[str, Definition]


def plan_job(
    project: Project,
    file: "UploadedFile[bytes]",
    format: str,
    columns: Mapping[str, str] | None,
    metrics: Collection[str] | None,
    define: Mapping[str, Definition] | None,
    judge: str,
    mask: Collection[str],
) -> PlannedJob:
    definitions, llm = _definitions(project, metrics, define or {}), is_llm(judge)
    known = catalogue(definitions)
    needs_response = any("response" in known[name].inputs for name in metrics or known)
    release_connection()  # Waiting, parsing and storing can take a while.
    dataset = read_upload(project, file, needs_response, format, columns, mask)
    if mask and any(definition["kind"] == "pattern" for definition in definitions.values()):
        dataset = replace(dataset, warnings=[*dataset.warnings, PATTERNS_SEE_PLACEHOLDERS])
    own_columns = {column for name in definitions for column in known[name].inputs if _any_row_has(dataset, column)}
    planned = plan({*dataset.columns, *own_columns}, metrics, known, llm)
    if not planned.metrics:
        reasons = " ".join(f"{metric}: {planned.skipped[metric]}" for metric in metrics or ())
        raise DatasetError([Problem(None, None, f"None of the metrics asked for fits this file. {reasons}")])
    return PlannedJob(dataset, planned.metrics, planned.skipped, definitions)


def read_upload(
    project: Project,
    file: "UploadedFile[bytes]",
    needs_response: bool,
    format: str,
    columns: Mapping[str, str] | None,
    mask: Collection[str],
) -> Dataset:
    try:
        dataset = read_dataset(file.open("rb"), needs_response, format, columns)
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
