"""A job's rows as CSV."""

import csv
import io
import json
import tempfile

from django.http import FileResponse

from oneshot.models import Job, Row
from oneshot.selectors import scored_rows

# A spreadsheet would run a cell that begins with one of these as a formula.
FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
TEXT_COLUMNS = ("user_input", "response", "reference", "diagnosis")
JSON_COLUMNS = ("null_reasons", "retrieved_contexts", "metadata")


def job_as_csv(job: Job) -> FileResponse:
    # The byte order mark is what tells Excel that this is UTF-8.
    file = io.TextIOWrapper(tempfile.TemporaryFile(), "utf-8-sig", newline="")  # noqa: SIM115 (the response closes it)
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["row_id", *TEXT_COLUMNS, *job.metrics, *JSON_COLUMNS])
    writer.writerows(_cells(row, job.metrics) for row in scored_rows(job).iterator(100))
    file.seek(0)
    return FileResponse(
        file.detach(), as_attachment=True, filename=f"{job.uid}.csv", content_type="text/csv; charset=utf-8"
    )


def _cells(row: Row, metrics: list[str]) -> list[object]:
    return [
        row.row_id,
        *(_as_text(getattr(row, column) or "") for column in TEXT_COLUMNS),
        *(row.scores.get(metric) for metric in metrics),
        *(json.dumps(getattr(row, column), ensure_ascii=False) for column in JSON_COLUMNS),
    ]


def _as_text(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
