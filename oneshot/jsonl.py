"""Turns the bytes of a JSONL file into values that any database can store, or says why it cannot."""

import io
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from evalsvc.scoring.text import storable

MAX_DEPTH = 64
MAX_DIGITS = 308  # Parsers that hold every number as a double overflow beyond this.

BLOCK_CHARS = 1 << 16
# Files that were joined with `cat` have a byte order mark at the start of a later line.
LINE_CONTENT = re.compile(r"[^\s\ufeff].*")
UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep; flatten it"

# A JSON object as it was written. A dict would drop a repeated name before anyone could object.
Pairs = tuple[tuple[str, Any], ...]


class JsonlError(Exception):
    """What is wrong and how to mend it, worded to follow a subject such as "the line" or a column's name."""


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    indent: int
    encoding: str


@contextmanager
def open_lines(file: IO[bytes]) -> Iterator[Iterator[Line]]:
    """The lines that are not blank. The file is left open and rewound."""
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    # Bad bytes are let through as surrogates, so that the line that holds them can be named.
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    try:
        yield _lines(text, encoding.removesuffix("-sig").upper())
    finally:
        text.detach()
        file.seek(0)


def _lines(text: IO[str], encoding: str) -> Iterator[Line]:
    # Searching whole blocks skips millions of blank lines without a Python step for each.
    number = 1
    try:
        while block := text.read(BLOCK_CHARS) + text.readline():
            counted = 0
            for match in LINE_CONTENT.finditer(block):
                start = match.start()
                number += block.count("\n", counted, start)
                counted = start
                yield Line(number, match.group(), start - block.rfind("\n", 0, start) - 1, encoding)
            number += block.count("\n", counted)
    except UnicodeError as error:
        raise JsonlError(_bad_encoding(encoding)) from error


def _bad_encoding(encoding: str) -> str:
    return f"is not valid {encoding} text; save the file as JSONL in the UTF-8 encoding"


def other_format(lines: list[Line]) -> str | None:
    """Names the format that a file's first lines belong to, if it is one that gets mistaken for JSONL."""
    first, last = lines[0].text[:1000].rstrip(), lines[-1].text
    if UNDECODED_BYTE.search(first):
        return None
    if first.startswith("["):
        is_lone_bad_row = first.endswith("]") and len(lines) > 1
        return None if is_lone_bad_row else "is a JSON array, not JSONL; convert it with `jq -c '.[]'`"
    if first == "{":
        return "is indented JSON, not JSONL; put each object on one line, as `jq -c .` does"
    if re.search("[,;\t]", first) and not first.startswith("{") and not last.startswith("{"):
        return "looks like CSV, not JSONL; write each row as one JSON object on a line of its own"
    return None


def count_values(line: Line, limit: int) -> int:
    """Roughly how many values a line holds, found without building them. Counting may stop past `limit`."""
    unescaped = line.text.replace("\\\\", "").replace('\\"', "")
    outside_strings = "".join(unescaped.split('"', 4 * limit + 4)[::2])
    return sum(map(outside_strings.count, ",[{"))


def parse_object(line: Line) -> Pairs:
    if not line.text.isascii() and UNDECODED_BYTE.search(line.text):
        raise JsonlError(_bad_encoding(line.encoding))
    try:
        value = json.loads(line.text, object_pairs_hook=tuple, parse_int=_parse_int)
    except json.JSONDecodeError as error:
        position = line.indent + error.pos + 1
        raise JsonlError(f"is not valid JSON at character {position}; {_syntax_advice(error)}") from error
    except RecursionError as error:
        raise JsonlError(TOO_DEEP) from error
    if not isinstance(value, tuple):
        raise JsonlError(f"is {type_name(value)}, not an object; write one JSON object on each line")
    return value


def _parse_int(digits: str) -> float:
    return int(digits) if len(digits.lstrip("-")) <= MAX_DIGITS else math.inf


def _syntax_advice(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 10].rstrip()
    if rest.startswith("```"):
        return "remove the Markdown code fence"
    if rest.startswith(("//", "/*", "#")):
        return "remove the comment, since JSON has none"
    if not error.doc.startswith("{"):
        return "each line must be one object, from { to }"
    if error.msg == "Extra data":
        return "remove the comma after the object" if rest == "," else "nothing may follow the object on its line"
    # Python 3.13 points at a trailing comma, and earlier versions at the bracket after it.
    after_comma = error.doc[: error.pos].rstrip().endswith(",")
    if "trailing comma" in error.msg or (after_comma and rest.startswith(("}", "]"))):
        return "remove the comma before the closing bracket"
    if not rest or error.msg.startswith("Unterminated string"):
        return "it ends too early, so restore the rest, and write a line break inside text as \\n"
    if error.msg.startswith("Invalid control character"):
        return "escape the control character there, such as \\t for a tab"
    if error.msg.startswith("Invalid \\"):
        return "write a backslash inside text as \\\\"
    if rest.startswith(("'", "\u201c", "\u2018")):
        return "JSON takes only straight double quotes"
    if rest.startswith(("None", "True", "False", "nan")):
        return "write null, true and false in place of Python's spellings"
    return 'look there for a missing or extra comma, or a quote inside text that needs to be \\"'


def clean(value: Any, depth: int = 1) -> Any:
    """A parsed value with dicts for objects and storable text. `depth` counts the containers around it."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, float) and math.isnan(value):
        raise JsonlError("holds NaN, which JSON does not allow; write null for a missing value")
    if isinstance(value, float) and math.isinf(value):
        raise JsonlError("holds Infinity or a number too large to store; write null, or put the number in quotes")
    if not isinstance(value, list | tuple):
        return value
    if depth >= MAX_DEPTH:
        raise JsonlError(TOO_DEEP)
    if isinstance(value, list):
        return [clean(item, depth + 1) for item in value]
    return _clean_object(value, depth)


def _clean_object(pairs: Pairs, depth: int) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for written, value in pairs:
        name = storable(written)
        if name in members:
            raise JsonlError(f"holds an object that has `{shorten(name)}` twice; remove or rename one")
        members[name] = clean(value, depth + 1)
    return members


def type_name(value: Any) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return "a boolean"
        case int() | float():
            return "a number"
        case str():
            return "a string"
        case list():
            return "a list"
        case _:
            return "an object"


def shorten(name: str) -> str:
    """A name from the file, made fit to quote in a message."""
    shown = "".join(character if character.isprintable() else "\ufffd" for character in name[:60])
    return shown + "…" if len(name) > 60 else shown
