"""CSV, with commas, semicolons or tabs between its cells."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from evalsvc.core.files.limits import MAX_BYTES, MAX_VALUES
from oneshot.datasets.columns import ColumnMap
from oneshot.datasets.formats import exported, table
from oneshot.datasets.formats.records import Entry, Record
from oneshot.datasets.formats.table import TableRow
from oneshot.datasets.formats.text import bad_encoding, encoding_of, has_bad_bytes, open_text
from oneshot.datasets.problems import FileFault

SEPARATORS = ",;\t"
BLOCK_BYTES = 1 << 20

# The default of 128 KiB is less than some rows' contexts. The module has no setting for one reader alone.
csv.field_size_limit(MAX_BYTES)


class Layout(NamedTuple):
    likelihood: tuple[int, ...]
    separator: str
    header: TableRow


def read(file: IO[bytes], columns: ColumnMap) -> Iterator[Entry]:
    _check_size(file)
    with open_text(file, newline="") as text:
        layouts = [layout for separator in SEPARATORS if (layout := _layout(text, separator, columns))]
        if not layouts:
            # Whatever kept every separator from giving a row is raised here.
            next(_rows(text, SEPARATORS[0]), None)
            raise FileFault(table.EMPTY)
        _, separator, header = max(layouts, key=lambda layout: layout.likelihood)
        # Someone who types `a, b` in the header does so below it too. Elsewhere a leading space is part of the text.
        spaced = len(header.cells) > 1 and all(name.startswith(" ") for name in header.cells[1:])
        rows = _rows(text, separator, spaced)
        header = next((row for row in rows if row.line >= header.line), header)
        is_ours = exported.is_export(header.cells)
        for entry in table.records(header, rows, ragged=True):
            yield exported.restored(entry) if is_ours and isinstance(entry, Record) else entry


def _check_size(file: IO[bytes]) -> None:
    """An empty cell takes one byte in the file and eight in memory, so cells are counted before they are built."""
    file.seek(0)
    blocks = iter(partial(file.read, BLOCK_BYTES), b"")
    marks = f"{SEPARATORS}\r\n".encode()
    if sum(len(block) - len(block.translate(None, marks)) for block in blocks) > MAX_VALUES:
        advice = "remove empty rows and columns, and long lists such as embeddings"
        raise FileFault(f"holds more than {MAX_VALUES:,} separators and line breaks; {advice}")


def _layout(text: io.TextIOWrapper, separator: str, columns: ColumnMap) -> Layout | None:
    """How the file's first rows read with this separator. `csv.Sniffer` is misled by titles and by prose."""
    head: list[TableRow] = []
    with suppress(FileFault):
        head.extend(islice(_rows(text, separator), table.HEAD_ROWS))
    if not head:
        return None
    header = table.find_header(head, columns)
    width = len(header.cells)
    as_wide = sum(len(row.cells) == width for row in head) if width > 1 else 0
    return Layout((*table.fit(header, columns), as_wide, width), separator, header)


def _rows(text: io.TextIOWrapper, separator: str, spaced: bool = False) -> Iterator[TableRow]:
    """The rows that are not empty, from the start of the file, each with the line that it begins on."""
    text.seek(0)
    # Without `strict`, a quote that is never closed would swallow the rows after it.
    reader = csv.reader(text, delimiter=separator, skipinitialspace=spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            if content := "".join(cells).strip():
                if has_bad_bytes(content):
                    raise FileFault(f"{bad_encoding(encoding_of(text))}, which Excel calls “CSV UTF-8”", line)
                yield TableRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        advice = 'close each quoted cell, and write a quote inside one as ""'
        raise FileFault(f"has a stray double quote in this row, or is cut short; {advice}", line) from error
