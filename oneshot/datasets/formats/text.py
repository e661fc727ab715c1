"""Opens the formats that are text."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from oneshot.datasets.problems import FileFault

UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


@contextmanager
def open_text(file: IO[bytes], newline: str | None = None) -> Iterator[io.TextIOWrapper]:
    """Bad bytes are let through as surrogates, so that the line that holds them can be named. The file stays open."""
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline=newline)
    try:
        yield text
    except UnicodeError as error:
        raise FileFault(bad_encoding(encoding_of(text))) from error
    finally:
        text.detach()


def encoding_of(text: io.TextIOWrapper) -> str:
    return text.encoding.removesuffix("-sig").upper()


def has_bad_bytes(text: str) -> bool:
    return not text.isascii() and bool(UNDECODED_BYTE.search(text))


def bad_encoding(encoding: str) -> str:
    return f"is not valid {encoding} text; save the file in the UTF-8 encoding"
