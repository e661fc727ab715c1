"""One JSON object on each line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

from oneshot.datasets.columns import ColumnMap
from oneshot.datasets.formats.records import Entry, Pairs, Record
from oneshot.datasets.formats.text import UNDECODED_BYTE, bad_encoding, encoding_of, has_bad_bytes, open_text
from oneshot.datasets.formats.values import Allowance, parse_json, syntax_advice, type_name
from oneshot.datasets.problems import Fault, FileFault, Problem

BLOCK_CHARS = 1 << 16
# Files that were joined with `cat` have a byte order mark at the start of a later line.
LINE_CONTENT = re.compile(r"[^\s\ufeff].*")


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    indent: int


def read(file: IO[bytes], columns: ColumnMap) -> Iterator[Entry]:
    allowance = Allowance()
    with open_text(file) as text:
        lines = _lines(text)
        head = list(islice(lines, 2))
        if not head:
            raise FileFault("is empty; write one JSON object with `user_input` and `response` on each line")
        if complaint := _other_format(head):
            raise FileFault(complaint, head[0].number)
        for line in chain(head, lines):
            allowance.spend_on_json(line.text, line.number)
            try:
                yield Record(line.number, _parse_object(line, encoding_of(text)))
            except Fault as fault:
                yield Problem(line.number, None, f"The line {fault}.")


def _lines(text: IO[str]) -> Iterator[Line]:
    # Searching whole blocks skips millions of blank lines without a Python step for each.
    number = 1
    while block := text.read(BLOCK_CHARS) + text.readline():
        counted = 0
        for match in LINE_CONTENT.finditer(block):
            start = match.start()
            number += block.count("\n", counted, start)
            counted = start
            yield Line(number, match.group(), start - block.rfind("\n", 0, start) - 1)
        number += block.count("\n", counted)


def _other_format(lines: list[Line]) -> str | None:
    """Names the format that a file's first lines belong to, if it is one that gets mistaken for JSONL."""
    first, last = lines[0].text[:1000].rstrip(), lines[-1].text
    if UNDECODED_BYTE.search(first):
        return None
    if first.startswith("["):
        is_lone_bad_row = first.endswith("]") and len(lines) > 1
        advice = "end its name in .json, or convert it with `jq -c '.[]'`"
        return None if is_lone_bad_row else f"is a JSON array, not JSONL; {advice}"
    if first == "{":
        return "is indented JSON, not JSONL; put each object on one line, as `jq -c .` does"
    if re.search("[,;\t]", first) and not first.startswith("{") and not last.startswith("{"):
        return "looks like CSV, not JSONL; end its name in .csv, or write each row as one JSON object on a line"
    return None


def _parse_object(line: Line, encoding: str) -> Pairs:
    if has_bad_bytes(line.text):
        raise Fault(bad_encoding(encoding))
    try:
        value = parse_json(line.text)
    except json.JSONDecodeError as error:
        position = line.indent + error.pos + 1
        raise Fault(f"is not valid JSON at character {position}; {syntax_advice(error, '{')}") from error
    if not isinstance(value, tuple):
        raise Fault(f"is {type_name(value)}, not an object; write one JSON object on each line")
    return value
