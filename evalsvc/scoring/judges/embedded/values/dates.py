"""Reads the date or the time of day that starts at a place in a text."""

import re
from collections.abc import Sequence
from decimal import Decimal

from evalsvc.scoring.judges.embedded.values import numerals
from evalsvc.scoring.judges.embedded.values.patterns import DAY_PART, HAN_NUMBER, HAN_NUMERAL, HOUR_WORD, MONTH, UNTIL
from evalsvc.scoring.judges.embedded.values.value import Reading, Value

_MONTH_NUMBER = r"(?:1[0-2]|0?[1-9])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_HOUR = r"(?P<hour>2[0-4]|[01]?\d)"
_HALF_DAY = r"(?:[ap](?:\.m\b\.?|m\b)|in the (?:morning|afternoon|evening))"
_SHORT = rf"(?:\d\d?|{HAN_NUMERAL}{{1,3}})"

DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>{_MONTH_NUMBER})[-/.](?P<day>{_DAY})(?!\d)",
        # Only a zero tells "2024-03" from the season "2011-12".
        r"(?P<year>20[1-9]\d)-(?P<month>0[1-9])(?![\d-])",
        rf"(?P<day>{_DAY})\.(?P<month>{_MONTH_NUMBER})\.(?P<year>\d{{4}})\b",
        rf"(?P<day>{_DAY})[-/.](?P<either>{_DAY})[-/.](?P<year>\d{{4}})\b",
        rf"(?P<day>{_DAY})/(?P<either>{_DAY})/(?P<year>\d\d)\b",
        rf"(?P<day>{_DAY})-(?P<name>{MONTH})-(?P<year>\d{{4}}|\d\d)\b",
        rf"(?:(?P<year>\d{{4}}|{HAN_NUMERAL}{{4}})[年년] ?)?(?P<month>{_SHORT})[月월](?: ?(?P<day>{_SHORT})[日일号])?",
        rf"(?P<day>{_DAY}){_ORDINAL}(?:[-\u2013](?P<last>{_DAY}){_ORDINAL})? (?:of |de )?(?P<name>{MONTH})"
        r"(?:,? (?:de )?(?P<year>\d{4})\b)?",
        rf"(?P<name>{MONTH}) (?:the )?(?P<day>{_DAY})(?:st|nd|rd|th)?(?:[-\u2013](?P<last>{_DAY}))?\b(?![.,:]\d)"
        r"(?:,? (?P<year>\d{4})\b)?",
        rf"(?P<name>{MONTH}),? (?:of |de )?(?P<year>\d{{4}})\b",
    )
]
TIMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_HOUR}(?:[:.](?P<minute>[0-5]\d))? ?(?:(?P<half>{_HALF_DAY})|o'clock|Uhr\b)",
        # Records write "9:0".
        rf"{_HOUR}(?::|h| h )(?P<minute>[0-5]\d|(?<=:)0)(?::[0-5]\d)?(?!\d| ?min)(?: ?(?P<half>{_HALF_DAY}))?",
        # The start of "9 to 11 am".
        rf"{_HOUR}(?={UNTIL}\d\d?(?::\d\d)? ?{_HALF_DAY})",
        rf"(?P<hour>{HOUR_WORD}) (?:(?P<half>{_HALF_DAY})|o'clock)",
        r"(?P<hour>noon|midday|midnight)\b",
        rf"(?P<half>{DAY_PART}) ?(?P<hour>{_SHORT})[時点點时시:](?: ?(?P<minute>\d\d?)[分분]?|(?P<thirty>半| ?반))?",
        # Alone, 点 may count points or items.
        rf"{_HOUR}(?:[時时시](?![間间간])|[点點](?=[\d半钟鐘整]))(?: ?(?P<minute>\d\d?)[分분]|(?P<thirty>半| ?반))?",
    )
]
NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 0}


def read_date(text: str, at: int) -> Value | None:
    written, parts = _first_match(DATES, text, at)
    # In "children under 5 may enter" it is a verb.
    if not written or (parts.get("name") == "may" and "year" not in parts):
        return None
    year, day, last = (numerals.read_han(parts.get(name, "0")) for name in ("year", "day", "last"))
    if "either" in parts:
        days = [(int(parts["either"]), day), (day, int(parts["either"]))]
    elif "name" in parts:
        days = [(numerals.MONTHS.get(parts["name"].casefold().rstrip("."), 0), day)]
    else:
        days = [(numerals.read_han(parts["month"]), day)]
    years = [Decimal(year if year > 99 else year + (2000 if year < 50 else 1900))] if "year" in parts else []
    readings: tuple[Reading, ...] = tuple(
        frozenset({_day_name(month, day), _day_name(month, last or day), *years}) for month, day in days if month <= 12
    )
    implied: Reading = frozenset(
        part for month, day in days for part in (_day_name(month, 0), Decimal(day), Decimal(last or day)) if part
    )
    return Value(written.rstrip("."), at, readings, implied) if readings else None


def read_time(text: str, at: int) -> Value | None:
    written, parts = _first_match(TIMES, text, at)
    if not written:
        return None
    hours, minute = _hours(parts), 30 if "thirty" in parts else int(parts.get("minute", 0))
    readings: tuple[Reading, ...] = tuple(frozenset({f"time {hour}:{minute}"}) for hour in hours)
    return Value(written, at, readings, frozenset(Decimal(each) for each in (hours[0], hours[0] % 12 or 12)))


def _first_match(patterns: Sequence[re.Pattern[str]], text: str, at: int) -> tuple[str, dict[str, str]]:
    """What the first pattern to match covers, and the parts that it found."""
    found = next(filter(None, (pattern.match(text, at) for pattern in patterns)), None)
    return (found[0], {name: part for name, part in found.groupdict().items() if part}) if found else ("", {})


def _day_name(month: int, day: int) -> str:
    return f"month {month} day {day}" if day else f"month {month}"


def _hours(parts: dict[str, str]) -> list[int]:
    """The hours of the day that a time may mean."""
    written = parts["hour"].casefold()
    if written in NAMED_HOURS:
        return [NAMED_HOURS[written]]
    is_word = not written.isdecimal() and not HAN_NUMBER.match(written)
    hour = numerals.ENGLISH.get(written, 0) if is_word else numerals.read_han(written) % 24
    if half := parts.get("half", "").lower():
        is_early = half.startswith("a") or half in ("in the morning", *numerals.MORNING)
        return [hour % 12 + (0 if is_early else 12)]
    # "6:30" may be in the evening, and neither "06:30" nor a record's "6:0" may.
    return [hour, hour + 12] if 0 < hour < 12 and written[0] != "0" and parts.get("minute") != "0" else [hour]
