"""A text as a person would read it, whatever escapes it was written with, and the way back to its own positions."""

import html
import re
from bisect import bisect_right
from functools import cached_property, lru_cache

# These only ever stand between values. Each is replaced by as many characters, so that no position moves.
BREAKS = ("\\n", "\\r", "\\t", "\\b", "\\f")
# These may be part of one. Each level of JSON inside JSON adds backslashes, so any number of them is taken.
ESCAPE = re.compile(
    r"\\(?<!\\\\)\\*+(?:u[0-9a-fA-F]{4}|xa0|[/_.+@-])"
    # In SQL's `LIKE '%4012…'` the sign is no escape.
    r"|%(?:0[9AaDd]|2[0289B-Fb-f]|3[A-Fa-f]|5[BbDd]|40(?![0-9]{4}))"
    r"|&(?:nbsp|#[0-9]{2,5}|#x[0-9a-fA-F]{2,4});"
    r"|\u200b|\u2060|\u00ad"
)
SPACES = "\u00a0\u2007\u2009\u200a\u202f\u3000"
DASHES = "\u2010\u2011\u2012\u2013\u2212"
FULL_WIDTH = {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789@+-.()"}
PLAIN = dict.fromkeys(SPACES, " ") | dict.fromkeys(DASHES, "-") | FULL_WIDTH
TYPESET = re.compile(f"[{''.join(PLAIN)}]")
INVISIBLE = "\u200b\u2060\u00ad"
LEAD_CHARACTERS = 48


class Spelling:
    """`label` is the name of the field that holds the text. It reads as if it stood before it."""

    def __init__(self, written: str, label: str = "") -> None:
        self.label = label
        if "\\" in written:
            for escape in BREAKS:
                written = written.replace(escape, "\n\n")
        self._escaped = plain = written
        if "\\" in plain or "%" in plain or "&" in plain or not plain.isascii():
            plain = ESCAPE.sub(lambda escape: _meaning(escape[0]), plain)
        self.plain = plain if plain.isascii() else TYPESET.sub(lambda typeset: PLAIN[typeset[0]], plain)

    def before(self, position: int) -> str:
        """The words that lead up to a position, which often tell what kind of number is there."""
        if position >= LEAD_CHARACTERS:
            return self.plain[position - LEAD_CHARACTERS : position]
        return f"{self.label[-LEAD_CHARACTERS:]}: {self.plain[:position]}"

    def as_written(self, start: int, end: int) -> tuple[int, int]:
        if len(self.plain) == len(self._escaped):
            return start, end
        positions, shifts = self._shifts
        return start + shifts[bisect_right(positions, start) - 1], end + shifts[bisect_right(positions, end) - 1]

    @cached_property
    def _shifts(self) -> tuple[list[int], list[int]]:
        """The position after each escape in the plain text, and how far on the written text is from there."""
        positions, shifts = [0], [0]
        for escape in ESCAPE.finditer(self._escaped):
            shifts.append(shifts[-1] + len(escape[0]) - len(_meaning(escape[0])))
            positions.append(escape.end() - shifts[-1])
        return positions, shifts


def _meaning(escape: str) -> str:
    return _character(escape.lstrip("\\"))


@lru_cache(maxsize=4096)
def _character(code: str) -> str:
    if code[0] == "&":
        code = html.unescape(code)
    elif code[0] in "ux%":
        code = chr(int(code[1:], 16))
    return "" if code in INVISIBLE else code
