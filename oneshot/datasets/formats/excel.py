"""Excel workbooks. Only `confined` runs this. openpyxl parses with defusedxml, since that is installed."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from evalsvc.core.files.limits import MAX_BYTES, MAX_VALUES
from oneshot.datasets.columns import ColumnMap, listed
from oneshot.datasets.formats import table
from oneshot.datasets.formats.cells import Formatted, Uncomputed
from oneshot.datasets.formats.records import INFLATES, Entry, Remark
from oneshot.datasets.formats.table import TableRow
from oneshot.datasets.problems import FileFault, shorten

UNREADABLE = "cannot be read as an Excel workbook; save it as .xlsx, with no password"
LAST_ROW = 1_048_576
ZERO_PADDED = re.compile("00+")


def read(file: IO[bytes], columns: ColumnMap) -> Iterator[Entry]:
    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise FileFault(INFLATES)
        # This unpacks in small steps, and fails on a part that is longer than it says.
        if archive.testzip():
            raise FileFault(UNREADABLE)
    book = _Workbook(file)
    headers = {}
    for title in book.visible_sheets():
        if head := list(islice(book.rows(title), table.HEAD_ROWS)):
            headers[title] = table.find_header(head, columns)
    if not headers:
        raise FileFault(table.EMPTY)
    fits = {title: table.fit(header, columns) for title, header in headers.items()}
    # Where no name is known, a table is at least wider than a sheet of notes.
    chosen = max(fits, key=lambda title: (fits[title], len(headers[title].cells) > 1))
    if rivals := [title for title, fit in fits.items() if title != chosen and fit.names_of_ours]:
        advice = "To score another, save it as a file of its own."
        yield Remark("sheets", f"Only the sheet `{shorten(chosen)}` was read, and not {listed(rivals)}. {advice}")
    yield from table.records(headers[chosen], book.rows(chosen), ragged=False)


class _Workbook:
    """openpyxl gives either formulas or their results. It takes both to tell a missing result from an empty cell."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.formulas = openpyxl.load_workbook(file, read_only=True, keep_links=False)

    @cached_property
    def results(self) -> Any:
        return openpyxl.load_workbook(self.file, read_only=True, keep_links=False, data_only=True)

    def visible_sheets(self) -> list[str]:
        return [sheet.title for sheet in self.formulas.worksheets if sheet.sheet_state == "visible"]

    def rows(self, title: str) -> Iterator[TableRow]:
        """Those that are not empty. Text is counted as it is used, since many cells can share one string."""
        results: Iterator[tuple[int, Any]] | None = None
        bytes_left = MAX_BYTES
        for number, cells in _numbered_rows(self.formulas[title]):
            if all(cell.value is None for cell in cells):
                continue
            values = [_value(cell) for cell in cells]
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or _numbered_rows(self.results[title])
                computed = next(row for at, row in results if at == number)
                for index in formulas:
                    values[index] = _result(computed[index])
            bytes_left -= sum(len(value.encode(errors="replace")) for value in values if isinstance(value, str))
            if bytes_left < 0:
                raise FileFault(INFLATES)
            if width := table.extent(values):
                yield TableRow(number, values[:width])


def _numbered_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    # The stated size may be far too large, which would pad every row, or too small, which would drop cells.
    sheet.reset_dimensions()
    span = 0  # The cells walked over, empty ones included.
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        span += len(cells)
        if span > MAX_VALUES or number > LAST_ROW:
            raise FileFault("has cells far outside its table; copy the table into a new workbook")
        if cells:
            yield number, cells


def _result(cell: Any) -> Any:
    # A formula that gave empty text has the type "str".
    return Uncomputed() if cell.value is None and cell.data_type != "str" else _value(cell)


def _value(cell: Any) -> Any:
    match value := cell.value:
        case None:
            return None
        case str():
            return Formatted(value, value) if cell.data_type == "e" else unescape(value)
        case bool():
            return value
        case int() | float():
            return _number(value, cell.number_format)
        case datetime.datetime():
            text = (value.date() if value.time() == datetime.time() else value).isoformat()
        case _:
            text = str(value)
    return Formatted(text, text)


def _number(stored: float, number_format: str) -> Any:
    # Excel shows 15 digits, so 0.1 + 0.2 is 0.3.
    number = stored if isinstance(stored, int) else float(f"{stored:.15g}")
    if isinstance(number, float) and number.is_integer() and abs(number) < 1e15:
        number = int(number)
    if number_format in ("General", "@", "0"):
        return number
    if isinstance(number, int) and ZERO_PADDED.fullmatch(number_format):
        return str(number).zfill(len(number_format))
    return Formatted(number, f"{number * 100:.13g}%" if number_format.endswith("%") else str(number))
