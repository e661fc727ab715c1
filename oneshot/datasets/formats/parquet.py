"""Parquet. Only `confined` runs this."""

import datetime
import math
from collections.abc import Iterator
from decimal import Decimal
from typing import IO, Any

import pyarrow.parquet

from evalsvc.core.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, MAX_VALUES
from oneshot.datasets.columns import ColumnMap
from oneshot.datasets.formats.records import INFLATES, TOO_MANY_COLUMNS, TOO_MANY_ROWS, TOO_MANY_VALUES, Entry, Record
from oneshot.datasets.formats.values import MAX_DEPTH, TOO_DEEP, Allowance
from oneshot.datasets.problems import FileFault

UNREADABLE = "cannot be read as Parquet; it is damaged, cut short or of another format"
# Few, because one long value in a dictionary is copied into every row of a batch.
BATCH_ROWS = 32


def read(file: IO[bytes], columns: ColumnMap) -> Iterator[Entry]:
    parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
    _check_stated_sizes(parquet)
    converter = _Converter()
    number = 0
    for batch in parquet.iter_batches(BATCH_ROWS, use_threads=False):
        if batch.nbytes > 2 * MAX_BYTES:  # Arrow adds offsets to the values.
            raise FileFault(INFLATES)
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            number += 1
            pairs = tuple(zip(batch.schema.names, map(converter.plain, cells), strict=True))
            if any(value is not None for _, value in pairs):
                yield Record(number, pairs, from_table=True)


def _check_stated_sizes(parquet: Any) -> None:
    """An honest file that is too large is refused before any of it is unpacked."""
    metadata = parquet.metadata
    if metadata.num_rows > MAX_ROWS:
        raise FileFault(TOO_MANY_ROWS)
    if len(parquet.schema_arrow) > MAX_COLUMNS:
        raise FileFault(TOO_MANY_COLUMNS)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    if sum(group.total_byte_size for group in groups) > MAX_BYTES:
        raise FileFault(INFLATES)
    if sum(group.column(index).num_values for group in groups for index in range(group.num_columns)) > MAX_VALUES:
        raise FileFault(TOO_MANY_VALUES)


class _Converter:
    """Makes JSON's values of Arrow's, and counts what they really come to."""

    def __init__(self) -> None:
        self.allowance = Allowance()
        self.bytes_left = MAX_BYTES

    def plain(self, value: Any, depth: int = 1) -> Any:
        self.allowance.spend(1)
        if depth > MAX_DEPTH:
            raise FileFault(TOO_DEEP)
        match value:
            case None | int():
                return value
            case float():
                # pandas writes NaN for an empty cell.
                return None if math.isnan(value) else value
            case Decimal():
                return int(value) if value == value.to_integral_value() else float(value)
            case dict():
                return self._members(list(value.items()), depth)
            case [tuple(), *_]:  # A map.
                return self._members(value, depth)
            case list():
                return [self.plain(item, depth + 1) for item in value]
            case bytes():
                return self._text(value.decode(errors="replace"))
            case datetime.date() | datetime.time():
                return value.isoformat()
            case _:
                return self._text(str(value))

    def _members(self, pairs: list[tuple[Any, Any]], depth: int) -> tuple[tuple[str, Any], ...]:
        return tuple((self._text(str(name)), self.plain(member, depth + 1)) for name, member in pairs)

    def _text(self, text: str) -> str:
        self.bytes_left -= len(text.encode())
        if self.bytes_left < 0:
            raise FileFault(INFLATES)
        return text
