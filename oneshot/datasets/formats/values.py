"""Parses JSON into values that any database can store, or says why it cannot."""

import json
import math
from typing import Any

from evalsvc.core.files.limits import MAX_VALUES
from evalsvc.scoring.text import storable
from oneshot.datasets.formats.records import TOO_MANY_VALUES, Pairs
from oneshot.datasets.problems import Fault, FileFault, shorten

MAX_DEPTH = 64
MAX_DIGITS = 308  # Parsers that hold every number as a double overflow beyond this.
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep; flatten it"


class Allowance:
    """How many more values a file may hold. They are counted before they are built."""

    def __init__(self) -> None:
        self.left = MAX_VALUES

    def spend(self, count: int, line: int | None = None) -> None:
        self.left -= count
        if self.left < 0:
            raise FileFault(TOO_MANY_VALUES, line)

    def spend_on_json(self, text: str, line: int | None = None) -> None:
        unescaped = text.replace("\\\\", "").replace('\\"', "")
        outside_strings = "".join(unescaped.split('"', 4 * self.left + 4)[::2])
        self.spend(sum(map(outside_strings.count, ",[{")), line)


def parse_json(text: str) -> Any:
    """Objects come as `Pairs`. Bad syntax raises `json.JSONDecodeError`."""
    try:
        return _DECODER.decode(text)
    except RecursionError as error:
        raise Fault(TOO_DEEP) from error


def _parse_int(digits: str) -> float:
    return int(digits) if len(digits.lstrip("-")) <= MAX_DIGITS else math.inf


_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_int=_parse_int)


def syntax_advice(error: json.JSONDecodeError, start: str) -> str:
    """`start` is the bracket that the text should begin with."""
    rest = error.doc[error.pos : error.pos + 10].rstrip()
    if rest.startswith("```"):
        return "remove the Markdown code fence"
    if rest.startswith(("//", "/*", "#")):
        return "remove the comment, since JSON has none"
    if not error.doc.lstrip().startswith(start):
        return "each line must be one object, from { to }" if start == "{" else "it must be one array, from [ to ]"
    if error.msg == "Extra data" and start == "[":
        return "nothing may follow the array"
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
        raise Fault("holds NaN, which JSON does not allow; write null for a missing value")
    if isinstance(value, float) and math.isinf(value):
        raise Fault("holds Infinity or a number too large to store; write null, or put the number in quotes")
    if not isinstance(value, list | tuple):
        return value
    if depth >= MAX_DEPTH:
        raise Fault(TOO_DEEP)
    if isinstance(value, list):
        return [clean(item, depth + 1) for item in value]
    return _clean_object(value, depth)


def _clean_object(pairs: Pairs, depth: int) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for written, value in pairs:
        name = storable(written)
        if name in members:
            raise Fault(f"holds an object that has `{shorten(name)}` twice; remove or rename one")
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
