"""Opens a file with the reader of its format."""

import io
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import IO

from evalsvc.core.files.limits import MAX_BYTES
from evalsvc.core.files.uploads import giving_way
from oneshot.datasets.columns import ColumnMap
from oneshot.datasets.formats import confined, delimited, json_array, jsonl
from oneshot.datasets.formats.records import Entry
from oneshot.datasets.problems import FileFault

# A reader is given the map of columns only to find a table's header by.
READERS: dict[str, Callable[[IO[bytes], ColumnMap], Iterator[Entry]]] = {
    "jsonl": jsonl.read,
    "json": json_array.read,
    "csv": delimited.read,
}
# The modules that read these run in a process of their own.
COMPRESSED = {"xlsx": "oneshot.datasets.formats.excel", "parquet": "oneshot.datasets.formats.parquet"}


def unit_of(format: str) -> str:
    """What the number of a record counts."""
    return "line" if format in ("jsonl", "csv") else "row"


@contextmanager
def open_entries(file: IO[bytes], format: str, columns: ColumnMap) -> Iterator[Iterator[Entry]]:
    """Reading them may raise `FileFault`. The file is left open and rewound."""
    try:
        with closing(_entries(file, format, columns)) as entries:
            yield entries
    finally:
        file.seek(0)


def _entries(file: IO[bytes], format: str, columns: ColumnMap) -> Generator[Entry, None, None]:
    if (size := file.seek(0, io.SEEK_END)) > MAX_BYTES:
        raise FileFault(f"is larger than {MAX_BYTES >> 20} MiB; split it into smaller files")
    if format in COMPRESSED:
        unpacked = confined.unpack(COMPRESSED[format], file, columns)
        size, entries = len(unpacked), confined.entries(unpacked)
    else:
        entries = READERS[format](file, columns)
    # This covers what the caller does with each entry too.
    with giving_way(size):
        yield from entries
