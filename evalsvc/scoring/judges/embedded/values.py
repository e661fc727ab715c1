"""Reads numbers, amounts, dates and times, so that they are compared by value and not by their spelling."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from evalsvc.scoring.judges.embedded import numerals

# What a value asserts: "March 5, 2021" is a day of the year and the number 2021.
Reading = frozenset[Decimal | str]


@dataclass(frozen=True)
class Value:
    text: str
    start: int
    # Several where the spelling leaves it open, as "03/05/2021" does.
    readings: tuple[Reading, ...]
    # What it also shows to be true: a date has its month.
    implies: Reading = frozenset()
    # The lowest and highest number that it may stand for, if it is rounded: "over 300".
    bounds: tuple[Decimal, Decimal] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def in_digits(self) -> bool:
        return any(map(str.isdecimal, self.text))

    def is_among(self, known: Reading) -> bool:
        if any(reading <= known for reading in self.readings):
            return True
        low, high = self.bounds or (1, 0)
        return low <= high and any(isinstance(each, Decimal) and low <= each <= high for each in known)


_MONTH = rf"(?:{'|'.join(sorted(numerals.MONTHS, key=len, reverse=True))})\b\.?"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_HALF_DAY = r"[ap](?:\.m\b\.?|m\b)"
_SCALE = "|".join(numerals.SCALES)
_WORD = "|".join(sorted(numerals.ENGLISH, key=len, reverse=True))
_GROUPED = r"\d{1,3}(?:[ \u00a0\u202f\u2009'\u2019]\d{3}){1,6}(?!\d)(?:[.,]\d{1,9})?"

DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>1[0-2]|0?[1-9])[-/.](?P<day>{_DAY})(?!\d)",
        rf"(?P<day>{_DAY})[-/.](?P<either>{_DAY})[-/.](?P<year>\d{{4}})\b",
        rf"(?:(?P<year>\d{{4}})[年년] ?)?(?P<month>1[0-2]|0?[1-9])[月월] ?(?P<day>{_DAY})[日일号]",
        rf"(?P<day>{_DAY})(?:st|nd|rd|th|er|\.)? (?:of |de )?(?P<name>{_MONTH})(?:,? (?:de )?(?P<year>\d{{4}})\b)?",
        rf"(?P<name>{_MONTH}) (?:the )?(?P<day>{_DAY})(?:st|nd|rd|th)?\b(?![.,:]\d)(?:,? (?P<year>\d{{4}})\b)?",
        rf"(?P<name>{_MONTH}),? (?:of |de )?(?P<year>\d{{4}})\b",
    )
]
TIME = re.compile(
    rf"(?P<hour>2[0-4]|[01]?\d)(?:(?:[:.](?P<minute>[0-5]\d))? ?(?:(?P<half>{_HALF_DAY})|o'clock|Uhr\b)"
    rf"|[:h](?P<minutes>[0-5]\d|(?<=:)0)(?::[0-5]\d)?(?!\d)(?: ?(?P<late_half>{_HALF_DAY}))?"
    # The start of "9 to 11 am".
    rf"|(?= ?(?:[-\u2013]|to|and) ?\d\d?(?::\d\d)? ?{_HALF_DAY}))|(?P<word>noon|midday|midnight)\b",
    re.IGNORECASE,
)
NUMBER = re.compile(
    rf"(?P<digits>{_GROUPED}|\d{{1,30}}(?:[.,]\d{{1,30}}){{0,6}}|\.\d{{1,9}})"
    rf"(?:(?i: ?(?P<scale>{_SCALE})\b)|(?P<letter>[kKmMbB])\b|(?P<myriad>[{''.join(numerals.MYRIADS)}]))?"
)
SPELLED = re.compile(rf"(?:{_WORD})\b(?:(?:[- ]|(?<=hundred) and |(?<=thousand) and )(?:{_WORD})\b){{0,12}}", re.I)
HAN = re.compile(rf"[{''.join(numerals.HAN)}]{{1,20}}")
START = re.compile(rf"(?<!\d)\d|(?<![\w.])\.\d|(?<![^\W\d])(?:{_WORD}|{_MONTH}|noon|mid)|{HAN.pattern}", re.IGNORECASE)
HEDGE = re.compile(
    r"\b(?:(?P<above>over|above|more than|at least)|(?P<below>under|below|(?:less|fewer) than|nearly|almost)"
    r"|about|around|approximately|roughly|some) \W?$",
    re.IGNORECASE,
)
# These number a part of the answer or of its sources, and are no facts.
LABEL = re.compile(r"\b(?:passage|document|source|step|method|option)s? (?:\d,? (?:and |& )?)*$", re.IGNORECASE)
UNLIKE_A_COUNT = re.compile(
    rf"(?:one|(?:\w+-)?(?:{'|'.join(numerals.ORDINALS)})|\d+(?:st|nd|rd|th))\b(?! \w+ \d)", re.I
)
LETTER_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}


def find_values(text: str) -> list[Value]:
    found: list[Value] = []
    at = 0
    while start := START.search(text, at):
        value = _date(text, start.start()) or _time(text, start.start()) or _number(text, start.start())
        at = value.end if value else start.end()
        if value and not (len(value.text) == 1 and LABEL.search(text, max(value.start - 30, 0), value.start)):
            found.append(value)
    return found


def known_from(values: Sequence[Value]) -> Reading:
    return frozenset().union(*(part for value in values for part in (*value.readings, value.implies)))


def respelled(passage: str, claim: str) -> str:
    """The passage with each value that the claim shares written as the claim writes it. A classifier cannot convert."""
    spellings = {reading: value.text for value in _plain(claim) for reading in value.readings}
    for value in reversed(_plain(passage)):
        spelling = next((spellings[reading] for reading in value.readings if reading in spellings), value.text)
        # The "m" of "5m" may be a unit.
        if spelling.casefold() != value.text.casefold().removesuffix("m"):
            passage = passage[: value.start] + spelling + passage[value.end :]
    return passage


def _plain(text: str) -> list[Value]:
    """The values that another spelling can stand in for. "First" and "one" are more than their number."""
    return [value for value in find_values(text) if not UNLIKE_A_COUNT.match(text, value.start)]


def _date(text: str, at: int) -> Value | None:
    found = next(filter(None, (pattern.match(text, at) for pattern in DATES)), None)
    if not found:
        return None
    parts = {name: part for name, part in found.groupdict().items() if part}
    year = {Decimal(parts["year"])} if "year" in parts else set()
    day = int(parts.get("day", 0))
    if "either" in parts:
        days = [(int(parts["either"]), day), (day, int(parts["either"]))]
    else:
        days = [(int(parts.get("month", 0)) or numerals.MONTHS.get(parts["name"].casefold().rstrip("."), 0), day)]
    readings: tuple[Reading, ...] = tuple(
        frozenset({f"month {month}" + (f" day {day}" if day else ""), *year}) for month, day in days
    )
    implied: Reading = frozenset([*(f"month {month}" for month, _ in days), *(Decimal(day) for _, day in days)])
    return Value(found[0].rstrip("."), at, readings, implied)


def _time(text: str, at: int) -> Value | None:
    if not (found := TIME.match(text, at)):
        return None
    minute = int(found["minute"] or found["minutes"] or 0)
    if found["word"]:
        hours = [0 if found["word"].casefold() == "midnight" else 12]
    elif half := found["half"] or found["late_half"]:
        hours = [int(found["hour"]) % 12 + 12 * (half[0] in "pP")]
    else:
        hour = int(found["hour"]) % 24
        # "6:30" may be in the evening, and "06:30" may not.
        hours = [hour, hour + 12] if 0 < hour < 12 and found["hour"][0] != "0" and found["minutes"] != "0" else [hour]
    readings: tuple[Reading, ...] = tuple(frozenset({f"time {hour}:{minute}"}) for hour in hours)
    return Value(found[0], at, readings, frozenset(Decimal(each) for each in (hours[0], hours[0] % 12 or 12)))


def _number(text: str, at: int) -> Value | None:
    if found := NUMBER.match(text, at):
        numbers = [number * scale for scale in _scales(found) for number in _read_digits(found["digits"])]
        # In "rooms 2,3" and "5 100-metre races" there are two numbers.
        parts = re.split("[, ]", found["digits"]) if re.fullmatch(r"\d+(,\d\d?)+|\d+ [1-9]\d\d", found[0]) else []
        bounds = _bounds(numbers[0], HEDGE.search(text, max(at - 20, 0), at), scaled=found[0] != found["digits"])
        readings: tuple[Reading, ...] = tuple(frozenset({number}) for number in numbers)
        return Value(found[0], at, readings, frozenset(map(Decimal, parts)), bounds) if numbers else None
    if (found := SPELLED.match(text, at)) and found[0].isascii():
        words = numerals.first_number(re.split("[- ]", found[0].casefold()))
        spelled = found[0][: len(" ".join(words))]
        number = Decimal(numerals.add_up([numerals.ENGLISH[word] for word in words if word != "and"]))
        bounds = _bounds(number, HEDGE.search(text, max(at - 20, 0), at), scaled=False)
        return Value(spelled, at, (frozenset({number}),), bounds=bounds)
    if found := HAN.match(text, at):
        return Value(found[0], at, (frozenset({Decimal(numerals.read_han(found[0]))}),))
    return None


def _scales(found: re.Match[str]) -> list[int]:
    if found["letter"] == "m" and found.string[found.start() - 1 : found.start()] not in tuple("$£€¥"):
        return [1, 10**6]
    if found["letter"]:
        return [LETTER_SCALES[found["letter"].lower()]]
    return [numerals.SCALES.get((found["scale"] or "").casefold()) or numerals.MYRIADS.get(found["myriad"], 1)]


def _read_digits(written: str) -> Iterator[Decimal]:
    """Either of the point and the comma may group digits, and the other then starts the decimals."""
    written = re.sub(r"[^\d.,]", "", written)
    # As decimals these would not end in a zero.
    if re.fullmatch(r"(?!0)\d{1,3}[.,]\d\d0", written):
        written = re.sub("[.,]", "", written)
    readable = False
    for group, point in (",.", ".,"):
        if re.fullmatch(rf"(?:\d*|(?!0)\d{{1,3}}(?:[{group}]\d\d)*(?:[{group}]\d{{3}})+)(?:[{point}]\d+)?", written):
            readable = True
            yield Decimal(written.replace(group, "").replace(point, "."))
    if not readable:
        # Such as the version 1.2.3, which only has to differ from 1.2.4.
        yield Decimal("0." + "0".join(re.findall(r"\d+", written)) + "1")


def _bounds(number: Decimal, hedge: re.Match[str] | None, scaled: bool) -> tuple[Decimal, Decimal] | None:
    last_place = Decimal(10) ** int(number.normalize().as_tuple().exponent)
    if hedge and hedge["above"]:
        return number, number + min(last_place * 10, number / 2)
    if hedge and hedge["below"]:
        return number - min(last_place * 10, number / 3), number
    if hedge or scaled:
        slack = min(last_place / 2, number / (10 if hedge else 20))
        return number - slack, number + slack
    return None
