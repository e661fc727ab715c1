"""Reads an uploaded dataset into samples, or lists what is wrong with it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import IO, Any

from evalsvc.core.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from evalsvc.scoring.samples import (
    COLUMNS,
    ID_COLUMNS,
    OPTIONAL_COLUMNS,
    REQUIRED_COLUMNS,
    Sample,
    as_ids,
    id_columns,
    is_blank,
)
from evalsvc.scoring.text import storable
from oneshot import jsonl
from oneshot.jsonl import JsonlError, Line, shorten, type_name
from oneshot.problems import MAX_COUNTED, DatasetError, Problem

MAX_CONTEXTS = 1000  # In one row. Two metrics call the judge for every context.
MAX_VALUES = 5_000_000  # In one file. Once parsed, a value as short as `[]` takes 25 times its size.

# Older Ragas names and near misses, without separators or a plural. They earn advice, and are never read as the column.
LOOKALIKES = {
    "question": "user_input",
    "query": "user_input",
    "userinput": "user_input",
    "answer": "response",
    "response": "response",
    "context": "retrieved_contexts",
    "retrievedcontext": "retrieved_contexts",
    "groundtruth": "reference",
    "reference": "reference",
}
SEPARATORS = re.compile(r"[\s_-]+")


@dataclass(frozen=True)
class DatasetRow:
    sample: Sample
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    rows: list[DatasetRow]
    columns: list[str]
    warnings: list[str]


def read_dataset(file: IO[bytes], needs_response: bool = True) -> Dataset:
    """Read a seekable file from its start, and leave it open and rewound. Bad input raises only `DatasetError`."""
    if file.seek(0, io.SEEK_END) > MAX_BYTES:
        raise DatasetError([_file_problem(f"is larger than {MAX_BYTES >> 20} MiB; split it into smaller files")])
    reader = _Reader(REQUIRED_COLUMNS if needs_response else ("user_input",))
    with jsonl.open_lines(file) as lines:
        problems = list(islice(reader.read(lines), MAX_COUNTED))
    if problems:
        raise DatasetError(problems)
    reader.note_empty_retrievals()
    present = {column for row in reader.rows for column in row.sample.columns}
    columns = [column for column in (*COLUMNS, *ID_COLUMNS) if column in present]
    return Dataset(reader.rows, columns, list(reader.warnings.values()))


class _Reader:
    """Gathers rows and warnings. Problems are yielded, so that reading stops once the caller has enough."""

    def __init__(self, required: tuple[str, ...]) -> None:
        self.required = required
        self.rows: list[DatasetRow] = []
        self.warnings: dict[str, str] = {}
        # The rows whose list of contexts is empty or blank. One that is null or left out was just not recorded.
        self.empty_retrievals: list[int] = []
        self.values_left = MAX_VALUES

    def read(self, lines: Iterator[Line]) -> Iterator[Problem]:
        try:
            head = list(islice(lines, 2))
            if not head:
                yield _file_problem("is empty; write one JSON object with `user_input` and `response` on each line")
            elif complaint := jsonl.other_format(head):
                yield _file_problem(complaint, head[0].number)
            else:
                yield from self._read_lines(chain(head, lines))
        except JsonlError as error:
            yield _file_problem(str(error))

    def note_empty_retrievals(self) -> None:
        if not self.empty_retrievals:
            return
        count = f"{len(self.empty_retrievals):,} of {len(self.rows):,} rows"
        if all(is_blank(row.sample.retrieved_contexts) for row in self.rows):
            self.warnings["nothing retrieved"] = (
                f"`retrieved_contexts` is empty on {count}, and no row has any. "
                "Either the retriever finds nothing, or its documents were not saved."
            )
            return
        self.warnings["nothing retrieved"] = (
            f"Nothing was retrieved for {count}. They are retrieval misses, which the context metrics leave out."
        )
        for position in self.empty_retrievals:
            row = self.rows[position]
            self.rows[position] = replace(row, sample=replace(row.sample, nothing_retrieved=True))

    def _read_lines(self, lines: Iterator[Line]) -> Iterator[Problem]:
        for count, line in enumerate(lines, start=1):
            if count > MAX_ROWS:
                yield _file_problem(f"has more than {MAX_ROWS} rows; split it into smaller files", line.number)
                return
            self.values_left -= jsonl.count_values(line, self.values_left)
            if self.values_left < 0:
                complaint = f"holds more than {MAX_VALUES:,} JSON values; remove long lists, such as embeddings"
                yield _file_problem(complaint, line.number)
                return
            try:
                yield from self._read_row(jsonl.parse_object(line), line.number)
            except JsonlError as error:
                yield Problem(line.number, None, f"The line {error}.")

    def _read_row(self, pairs: jsonl.Pairs, line: int) -> Iterator[Problem]:
        if len(pairs) > MAX_COLUMNS:
            raise JsonlError(f"has more than {MAX_COLUMNS} columns; remove those that you do not need")
        fields: dict[str, Any] = {}
        refused = set()
        for written, value in pairs:
            name = _column_name(written)
            try:
                if name in fields or name in refused:
                    raise JsonlError("appears twice in the row; remove or rename one")
                fields[name] = _checked(name, jsonl.clean(value))
            except JsonlError as error:
                refused.add(name)
                yield Problem(line, shorten(name), f"`{shorten(name)}` {error}.")

        metadata = {name: value for name, value in fields.items() if name not in COLUMNS}
        for column in self.required:
            if fields.get(column) is None and column not in refused:
                refused.add(column)
                yield Problem(line, column, _missing(column, fields))
        if not refused:
            contexts = fields.get("retrieved_contexts")
            if contexts is not None and is_blank(contexts):
                self.empty_retrievals.append(len(self.rows))
            sample = Sample(fields["user_input"], fields.get("response"), contexts or (), fields.get("reference"))
            self.rows.append(DatasetRow(sample.with_ids(metadata), metadata))
            self._warn_of_odd_ids(metadata, line)
            self._warn_of_lookalikes(sample, metadata)

    def _warn_of_odd_ids(self, metadata: dict[str, Any], line: int) -> None:
        for column, value in id_columns(metadata).items():
            if value not in (None, "") and as_ids(value) is None:
                fault = f"`{column}` is not a list of strings or integers on line {line}."
                self.warnings.setdefault(column, f"{fault} Such rows get no retrieval scores.")

    def _warn_of_lookalikes(self, sample: Sample, metadata: dict[str, Any]) -> None:
        for column in OPTIONAL_COLUMNS:
            if column not in sample.columns and column not in self.warnings and (name := _lookalike(column, metadata)):
                self.warnings[column] = f"`{name}` is ignored in scoring; to use it, rename `{name}` to `{column}`."


def _file_problem(complaint: str, line: int | None = None) -> Problem:
    return Problem(line, None, f"The file {complaint}.")


def _column_name(written: str) -> str:
    """Our four columns match in any case and with outer spaces. Other names stay as they were written."""
    folded = written.strip().lower()
    return folded if folded in COLUMNS else storable(written)


def _checked(name: str, value: Any) -> Any:
    if name not in COLUMNS:
        return value
    if name == "retrieved_contexts" and value == []:
        return ()
    if value is None or (name in OPTIONAL_COLUMNS and value in ("", [])):
        return None
    if name == "retrieved_contexts":
        return _contexts(value)
    if not isinstance(value, str):
        advice = "put it in quotes" if isinstance(value, int | float) else "give its text as one string"
        raise JsonlError(f"must be a string, but is {type_name(value)}; {advice}")
    return value


def _contexts(value: Any) -> tuple[str, ...]:
    wanted = "must be a list of strings"
    if not isinstance(value, list):
        raise JsonlError(f'{wanted}, but is {type_name(value)}; write ["one", "two"], with no quotes around the list')
    if len(value) > MAX_CONTEXTS:
        raise JsonlError(f"has {len(value)} contexts, over the limit of {MAX_CONTEXTS}; keep those that the model saw")
    for position, context in enumerate(value, start=1):
        if not isinstance(context, str):
            raise JsonlError(f"{wanted}, but item {position} is {type_name(context)}; give only each context's text")
    return tuple(value)


def _missing(column: str, fields: dict[str, Any]) -> str:
    if column in fields:
        return f'The required column `{column}` is null, which counts as missing; give it a string, even "".'
    if name := _lookalike(column, fields):
        return f"The required column `{column}` is missing; rename `{name}` to `{column}`."
    return f"The required column `{column}` is missing; add it to the row."


def _lookalike(column: str, fields: dict[str, Any]) -> str | None:
    for name in fields:
        if LOOKALIKES.get(SEPARATORS.sub("", name).lower().removesuffix("s")) == column:
            return shorten(name)
    return None
