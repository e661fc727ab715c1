"""Finds the values in a text, and spells them as another text does."""

import re
from collections.abc import Sequence
from dataclasses import replace

from evalsvc.scoring.judges.embedded.values import numerals
from evalsvc.scoring.judges.embedded.values.dates import read_date, read_time
from evalsvc.scoring.judges.embedded.values.numbers import (
    read_fraction,
    read_myriad_sum,
    read_number,
    read_spelled,
    read_version,
)
from evalsvc.scoring.judges.embedded.values.patterns import DAY_PART, HAN_NUMBER, MONTH, NUMBER_WORD
from evalsvc.scoring.judges.embedded.values.units import in_units_of
from evalsvc.scoring.judges.embedded.values.value import Reading, Value

START = re.compile(
    rf"(?<!\d)\d|(?<![\w.])\.\d|[¼-¾⅓-⅞]|(?<![^\W\d])(?:{NUMBER_WORD}|{MONTH}|noon|mid|half)"
    rf"|{DAY_PART}|{HAN_NUMBER.pattern}",
    re.IGNORECASE,
)
# These number a part of the answer or of its sources, and are no facts.
LABEL = re.compile(r"\b(?:passage|document|source|step|method|option)s? (?:\d,? (?:and |& )?)*$", re.IGNORECASE)
UNLIKE_A_COUNT = re.compile(
    rf"(?:one|(?:\w+-)?(?:{'|'.join(numerals.ORDINALS)})|\d+(?:st|nd|rd|th))\b(?! \w+ \d)", re.I
)


def find_values(text: str) -> list[Value]:
    plain = numerals.with_ascii_digits(text)
    found: list[Value] = []
    at = 0
    while start := START.search(plain, at):
        value = _value_at(plain, start.start())
        at = value.end if value else start.end()
        if value and not (len(value.text) == 1 and LABEL.search(text, max(value.start - 30, 0), value.start)):
            found.append(replace(value, text=text[value.start : value.end]))
    return found


def known_from(values: Sequence[Value]) -> Reading:
    return frozenset().union(*(part for value in values for part in (*value.readings, value.implies)))


def respelled(passage: str, claim: str) -> str:
    """The passage with each value that the claim shares written as the claim writes it. A classifier cannot convert."""
    passage = in_units_of(passage, claim)
    spellings = {reading: value.text for value in _plain(claim) for reading in value.readings}
    for value in reversed(_plain(passage)):
        spelling = next((spellings[reading] for reading in value.readings if reading in spellings), value.text)
        # The "m" of "5m" may be a unit.
        if spelling.casefold() != value.text.casefold().rstrip("m"):
            passage = passage[: value.start] + spelling + passage[value.end :]
    return passage


def _plain(text: str) -> list[Value]:
    """The values that another spelling can stand in for. "First" and "one" are more than their number."""
    return [value for value in find_values(text) if not UNLIKE_A_COUNT.match(text, value.start)]


def _value_at(text: str, at: int) -> Value | None:
    readers = (read_date, read_time, read_fraction, read_myriad_sum, read_version, read_number, read_spelled)
    return next(filter(None, (read(text, at) for read in readers)), None)
