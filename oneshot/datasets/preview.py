"""A look at a file before it is uploaded: its first rows, and which of its columns are likely to be ours."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from evalsvc.core.files.limits import MAX_COLUMNS
from evalsvc.core.models import Project
from evalsvc.scoring.text import storable
from oneshot.datasets.columns import NAMES, as_written, folded, lookalikes
from oneshot.datasets.formats.readers import open_entries, unit_of
from oneshot.datasets.formats.records import Record
from oneshot.datasets.formats.values import clean
from oneshot.datasets.problems import DatasetError, Fault, FileFault
from oneshot.models import Job
from oneshot.selectors import jobs_of

SHOWN_ROWS = 3
SEARCHED_ROWS = 100  # A row of JSON may leave out a column that later rows have.
CELL_CHARACTERS = 48
REMEMBERED_JOBS = 100


@dataclass(frozen=True)
class Preview:
    names: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Proposal:
    columns: dict[str, str]
    remembered_from: Job | None


def preview(file: IO[bytes], format: str) -> Preview:
    """Raises `DatasetError` if not even the first rows can be read."""
    try:
        with open_entries(file, format, {}) as entries:
            records = [entry for entry in islice(entries, SEARCHED_ROWS) if isinstance(entry, Record)]
    except FileFault as fault:
        raise DatasetError([fault.problem], unit_of(format)) from fault
    rows = [{storable(name): value for name, value in record.pairs[:MAX_COLUMNS]} for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))[:MAX_COLUMNS]
    return Preview(names, [[_shown(row.get(name)) for name in names] for row in rows[:SHOWN_ROWS]])


def _shown(value: Any) -> str:
    if value is None:
        return ""
    try:
        text = json.dumps(clean(value), ensure_ascii=False) if isinstance(value, list | tuple | bool) else str(value)
    except Fault:
        text = "…"
    return storable(text[:CELL_CHARACTERS]) + "…" * (len(text) > CELL_CHARACTERS)


def own_columns(names: Collection[str]) -> dict[str, str]:
    """Those that already have one of our names."""
    return {folded(name): name for name in names if folded(name) in NAMES}


def propose(project: Project, names: Collection[str]) -> Proposal:
    """The map of the project's newest job that fits these names, and for other columns the names that look right."""
    earlier = jobs_of(project).exclude(column_map={}).order_by("-created_at").only("uid", "name", "column_map")
    for job in earlier[:REMEMBERED_JOBS]:
        found = {ours: name for ours, theirs in job.column_map.items() if (name := as_written(theirs, names))}
        if len(found) == len(job.column_map):
            # What was left as metadata then is not proposed again.
            declined = job.rows.filter(row_id=0).values_list("metadata", flat=True).first() or {}
            fresh = [name for name in names if name not in declined and name not in found.values()]
            return Proposal(lookalikes(fresh, taken=own_columns(names)) | found, job)
    return Proposal(lookalikes(names), None)
