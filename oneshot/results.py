"""A finished job's summary and its `result.json`."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from pydantic_core import to_json

from evalsvc.core.data.refusals import right_refusals
from evalsvc.core.data.small_talk import HARMLESS_SMALL_TALK, SMALL_TALK
from evalsvc.core.files import storage
from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.columns import ID_COLUMNS, is_blank
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.samples import Sample
from evalsvc.scoring.scorer import DECIMALS
from evalsvc.scoring.statistics.summary import Summary, histogram_of, interval_of, summarise
from oneshot import selectors
from oneshot.models import Job, Row
from oneshot.serializers import ScoredRow
from oneshot.slicing import QUICK_SLICE_ROWS

ROWS_AT_ONCE = 25


def summarise_job(job: Job) -> dict[str, Summary]:
    return {metric: summarise(scores) for metric, scores in selectors.scores_by_metric(job).items()}


def analyse_job(job: Job) -> dict[str, Any]:
    null_reasons = list(job.rows.values_list("null_reasons", flat=True))
    refusals, without_ids = right_refusals(job.rows.all()), _without_retrieved_ids(job)
    metrics = {
        metric: {
            "ci95": interval_of(scores),
            "histogram": histogram_of(scores),
            "nulls": Counter(row[metric] for row in null_reasons if metric in row),
            "nothing_retrieved": without_ids if _reads_ids(metric, job) else _without_contexts(metric, job, refusals),
            **(_about_refusals(metric, scores, refusals) if refusals else {}),
        }
        for metric, scores in selectors.scores_by_metric(job).items()
    }
    answers = job.rows.exclude(response=None).values_list("response", flat=True).iterator(100)
    small_talk = job.rows.filter(HARMLESS_SMALL_TALK).count()
    return {
        "metrics": metrics,
        "diagnoses": Counter(job.rows.values_list("diagnosis", flat=True)),
        "empty_answers": sum(is_blank(answer or "") for answer in answers),
        **({"small_talk": small_talk} if small_talk else {}),
    }


def _about_refusals(metric: str, scores: list[float], refusals: list[Row]) -> dict[str, Any]:
    """Ragas does not know that a refusal can be right. Its scores stand, and this says what they cost."""
    about: dict[str, Any] = {
        "right_refusals": sum(row.null_reasons.get(metric) == NullReason.NO_CLAIMS for row in refusals)
    }
    theirs = [row.scores[metric] for row in refusals if metric in row.scores]
    if metric in STANDARD and theirs:
        about["scored_refusals"] = len(theirs)
        if others := len(scores) - len(theirs):
            about["mean_without_refusals"] = round(max(0.0, sum(scores) - sum(theirs)) / others, DECIMALS)
    return about


def _reads_ids(metric: str, job: Job) -> bool:
    return job.catalogue[metric].inputs == ID_COLUMNS


def _without_retrieved_ids(job: Job) -> int:
    """The rows that name their right documents, and do not say what was found. It may well have been nothing."""
    if not any(_reads_ids(metric, job) for metric in job.metrics):
        return 0
    samples = map(Sample("", None).with_metadata, job.rows.values_list("metadata", flat=True).iterator(100))
    return sum(sample.has("reference_context_ids") and not sample.has("retrieved_context_ids") for sample in samples)


def _without_contexts(metric: str, job: Job, refusals: list[Row]) -> int:
    """The `missing_input` nulls of a metric that lack nothing but what the retriever failed to find.

    Behind a right refusal there was nothing to find.
    """
    inputs = job.catalogue[metric].inputs
    if "retrieved_contexts" not in inputs:
        return 0
    found_nothing = job.rows.filter(~SMALL_TALK, nothing_retrieved=True, retrieved_contexts=[])
    rows = found_nothing.exclude(pk__in=[row.pk for row in refusals])
    return (rows.exclude(reference="") if "reference" in inputs else rows).count()


def write_result(job: Job, keep_alive: Callable[[], None]) -> None:
    """Evidence can run to 100 MB, so the file is built on disk a few rows at a time."""
    with tempfile.TemporaryFile() as file:
        for part in _result_parts(job):
            file.write(part.encode())
            keep_alive()
        storage.store(job.result_path, file)


def _result_parts(job: Job) -> Iterator[str]:
    about = {"eval_uid": job.uid, "name": job.name, "params": job.params, "definitions": job.definitions}
    about |= {"judge": job.judge, "judge_id": job.judge_id, "usage": job.usage}
    findings = {"warnings": job.all_warnings, "summary": job.summary, "analysis": job.analysis}
    yield "{"
    for name, value in (about | findings).items():
        yield f'\n  "{name}": {_indented(value, depth=1)},'
    yield '\n  "rows": ['
    # Only a judge gives much evidence.
    step = ROWS_AT_ONCE if job.needs_models else QUICK_SLICE_ROWS
    for start in range(0, job.rows_total, step):
        rows = list(selectors.scored_rows(job).filter(row_id__range=(start, start + step - 1)))
        shown = ScoredRow(selectors.with_evidence(job, rows), many=True).data
        comma = "," if start else ""
        yield comma + ",".join(f"\n    {_indented(row, depth=2)}" for row in shown)
    yield "\n  ]\n}\n"


def _indented(value: object, depth: int) -> str:
    return to_json(value, indent=2).decode().replace("\n", "\n" + "  " * depth)
