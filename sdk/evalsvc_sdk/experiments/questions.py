"""Reads the user's data into rows. The service does the reading, so a file means here what it means in an upload."""

import csv
import io
import os
from collections.abc import Iterable, Mapping
from typing import Any

from evalsvc_sdk.client import Client
from evalsvc_sdk.experiments.values import Columns, as_jsonl, fields_of, plain
from evalsvc_sdk.replies import FileRows

# A DataFrame is iterable too.
Data = str | os.PathLike[str] | Iterable[Any]

LIST_COLUMNS = ("retrieved_contexts", "retrieved_context_ids", "reference_context_ids")


def read_questions(client: Client, data: Data, columns: Mapping[str, str]) -> FileRows:
    if isinstance(data, str | os.PathLike):
        return client.jobs.read(data, format="auto", columns=columns)
    rows = [_row(item, position) for position, item in enumerate(_items(data))]
    if not rows:
        raise ValueError("`data` holds no questions.")
    for ours in LIST_COLUMNS:
        _read_cells(client, rows, ours, theirs=columns.get(ours, ours))
    return client.jobs.read(as_jsonl(rows), columns=columns)


def _read_cells(client: Client, rows: list[Columns], ours: str, theirs: str) -> None:
    """`pandas.read_csv` leaves a list as the text that it was in the file, so it is read as a file's cell would be."""
    unread = [row for row in rows if isinstance(row.get(theirs), str | int | float)]
    if not unread:
        return
    writer = csv.writer(table := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(["user_input", ours])
    # pandas makes floats of the integers in a column with gaps.
    for cell in (row[theirs] for row in unread):
        writer.writerow(["-", int(cell) if isinstance(cell, float) and cell.is_integer() else cell])
    found = client.jobs.read(io.BytesIO(table.getvalue().encode(errors="replace")), format="csv")["rows"]
    for row, read in zip(unread, found, strict=True):
        row[theirs] = read.get(ours)


def _items(data: Any) -> Iterable[Any]:
    if hasattr(data, "to_dicts"):  # Polars
        return list(data.to_dicts())
    if hasattr(data, "columns") and hasattr(data, "to_dict"):
        return _records(data)
    # Going through these would give keys, numbers or raw lines, and take them for questions.
    if isinstance(data, Mapping | bytes) or hasattr(data, "read") or not isinstance(data, Iterable):
        raise TypeError(f"`data` must be a path, a list of rows or a DataFrame, not {type(data).__name__}.")
    return data


def _records(frame: Any) -> list[Columns]:
    if not frame.columns.is_unique:
        raise ValueError(f"The DataFrame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}.")
    # An index with a name is a column that `set_index` moved.
    moved = [name for name in frame.index.names if name is not None and name not in frame.columns]
    filled = (frame.reset_index(moved) if moved else frame).dropna(how="all")
    return list(filled.to_dict("records"))


def _row(item: object, position: int) -> Columns:
    if isinstance(item, str):
        return {"user_input": item}
    if fields_of(item) is None:
        raise TypeError(f"Item {position} of `data` must be a question or a dict, not {type(item).__name__}.")
    return dict(plain(item))
