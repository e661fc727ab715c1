"""Rewrites the JSON and the tables in a text as facts, one a line, each with its key."""

import ast
import csv
import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from evalsvc.scoring.judges.embedded.words import CAMEL_HUMP

YES, NO, UNKNOWN = "yes", "no", "unknown"
# A longer value is prose, and is read sentence by sentence.
SHORT_VALUE_CHARS = 80
MIN_DELIMITED_LINES = 3

OPENING = re.compile(r"""^[ \t]*(?=\{\s*["']|\[\s*[{"'])""", re.MULTILINE)
RULE = re.compile(r"[\s|:]*-[\s|:-]*")
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
# Each failure may have read to the end of the text.
MAX_FAILURES = 50


def as_facts(text: str) -> str:
    parts, at, failures = [], 0, 0
    for opening in OPENING.finditer(text):
        if opening.start() >= at and failures < MAX_FAILURES:
            try:
                record, end = _decode(text, opening.end())
                parts += [_with_tables_read(text[at : opening.start()]), *_facts(record, ())]
                at = end
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                failures += 1
    return "\n".join([*parts, _with_tables_read(text[at:])])


def row_as_fact(headers: Sequence[str], cells: Sequence[str]) -> str:
    named = [f"{header}: {cell}" if header else cell for header, cell in zip(headers, cells, strict=False) if cell]
    return _ended("; ".join([*named, *filter(None, cells[len(headers) :])]))


def _decode(text: str, start: int) -> tuple[object, int]:
    try:
        return DECODER.raw_decode(text, start)
    except ValueError:
        # Apps often pass on a dictionary as Python prints it.
        line = text[start:].partition("\n")[0]
        return ast.literal_eval(line), start + len(line)


def _facts(node: object, keys: tuple[str, ...]) -> Iterator[str]:
    """Two keys say enough of where a value is."""
    name = " ".join(keys[-2:])
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _facts(value, (*keys, _in_words(key)))
    elif isinstance(node, list) and not all(map(_is_short, node)):
        for item in node:
            yield from _item_facts(item, keys) if isinstance(item, dict) else _facts(item, keys)
    else:
        yield row_as_fact([name], [_written(node)])


def _item_facts(item: dict[object, object], keys: tuple[str, ...]) -> Iterator[str]:
    """An item of a list is a table's row. Its short values stay together, or a price would lose its product."""
    short = {_in_words(key): _written(value) for key, value in item.items() if _is_short(value)}
    yield row_as_fact(list(short), list(short.values()))
    yield from _facts({key: value for key, value in item.items() if not _is_short(value)}, ())


def _is_short(value: object) -> bool:
    return not isinstance(value, dict | list) and len(str(value)) <= SHORT_VALUE_CHARS


def _written(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_written, value)) or "none"
    if isinstance(value, bool):
        return YES if value else NO
    return UNKNOWN if value is None or value == "" else str(value)


def _in_words(key: object) -> str:
    return " ".join(CAMEL_HUMP.sub(" ", str(key)).replace("_", " ").lower().split())


def _ended(fact: str) -> str:
    return fact if not fact or fact.endswith((".", "!", "?")) else f"{fact}."


def _with_tables_read(text: str) -> str:
    lines = []
    for (delimiter, _), group in groupby(text.splitlines(), _shape):
        block = list(group)
        rows = [_cells(line, delimiter) for line in block if not RULE.fullmatch(line)] if delimiter else []
        ruled = delimiter == "|" and len(rows) < len(block)
        if len(rows) >= (2 if ruled else MIN_DELIMITED_LINES) and (ruled or all(map(_may_be_header, rows[0]))):
            block = [row_as_fact(rows[0], row) for row in rows[1:]]
        lines += block
    return "\n".join(lines)


def _shape(line: str) -> tuple[str, int]:
    """What divides the line, and into how many cells. Prose has a space after its commas."""
    delimiter = "|" if "|" in line else "\t" if "\t" in line.strip() else "," if re.search(r",\S", line) else ""
    return delimiter, len(_cells(line, delimiter)) if delimiter else 0


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return [cell.strip(" *") for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error:
        return [line]


def _may_be_header(cell: str) -> bool:
    return len(cell.split()) <= 3 and not re.search(r"^\d|\d$", cell)
