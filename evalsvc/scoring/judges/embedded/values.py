"""Reads numbers, amounts, dates and times, so that they are compared by value and not by their spelling."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from evalsvc.scoring.judges.embedded import numerals
from evalsvc.scoring.judges.embedded.measures import in_units_of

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
        return any(map(str.isdecimal, unicodedata.normalize("NFKC", self.text)))

    def is_among(self, known: Reading) -> bool:
        if any(reading <= known for reading in self.readings):
            return True
        low, high = self.bounds or (1, 0)
        return low <= high and any(isinstance(each, Decimal) and low <= each <= high for each in known)


def _any_word(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


# Not `\b`, which fails after a name that ends in a vowel sign, as Hindi's do.
_MONTH = rf"{_any_word(numerals.MONTHS)}(?!\w)\.?"
_MONTH_NUMBER = r"(?:1[0-2]|0?[1-9])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_UNTIL = r" ?(?:[-\u2013]|to|and) ?"
_HALF_DAY = r"(?:[ap](?:\.m\b\.?|m\b)|in the (?:morning|afternoon|evening))"
_DAY_PART = _any_word(numerals.MORNING + numerals.AFTER_NOON)
_SCALE = _any_word(numerals.SCALES)
_WORD = _any_word(numerals.ENGLISH)
_HOUR_WORD = _any_word(word for word, hour in numerals.ENGLISH.items() if hour <= 12 and word not in numerals.ORDINALS)
_GROUPED = r"\d{1,3}(?:[ \u00a0\u202f\u2009'\u2019]\d{3}){1,6}(?!\d)(?:[.,]\d{1,9})?"
_HAN = f"[{''.join(numerals.HAN)}]"
_MYRIAD = f"[{''.join(numerals.MYRIADS)}]"
_SHORT = rf"(?:\d\d?|{_HAN}{{1,3}})"
_FRACTION = r"[¼-¾⅓-⅞]|(?:1/[2348]|2/3|3/[48]|[57]/8)(?![\d/])"

DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>{_MONTH_NUMBER})[-/.](?P<day>{_DAY})(?!\d)",
        # Only a zero tells "2024-03" from the season "2011-12".
        r"(?P<year>20[1-9]\d)-(?P<month>0[1-9])(?![\d-])",
        rf"(?P<day>{_DAY})\.(?P<month>{_MONTH_NUMBER})\.(?P<year>\d{{4}})\b",
        rf"(?P<day>{_DAY})[-/.](?P<either>{_DAY})[-/.](?P<year>\d{{4}})\b",
        rf"(?P<day>{_DAY})/(?P<either>{_DAY})/(?P<year>\d\d)\b",
        rf"(?P<day>{_DAY})-(?P<name>{_MONTH})-(?P<year>\d{{4}}|\d\d)\b",
        rf"(?:(?P<year>\d{{4}}|{_HAN}{{4}})[年년] ?)?(?P<month>{_SHORT})[月월](?: ?(?P<day>{_SHORT})[日일号])?",
        rf"(?P<day>{_DAY}){_ORDINAL}(?:[-\u2013](?P<last>{_DAY}){_ORDINAL})? (?:of |de )?(?P<name>{_MONTH})"
        r"(?:,? (?:de )?(?P<year>\d{4})\b)?",
        rf"(?P<name>{_MONTH}) (?:the )?(?P<day>{_DAY})(?:st|nd|rd|th)?(?:[-\u2013](?P<last>{_DAY}))?\b(?![.,:]\d)"
        r"(?:,? (?P<year>\d{4})\b)?",
        rf"(?P<name>{_MONTH}),? (?:of |de )?(?P<year>\d{{4}})\b",
    )
]
_HOUR = r"(?P<hour>2[0-4]|[01]?\d)"
TIMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_HOUR}(?:[:.](?P<minute>[0-5]\d))? ?(?:(?P<half>{_HALF_DAY})|o'clock|Uhr\b)",
        # Records write "9:0".
        rf"{_HOUR}(?::|h| h )(?P<minute>[0-5]\d|(?<=:)0)(?::[0-5]\d)?(?!\d| ?min)(?: ?(?P<half>{_HALF_DAY}))?",
        # The start of "9 to 11 am".
        rf"{_HOUR}(?={_UNTIL}\d\d?(?::\d\d)? ?{_HALF_DAY})",
        rf"(?P<hour>{_HOUR_WORD}) (?:(?P<half>{_HALF_DAY})|o'clock)",
        r"(?P<hour>noon|midday|midnight)\b",
        rf"(?P<half>{_DAY_PART}) ?(?P<hour>{_SHORT})[時点點时시:](?: ?(?P<minute>\d\d?)[分분]?|(?P<thirty>半| ?반))?",
        # Alone, 点 may count points or items.
        rf"{_HOUR}(?:[時时시](?![間间간])|[点點](?=[\d半钟鐘整]))(?: ?(?P<minute>\d\d?)[分분]|(?P<thirty>半| ?반))?",
    )
]
NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 0}
NUMBER = re.compile(
    rf"(?P<digits>{_GROUPED}|\d{{1,30}}(?:[.,]\d{{1,30}}){{0,6}}|\.\d{{1,9}})"
    rf"(?:(?i: ?(?P<scale>{_SCALE})\b)|(?P<letter>[kKmMbB]|MM)\b|(?P<myriad>{_MYRIAD}))?"
)
# The end of "2-3 million", whose scale holds for both numbers.
RANGE_END = re.compile(rf"{_UNTIL}[$£€]?[\d.,]{{1,9}} ?(?P<scale>{_SCALE})\b", re.IGNORECASE)
# Such as 3万5000, or 3만 5천.
MYRIAD_SUM = re.compile(rf"\d{{1,4}}{_MYRIAD}(?:{_MYRIAD}| ?\d{{1,4}}{_MYRIAD}|\d{{1,4}}(?![\d.,])){{1,6}}")
FRACTION = re.compile(rf"(?:(?P<whole>\d{{1,3}})(?: |(?!\d)))?(?P<fraction>{_FRACTION})")
HALVES = re.compile(rf"(?:(?P<whole>{_HOUR_WORD}) and a half|half a(?= {_SCALE}))(?: (?P<scale>{_SCALE}))?\b", re.I)
# "Python 3.10" is not "Python 3.1".
VERSION = re.compile(r"\d{1,2}\.[1-9]0(?![\d%]|\.\d)")
BEFORE_VERSION = re.compile(r"(?:\w [A-Z][a-z]{3,} |\b[Vv]ersion |\bv)$")
SPELLED = re.compile(rf"{_WORD}\b(?:(?:[- ]|(?<=hundred) and |(?<=thousand) and ){_WORD}\b){{0,12}}", re.IGNORECASE)
HAN = re.compile(rf"{_HAN}{{1,20}}")
START = re.compile(
    rf"(?<!\d)\d|(?<![\w.])\.\d|[¼-¾⅓-⅞]|(?<![^\W\d])(?:{_WORD}|{_MONTH}|noon|mid|half)|{_DAY_PART}|{HAN.pattern}",
    re.IGNORECASE,
)
HEDGE = re.compile(
    r"\b(?:(?P<above>over|above|more than|at least)|(?P<below>under|below|(?:less|fewer) than|nearly|almost)"
    r"|about|around|approx(?:imately|\.)|roughly|some) \W?$|[~≈] ?\W?$",
    re.IGNORECASE,
)
# These number a part of the answer or of its sources, and are no facts.
LABEL = re.compile(r"\b(?:passage|document|source|step|method|option)s? (?:\d,? (?:and |& )?)*$", re.IGNORECASE)
UNLIKE_A_COUNT = re.compile(
    rf"(?:one|(?:\w+-)?(?:{'|'.join(numerals.ORDINALS)})|\d+(?:st|nd|rd|th))\b(?! \w+ \d)", re.I
)
LETTER_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9}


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
    readers = (_date, _time, _fraction, _myriad_sum, _version, _number, _spelled)
    return next(filter(None, (read(text, at) for read in readers)), None)


def _first_match(patterns: Sequence[re.Pattern[str]], text: str, at: int) -> tuple[str, dict[str, str]]:
    """What the first pattern to match covers, and the parts that it found."""
    found = next(filter(None, (pattern.match(text, at) for pattern in patterns)), None)
    return (found[0], {name: part for name, part in found.groupdict().items() if part}) if found else ("", {})


def _date(text: str, at: int) -> Value | None:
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


def _day_name(month: int, day: int) -> str:
    return f"month {month} day {day}" if day else f"month {month}"


def _time(text: str, at: int) -> Value | None:
    written, parts = _first_match(TIMES, text, at)
    if not written:
        return None
    hours, minute = _hours(parts), 30 if "thirty" in parts else int(parts.get("minute", 0))
    readings: tuple[Reading, ...] = tuple(frozenset({f"time {hour}:{minute}"}) for hour in hours)
    return Value(written, at, readings, frozenset(Decimal(each) for each in (hours[0], hours[0] % 12 or 12)))


def _hours(parts: dict[str, str]) -> list[int]:
    """The hours of the day that a time may mean."""
    written = parts["hour"].casefold()
    if written in NAMED_HOURS:
        return [NAMED_HOURS[written]]
    is_word = not written.isdecimal() and not HAN.match(written)
    hour = numerals.ENGLISH.get(written, 0) if is_word else numerals.read_han(written) % 24
    if half := parts.get("half", "").lower():
        is_early = half.startswith("a") or half in ("in the morning", *numerals.MORNING)
        return [hour % 12 + (0 if is_early else 12)]
    # "6:30" may be in the evening, and neither "06:30" nor a record's "6:0" may.
    return [hour, hour + 12] if 0 < hour < 12 and written[0] != "0" and parts.get("minute") != "0" else [hour]


def _exactly(written: str, at: int, number: Decimal | str) -> Value:
    return Value(written, at, (frozenset({number}),))


def _fraction(text: str, at: int) -> Value | None:
    if found := HALVES.match(text, at):
        number = numerals.ENGLISH.get((found["whole"] or "").casefold(), 0) + Decimal("0.5")
        return _exactly(found[0], at, number * numerals.SCALES.get((found["scale"] or "").casefold(), 1))
    if not (found := FRACTION.match(text, at)):
        return None
    above, below = map(Decimal, re.findall(r"\d+", unicodedata.normalize("NFKC", found["fraction"])))
    value = _exactly(found[0], at, int(found["whole"] or 0) + above / below)
    # "3/4" may also be three out of four.
    return replace(value, readings=(*value.readings, frozenset({above, below}))) if len(found[0]) == 3 else value


def _myriad_sum(text: str, at: int) -> Value | None:
    if not (found := MYRIAD_SUM.match(text, at)):
        return None
    total = group = 0
    for digits, myriad in re.findall(rf"(\d*)({_MYRIAD}?)", found[0]):
        count, scale = int(digits or 0), numerals.MYRIADS.get(myriad, 1)
        total, group = (total + (group + count) * scale, 0) if scale >= 10**4 else (total, group + count * scale)
    return _exactly(found[0], at, Decimal(total + group))


def _version(text: str, at: int) -> Value | None:
    found = VERSION.match(text, at)
    if found and BEFORE_VERSION.search(text, max(at - 20, 0), at):
        return _exactly(found[0], at, f"version {found[0]}")
    return None


def _number(text: str, at: int) -> Value | None:
    if not (found := NUMBER.match(text, at)):
        return None
    numbers = [number * scale for scale in _scales(found) for number in _read_digits(found["digits"])]
    readings: list[Reading] = [frozenset({number}) for number in numbers]
    readings += [frozenset({f"version {found[0]}"})] if VERSION.fullmatch(found[0]) else []
    # In "rooms 2,3" and "5 100-metre races" there are two numbers.
    parts = re.split("[, ]", found["digits"]) if re.fullmatch(r"\d+(,\d\d?)+|\d+ [1-9]\d\d", found[0]) else []
    bounds = _bounds(numbers[0], _hedge(text, at, found.end()), scaled=found[0] != found["digits"])
    return Value(found[0], at, tuple(readings), frozenset(map(Decimal, parts)), bounds)


def _spelled(text: str, at: int) -> Value | None:
    if found := HAN.match(text, at):
        return _exactly(found[0], at, Decimal(numerals.read_han(found[0])))
    if not (found := SPELLED.match(text, at)) or not found[0].isascii():
        return None
    words = numerals.first_number(re.split("[- ]", found[0].casefold()))
    written = found[0][: len(" ".join(words))]
    number = Decimal(numerals.add_up([numerals.ENGLISH[word] for word in words if word != "and"]))
    bounds = _bounds(number, _hedge(text, at, at + len(written)), scaled=False)
    return replace(_exactly(written, at, number), bounds=bounds)


def _hedge(text: str, start: int, end: int) -> str | None:
    """Whether the true number is said to be "above", "below" or "near" the one at this place."""
    if re.match(r"\+(?! ?\d)", text[end : end + 3]):
        return "above"
    found = HEDGE.search(text, max(start - 20, 0), start)
    return (found.lastgroup or "near") if found else None


def _scales(found: re.Match[str]) -> list[int]:
    if found["letter"] in ("m", "MM") and found.string[found.start() - 1 : found.start()] not in tuple("$£€¥"):
        return [1, 10**6]
    if found["letter"]:
        return [LETTER_SCALES[found["letter"].lower()]]
    if found[0] == found["digits"] and (end := RANGE_END.match(found.string, found.end())):
        return [1, numerals.SCALES.get(end["scale"].casefold(), 1)]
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


def _bounds(number: Decimal, hedge: str | None, scaled: bool) -> tuple[Decimal, Decimal] | None:
    last_place = Decimal(10) ** int(number.normalize().as_tuple().exponent)
    if hedge == "above":
        return number, number + min(last_place * 10, number / 2)
    if hedge == "below":
        return number - min(last_place * 10, number / 3), number
    if hedge or scaled:
        slack = min(last_place / 2, number / (10 if hedge else 20))
        return number - slack, number + slack
    return None
