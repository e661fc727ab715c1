"""One JSON array of objects."""

import json
from collections.abc import Iterator
from typing import IO

from oneshot.datasets.columns import ColumnMap
from oneshot.datasets.formats import jsonl
from oneshot.datasets.formats.records import Entry, Record
from oneshot.datasets.formats.text import bad_encoding, encoding_of, has_bad_bytes, open_text
from oneshot.datasets.formats.values import Allowance, parse_json, syntax_advice, type_name
from oneshot.datasets.problems import Fault, FileFault, Problem, shorten


def read(file: IO[bytes], columns: ColumnMap) -> Iterator[Entry]:
    content = _content(file)
    try:
        rows = parse_json(content)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and content.lstrip().startswith("{"):
            # pandas and Hugging Face's datasets are often asked to write JSONL under a name that ends in .json.
            yield from jsonl.read(file, columns)
            return
        place = f"line {error.lineno}, character {error.colno}"
        raise FileFault(f"is not valid JSON at {place}; {syntax_advice(error, '[')}") from error
    except Fault as fault:
        raise FileFault(str(fault)) from fault
    if not isinstance(rows, list):
        raise FileFault(f"is {type_name(rows)}, not an array of rows; {_advice(rows)}")
    for number, row in enumerate(rows, start=1):
        if isinstance(row, tuple):
            yield Record(number, row)
        else:
            yield Problem(number, None, f"The row is {type_name(row)}, not an object.")


def _content(file: IO[bytes]) -> str:
    with open_text(file) as text:
        content = text.read()
        if has_bad_bytes(content):
            raise FileFault(bad_encoding(encoding_of(text)))
    if not content or content.isspace():
        raise FileFault("is empty; write an array with one object for each row")
    Allowance().spend_on_json(content)
    return content


def _advice(value: object) -> str:
    for name, member in value if isinstance(value, tuple) else ():
        if isinstance(member, list) and member and isinstance(member[0], tuple):
            return f"if the rows are under `{shorten(name)}`, save that array alone"
    return 'write [{…}, {…}], as pandas does with `to_json(orient="records")`'
