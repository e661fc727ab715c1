"""Writes to the terminal, which is given nothing that it could act on."""

import sys
from collections.abc import Iterable
from typing import TextIO

from evalsvc_sdk.text import harmless


def write_lines(lines: Iterable[str], stream: TextIO) -> None:
    """Lines are never wrapped or cut, so an id or a number stays whole at any width."""
    text = "\n".join(map(harmless, lines))
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def note(line: str) -> None:
    write_lines([line], sys.stderr)
