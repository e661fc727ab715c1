"""Converts durations, lengths, weights and volumes, and tells currencies apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from evalsvc.scoring.judges.embedded.values import numerals

# For each base unit, the size of the others. A month has no fixed number of days, and "m" may be a million.
SIZES = {
    "second": {
        1: "second sec sekunden segundo seconde",
        60: "minute min minuten minuto",
        3600: "hour hr h stunde stunden hora heure",
        86400: "day tag tage tagen día dia jour",
        604800: "week woche wochen semana semaine",
    },
    "month": {1: "month monat monate monaten mes meses mois", 12: "year yr jahr jahre jahren año ano ans"},
    "millimetre": {
        1: "mm millimetre millimeter",
        10: "cm centimetre centimeter",
        10**3: "metre meter",
        10**6: "km kilometre kilometer",
    },
    "milligram": {1: "mg milligram", 10**3: "g gram", 10**6: "kg kilogram"},
    "millilitre": {1: "ml millilitre milliliter", 10**3: "l litre liter"},
}
UNITS = {name: (base, size) for base, sizes in SIZES.items() for size, names in sizes.items() for name in names.split()}
COUNTS = {word: Decimal(count) for word, count in numerals.ENGLISH.items() if word not in numerals.ORDINALS} | {
    **dict.fromkeys(("a", "an"), Decimal(1)),
    **dict.fromkeys(("half a", "half an"), Decimal("0.5")),
}

_COUNT = rf"\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,9}}(?:[.,]\d\d?)?|{'|'.join(COUNTS)}"
_UNIT = "|".join(UNITS)
# The words before "five" in "twenty five" and "hundred and five" belong to the number.
_START = r"(?<![\w.,/:$€£-])(?<!ty )(?<!hundred )(?<!hundred and )(?<!\d )"
PART = re.compile(
    rf"(?:(?P<low>{_COUNT})(?: ?[-\u2013] ?| to | or ))?(?P<count>{_COUNT})(?P<half> and a half)?"
    rf"(?:[ -]|(?<=\d))(?P<unit>{_UNIT})s?\b(?P<late_half> and a half)?",
    re.IGNORECASE | re.ASCII,
)
FIRST_PART = re.compile(_START + PART.pattern, PART.flags)
JOINT = re.compile(r",? (?:and )?")

CURRENCIES = [
    re.compile(signs, re.IGNORECASE)
    for signs in (
        r"\$|\b(?:usd|dollars?)\b",
        r"€|\b(?:eur|euros?)\b",
        r"£|\b(?:gbp|sterling)\b",
        r"¥|\b(?:jpy|cny|yen|yuan)\b",
        r"₹|\b(?:inr|rupees?)\b",
        r"\bchf\b",
    )
]


@dataclass(frozen=True)
class Measure:
    start: int
    end: int
    base: str
    # In the base unit. They differ in a range, such as "1-2 weeks".
    low: Decimal
    high: Decimal
    # The size of each unit that it is written in.
    sizes: tuple[int, ...]

    @property
    def amount(self) -> tuple[str, Decimal, Decimal]:
        return self.base, self.low, self.high


def in_units_of(passage: str, claim: str) -> str:
    """The passage with each measure that the claim gives in other units written as the claim writes it."""
    ours = {measure.amount: measure for measure in _measures(claim)}
    for theirs in reversed(list(_measures(passage))) if ours else ():
        if (same := ours.get(theirs.amount)) and same.sizes != theirs.sizes:
            passage = passage[: theirs.start] + claim[same.start : same.end] + passage[theirs.end :]
    return passage


def currency_differs(claim: str, passage: str) -> bool:
    """Whether both name a currency, and none is the same."""
    ours, theirs = ({each for each in CURRENCIES if each.search(text)} for text in (claim, passage))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _measures(text: str) -> Iterator[Measure]:
    at = 0
    while found := FIRST_PART.search(text, at):
        measure = _with_smaller_units(_part(found), text)
        at = measure.end
        yield measure


def _with_smaller_units(measure: Measure, text: str) -> Measure:
    """So that "1 hour 30 minutes" is one measure."""
    while (joint := JOINT.match(text, measure.end)) and (found := PART.match(text, joint.end())):
        rest = _part(found)
        if rest.base != measure.base or rest.high >= measure.sizes[-1]:
            break
        low, high = measure.low + rest.low, measure.high + rest.high
        measure = Measure(measure.start, rest.end, measure.base, low, high, measure.sizes + rest.sizes)
    return measure


def _part(found: re.Match[str]) -> Measure:
    base, size = UNITS[found["unit"].lower()]
    high = _count(found["count"]) + Decimal("0.5" if found["half"] or found["late_half"] else 0)
    low = _count(found["low"]) if found["low"] else high
    return Measure(found.start(), found.end(), base, low * size, high * size, (size,))


def _count(written: str) -> Decimal:
    if written.lower() in COUNTS:
        return COUNTS[written.lower()]
    return Decimal(re.sub(r",(?=\d{3})", "", written).replace(",", "."))
