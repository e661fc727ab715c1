"""Rewrites the JSON and the tables in a text as facts, one a line, each with its key."""

import ast
import csv
import html
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from evalsvc.scoring.judges.embedded.words import CAMEL_HUMP

YES, NO, UNKNOWN = "yes", "no", "unknown"
# A longer value is prose, and is read sentence by sentence.
SHORT_VALUE_CHARS = 80
MIN_DELIMITED_LINES = 3
MAX_GROUP = 5

# A record starts a line, or follows a label such as "Tool result:".
OPENING = re.compile(r"""^(?:[\w ]{1,40}:)?[ \t]*(?=\{\s*["']|\[\s*[{"'])""", re.MULTILINE)
UNINDENTED = re.compile(r"\n(?![ \t}\]])")
RULE = re.compile(r"[\s|:]*-[\s|:-]*")
HTML_TABLE = re.compile(r"<table\b(?:(?!<table\b).)*?</table>", re.IGNORECASE | re.DOTALL)
HTML_TAG = re.compile(r"<[^<>]*>")
DELIMITERS = {"|": re.compile(r"\|"), "\t": re.compile("\t"), ";": re.compile(r";\S"), ",": re.compile(r",\S")}
TICKS = dict.fromkeys("✓✔✅☑", YES) | dict.fromkeys("✗✘✖❌", NO)
YEAR = re.compile(r"(?:19|20)\d\d")
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
# Each failure may have read to the end of the text.
MAX_FAILURES = 50


def as_facts(text: str) -> str:
    text = with_markdown_tables(text)
    parts, at, failures = [], 0, 0
    for opening in OPENING.finditer(text):
        if opening.start() >= at and failures < MAX_FAILURES:
            try:
                record, end = _decode(text, opening.end())
                parts += [_with_tables_read(text[at : opening.end()].rstrip(" \t")), *facts_of(record)]
                at = end
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                failures += 1
    return "\n".join([*parts, _with_tables_read(text[at:])])


def facts_of(record: object) -> list[str]:
    """Two keys say enough of where a value is, unless another value has the same two."""
    found = list(_facts(record, ()))
    places = Counter(keys[-2:] for keys in {keys for keys, _ in found})
    return [row_as_fact([" ".join(keys if places[keys[-2:]] > 1 else keys[-2:])], [value]) for keys, value in found]


def row_as_fact(headers: Sequence[str], cells: Sequence[str]) -> str:
    cells = [TICKS.get(cell.rstrip("\ufe0f"), cell) for cell in cells]
    named = [f"{header}: {cell}" if header else cell for header, cell in zip(headers, cells, strict=False) if cell]
    return _ended("; ".join([*named, *filter(None, cells[len(headers) :])]))


def with_markdown_tables(text: str) -> str:
    """The text with each HTML table as a Markdown one, whose header is the first row."""
    return HTML_TABLE.sub(lambda table: _markdown_table(table[0]), text)


def _markdown_table(table: str) -> str:
    rows = [re.split(r"(?i)<t[dh]\b[^<>]*>", row)[1:] for row in re.split(r"(?i)<tr\b", table)[1:]]
    if len(rows) < 2:
        return _text_of(table)
    lines = ["| " + " | ".join(_text_of(cell).replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join(["\n", lines[0], "|-" * len(rows[0]) + "|", *lines[1:], "\n"])


def _text_of(markup: str) -> str:
    return " ".join(html.unescape(HTML_TAG.sub(" ", markup)).split())


def _decode(text: str, start: int) -> tuple[object, int]:
    try:
        return DECODER.raw_decode(text, start)
    except ValueError:
        # Apps often pass on a dictionary as Python prints it, with any further lines indented.
        end = UNINDENTED.search(text, start)
        printed = text[start : end.start() if end else None]
        return ast.literal_eval(printed), start + len(printed)


def _facts(node: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value as text, with the keys that lead to it."""
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _facts(value, (*keys, _in_words(key)))
    elif isinstance(node, list) and not all(map(_is_short, node)):
        for item in node:
            yield from _item_facts(item) if isinstance(item, dict) else _facts(item, keys)
    else:
        yield keys, _written(node)


def _item_facts(item: dict[object, object]) -> Iterator[tuple[tuple[str, ...], str]]:
    """An item of a list is a table's row. Its short values stay together, or a price would lose its product."""
    fields = dict(_fields(item))
    short = {key: _written(value) for key, value in fields.items() if _is_short(value)}
    yield (), row_as_fact(list(short), list(short.values()))
    yield from _facts({key: value for key, value in fields.items() if key not in short}, ())


def _fields(item: dict[object, object]) -> Iterator[tuple[str, object]]:
    """A small group of values, such as a price and its currency, belongs to the row."""
    for key, value in item.items():
        if isinstance(value, dict) and len(value) <= MAX_GROUP:
            yield from ((f"{_in_words(key)} {name}", inner) for name, inner in _fields(value))
        else:
            yield _in_words(key), value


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
        if len(rows) >= (2 if ruled else MIN_DELIMITED_LINES) and (ruled or _may_be_header(rows[0])):
            block = [row_as_fact(rows[0], row) for row in rows[1:]]
        lines += block
    return "\n".join(lines)


def _shape(line: str) -> tuple[str, int]:
    """What divides the line, and into how many cells. Prose has a space after its commas and semicolons."""
    for delimiter, sign in DELIMITERS.items():
        if sign.search(line.strip()):
            return delimiter, len(_cells(line, delimiter))
    return "", 0


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return [cell.strip(" *") for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error:
        return [line]


def _may_be_header(cells: Sequence[str]) -> bool:
    """It has short names, or years after its first cell."""
    names = [cells[0], *(cell for cell in cells[1:] if not YEAR.fullmatch(cell))]
    return all(len(name.split()) <= 3 and not re.search(r"^\d|\d$", name) for name in names)
