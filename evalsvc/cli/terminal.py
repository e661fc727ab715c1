"""Writes to the terminal. Datasets, judges and servers supply the text, so none of it is trusted."""

import re
import sys
from collections.abc import Iterable
from typing import TextIO

# Control characters start escape sequences, and the overrides reorder the text that follows them.
# Nor does XML allow the last of these.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A CI runner obeys a line of its log that starts with "::", or that holds "##[" or Azure's "##vso[" anywhere.
RUNNER_COMMAND = re.compile(r"\A\s*:(?=:)|##(?=(?:vso)?\[)", re.IGNORECASE)


def harmless(text: str) -> str:
    return RUNNER_COMMAND.sub(r"\g<0> ", UNSAFE.sub("\ufffd", text))


def excerpt(text: str, width: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 3] + "..."


def write_lines(lines: Iterable[str], stream: TextIO) -> None:
    """Lines are never wrapped or cut, so an id or a number stays whole at any width."""
    text = "\n".join(map(harmless, lines))
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def note(line: str) -> None:
    write_lines([line], sys.stderr)
