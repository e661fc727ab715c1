"""A job's rows as CSV."""

import csv
import io
import json
import tempfile
from typing import Any
from uuid import UUID

from django.http import FileResponse

from evalsvc.core.reviews.selectors import as_columns
from oneshot.datasets.columns import NAMES, folded
from oneshot.datasets.formats.exported import JSON_COLUMNS, TEXT_COLUMNS, defused
from oneshot.models import Job, Row
from oneshot.selectors import scored_rows

# Rows may each bring keys of their own. The `metadata` column still holds those that get no column.
MAX_KEYS = 200
MAX_KEY_CHARACTERS = 200


def job_as_csv(job: Job, topic: UUID | None = None) -> FileResponse:
    ours = ["row_id", *TEXT_COLUMNS, *job.metrics, *JSON_COLUMNS]
    reviews = as_columns(job.reviews_uid, dict.fromkeys(range(job.rows_total), ""))
    reviewed = sorted({heading for cells in reviews.values() for heading in cells})
    keys = _metadata_keys(job)
    # The byte order mark is what tells Excel that this is UTF-8.
    file = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115 (the response closes it)
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*ours, *_headings(keys, [*ours, *reviewed]), *reviewed])
    for row in scored_rows(job, topic=topic).iterator(100):
        verdicts = (_metadata_cell(reviews[row.row_id].get(heading)) for heading in reviewed)
        writer.writerow([*_cells(row, job.metrics, keys), *verdicts])
    file.seek(0)
    return FileResponse(
        file.detach(), as_attachment=True, filename=f"{job.uid}.csv", content_type="text/csv; charset=utf-8"
    )


def _metadata_keys(job: Job) -> list[str]:
    """In the order in which they first appear. Those that scoring reads always have room."""
    keys: dict[str, None] = {}
    for metadata in job.rows.order_by("row_id").values_list("metadata", flat=True).iterator(100):
        for key in metadata:
            if len(key) <= MAX_KEY_CHARACTERS and (len(keys) < MAX_KEYS or key in NAMES):
                keys[key] = None
    return list(keys)


def _headings(keys: list[str], ours: list[str]) -> list[str]:
    """A key that is also one of our headings, as a filter spells it: `meta.diagnosis`."""
    reserved, taken = set(ours), {*keys}
    headings = []
    for key in keys:
        heading = key
        if not key.strip() or folded(key) in reserved:
            while (heading := f"meta.{heading}") in taken:
                pass
            taken.add(heading)
        headings.append(defused(heading))
    return headings


def _cells(row: Row, metrics: list[str], keys: list[str]) -> list[object]:
    return [
        row.row_id,
        *(defused(getattr(row, column) or "") for column in TEXT_COLUMNS),
        *(row.scores.get(metric) for metric in metrics),
        *(json.dumps(getattr(row, column), ensure_ascii=False) for column in JSON_COLUMNS),
        *(_metadata_cell(row.metadata.get(key)) for key in keys),
    ]


def _metadata_cell(value: Any) -> object:
    if isinstance(value, str):
        return defused(value)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else value
