"""What CSV and Excel have in common: a header to be found, and rows of cells below it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from evalsvc.core.files.limits import MAX_COLUMNS
from oneshot.datasets.columns import NAMES, ColumnMap, folded, lookalikes
from oneshot.datasets.formats.records import TOO_MANY_COLUMNS, Entry, Record, Remark
from oneshot.datasets.problems import FileFault, Problem

EMPTY = "is empty; write a header, and a row for each question below it"
HEAD_ROWS = 30  # The header is looked for in this many rows, not counting empty ones.


class TableRow(NamedTuple):
    line: int
    cells: Sequence[Any]


class Fit(NamedTuple):
    """How much a row looks like the header. More is better, and the earlier fields count first."""

    names_of_ours: int
    lookalikes: int


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def extent(cells: Sequence[Any]) -> int:
    """The number of cells up to the last that is filled."""
    return next((count for count in range(len(cells), 0, -1) if not is_empty(cells[count - 1])), 0)


def fit(row: TableRow, columns: ColumnMap) -> Fit:
    names = set(_names(row))
    wanted = {*NAMES, *(folded(_name(theirs)) for theirs in columns.values())}
    return Fit(len(wanted.intersection(map(folded, names))), len(lookalikes(names)))


def find_header(head: Sequence[TableRow], columns: ColumnMap) -> TableRow:
    """The first row with the most names that we know. A title is narrower than the table, so it loses a tie."""
    widest = max(extent(row.cells) for row in head)
    question = folded(_name(columns.get("user_input", "user_input")))

    def likelihood(row: TableRow) -> tuple[int, int, bool]:
        found, width = fit(row, columns), extent(row.cells)
        # One familiar word may be a value, such as the category "answerable". No header lacks the question, though.
        if question in map(folded, _names(row)) or found.names_of_ours > 1:
            return found.names_of_ours, found.lookalikes, width > 1
        return 0, sum(found) if sum(found) > 1 else 0, width > widest * 2 / 3

    return max(head, key=likelihood)


def records(header: TableRow, rows: Iterable[TableRow], ragged: bool) -> Iterator[Entry]:
    """The rows below the header. Where a row's length means something, as in CSV, `ragged` has it checked."""
    if extent(header.cells) > MAX_COLUMNS:
        raise FileFault(TOO_MANY_COLUMNS, header.line)
    names = _names(header)
    for row in rows:
        # The header comes again where files were joined.
        if row.line <= header.line or row.cells == header.cells:
            continue
        count, named = len(row.cells), extent(names)
        if ragged and (extent(row.cells) > len(names) or count == 1 < named):
            advice = "put text that holds a separator or a line break in double quotes, and remove notes"
            yield Problem(row.line, None, f"{_uneven('The row', count, len(names))}; {advice}.")
            continue
        if ragged and count < named:
            subject = f"Line {row.line}"
            yield Remark("short row", f"{_uneven(subject, count, named)}. The last cells of such rows count as empty.")
        yield _record(names, row)


def _uneven(subject: str, cells: int, names: int) -> str:
    return f"{subject} has {cells} cell{'s' * (cells > 1)}, but the header has {names}"


def _record(names: Sequence[str], row: TableRow) -> Record:
    pairs = []
    for index in range(max(len(names), extent(row.cells))):
        name = names[index] if index < len(names) else ""
        cell = row.cells[index] if index < len(row.cells) else None
        if name or not is_empty(cell):
            pairs.append((name or f"column {index + 1}", None if cell == "" else cell))
    return Record(row.line, tuple(pairs), from_table=True)


def _names(row: TableRow) -> list[str]:
    return [_name(cell) for cell in row.cells[: MAX_COLUMNS + 1]]


def _name(cell: object) -> str:
    """A name that wraps in its cell, or has stray spaces, is the same name."""
    return "" if cell is None else " ".join(str(cell)[:1000].split())
