"""Writes the placeholders."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import Any

from evalsvc.scoring.masking.found import Found
from evalsvc.scoring.masking.json_numbers import JsonNumbers
from evalsvc.scoring.masking.search import search
from evalsvc.scoring.masking.spelling import Spelling

# Too few for a card. They are decimal, with no brackets around them, because the embedded judge compares numbers
# exactly, and drops what looks like a citation or a tag.
DIGITS = 12
SHORTEST_VALUE = len("a@b.cd")
SMALLEST_NUMBER = 10**7
# A longer text is more than the one value that its field is named for.
MAX_LABELLED = 64
# It rules out most names and short values. The escapes of an @ have digits too.
IN_EVERY_VALUE = re.compile("[0-9@\\uff10-\\uff19\\uff20]")
# No value, and no JSON, goes on over a blank line to a capital.
PARAGRAPH = re.compile("\n\n(?=[A-Z])")


class Masker:
    """It remembers each paragraph, since a prompt repeats its documents and history. So make one for each request."""

    def __init__(self, key: bytes, kinds: Collection[str]) -> None:
        self._key = key
        self._kinds = frozenset(kinds)
        self._known: dict[tuple[str, str], str] = {}

    def text(self, text: str, label: str = "") -> str:
        """`label` is the name of its field: bare digits are a phone number under `phone`, and not under `order`."""
        if len(text) < SHORTEST_VALUE:
            return text
        place = text, label if len(text) <= MAX_LABELLED else ""
        if (masked := self._known.get(place)) is None:
            masked = self._known[place] = self._masked(*place)
        return masked

    def number(self, number: float, label: str = "") -> float | str:
        if abs(number) < SMALLEST_NUMBER or number % 1 != 0:
            return number
        digits = str(int(number))
        masked = self.text(digits, label)
        return number if masked == digits else masked

    def value(self, value: Any, label: str = "") -> Any:
        """Anything that JSON can hold."""
        match value:
            case str():
                return self.text(value, label)
            case int() | float():
                return self.number(value, label)
            case list():
                return [self.value(item, label) for item in value]
            case dict():
                return self._members(value)
        return value

    def pieces(self, pieces: Sequence[str]) -> list[str]:
        """For one text that came in pieces. A placeholder goes into the piece where its value began."""
        text = "".join(pieces)
        edits = list(self._edits(text, ""))[::-1]
        masked, position = [], 0
        for piece_end in accumulate(map(len, pieces)):
            parts = []
            while edits and edits[-1][0] < piece_end:
                start, end, placeholder = edits.pop()
                parts += [text[position:start], placeholder]
                position = end
            masked.append("".join([*parts, text[position:piece_end]]))
            position = max(position, piece_end)
        return masked

    def _members(self, members: dict[str, Any]) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for name, value in members.items():
            key = self.text(name)
            # Two spellings of one address must not cost a value.
            masked[f"{key} ({len(masked)})" if key in masked else key] = self.value(value, name)
        return masked

    def _masked(self, text: str, label: str) -> str:
        if len(text) <= MAX_LABELLED and not IN_EVERY_VALUE.search(text):
            return text
        if len(paragraphs := PARAGRAPH.split(text)) > 1:
            return "\n\n".join(map(self.text, paragraphs))
        parts, position = [], 0
        for start, end, placeholder in self._edits(text, label):
            parts += [text[position:start], placeholder]
            position = end
        return "".join([*parts, text[position:]])

    def _edits(self, text: str, label: str) -> Iterator[tuple[int, int, str]]:
        spelling, numbers = Spelling(text, label), JsonNumbers(text)
        for found in search(spelling, self._kinds):
            yield numbers.quoted(*spelling.as_written(found.start, found.end), self._placeholder(found))

    def _placeholder(self, found: Found) -> str:
        digest = hashlib.blake2b(f"{found.kind} {found.identity}".encode(), key=self._key, digest_size=16).digest()
        lowest = 10 ** (DIGITS - 1)
        return f"{found.kind}_{lowest + int.from_bytes(digest) % (9 * lowest)}"
