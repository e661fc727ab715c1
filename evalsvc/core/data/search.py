"""Finds text whatever its case. SQLite, and PostgreSQL in the C locale, know the cases of ASCII letters only."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any

from django.db.models import Field, Lookup

LAST_CASED_LETTER = 0x1E943


@Field.register_lookup
class Mentions(Lookup[Any]):
    """`icontains` for every alphabet."""

    lookup_name = "mentions"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        # LIKE is several times as fast as a regular expression.
        name, value = ("icontains", self.rhs) if self.rhs.isascii() else ("regex", _in_any_case(self.rhs))
        return compiler.compile(self.lhs.get_lookup(name)(self.lhs, value))


def _in_any_case(text: str) -> str:
    """A pattern that Python and PostgreSQL read alike. An accent may be part of its letter, or follow it."""
    spellings = {text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}
    return "|".join("".join(map(_either_case, spelling)) for spelling in sorted(spellings))


def _either_case(character: str) -> str:
    cases = _cases().get(character.casefold())
    return f"(?:{'|'.join(cases)})" if cases else re.escape(character)


@cache
def _cases() -> dict[str, list[str]]:
    """Letters by their folded form. Some have more than two cases, as the Greek sigma does."""
    cases = defaultdict(list)
    for letter in map(chr, range(LAST_CASED_LETTER + 1)):
        if letter.lower() != letter.upper():
            cases[letter.casefold()].append(letter)
    return cases
