"""Reads the user's data into rows. The service does the reading, so a file means here what it means in an upload."""

import csv
import io
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any

from evalsvc_sdk.client import Client
from evalsvc_sdk.errors import ApiError
from evalsvc_sdk.experiments.values import Columns, as_jsonl, fields_of, folded, plain, records_of
from evalsvc_sdk.replies.jobs import FileRows

# A DataFrame is iterable too.
Data = str | os.PathLike[str] | Iterable[Any]

TEXT_COLUMNS = ("user_input", "response", "reference")
PARSED_COLUMNS = ("retrieved_contexts", "retrieved_context_ids", "reference_context_ids", "answerable", "history")
FLAGS = re.compile(r"""`((?: ?--column (?:\w+=[\w@%+=:,./-]+|'\w+=[^']+'))+)`""")


def read_questions(client: Client, data: Data, columns: Mapping[str, str]) -> FileRows:
    try:
        found = _read(client, data, columns)
    except ApiError as error:
        raise ApiError(error.status_code, without_flags(error.detail), error.errors) from None
    # The data's own answers are never scored, so there is no point in mapping them.
    warnings = [without_flags(warning) for warning in found["warnings"] if "to `response`" not in warning]
    return {"rows": found["rows"], "warnings": warnings}


def without_flags(message: str) -> str:
    """The service words its advice on columns for the command."""

    def as_argument(flags: re.Match[str]) -> str:
        return f"`columns={dict(pair.split('=', 1) for pair in shlex.split(flags[1])[1::2])}`"

    return FLAGS.sub(as_argument, message)


def _read(client: Client, data: Data, columns: Mapping[str, str]) -> FileRows:
    if isinstance(data, str | os.PathLike):
        return client.jobs.read(data, format="auto", columns=columns)
    rows = [_row(item, position) for position, item in enumerate(_items(data))]
    if not rows:
        raise ValueError("`data` holds no questions.")
    names = dict.fromkeys(name for row in rows for name in row)
    for ours in (*TEXT_COLUMNS, *PARSED_COLUMNS):
        wanted = columns.get(ours, ours)
        theirs = wanted if wanted in names else next((name for name in names if folded(name) == folded(wanted)), wanted)
        _read_cells(client, rows, ours, theirs)
    return client.jobs.read(as_jsonl(rows), columns=columns)


def _read_cells(client: Client, rows: list[Columns], ours: str, theirs: str) -> None:
    """`pandas.read_csv` leaves a list or a "yes" as text, and makes a number of the answer "42". This undoes both."""
    unread = [row for row in rows if isinstance(row.get(theirs), str | int | float)]
    cells: list[Any] = [_as_text(row[theirs]) for row in unread]
    if cells and ours in PARSED_COLUMNS:
        table = io.StringIO()
        csv.writer(table, quoting=csv.QUOTE_ALL).writerows([["user_input", ours], *(["-", cell] for cell in cells)])
        found = client.jobs.read(io.BytesIO(table.getvalue().encode(errors="replace")), format="csv")
        cells = [row.get(ours) for row in found["rows"]]
    for row, cell in zip(unread, cells, strict=True):
        row[theirs] = cell


def _as_text(cell: str | float) -> str:
    """pandas makes floats of the integers in a column with gaps."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return cell if isinstance(cell, str) else str(cell)


def _items(data: Any) -> Iterable[Any]:
    if (records := records_of(data)) is not None:
        return records
    # Going through these would give keys, numbers or raw lines, and take them for questions.
    if isinstance(data, Mapping | bytes) or hasattr(data, "read") or not isinstance(data, Iterable):
        raise TypeError(f"`data` must be a path, a list of rows or a DataFrame, not {type(data).__name__}.")
    return data


def _row(item: object, position: int) -> Columns:
    if isinstance(item, str):
        return {"user_input": item}
    if fields_of(item) is None:
        raise TypeError(f"Item {position} of `data` must be a question or a dict, not {type(item).__name__}.")
    return dict(plain(item))
