"""Reads the number that starts at a place in a text, in digits or in words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from evalsvc.scoring.judges.embedded.values import numerals
from evalsvc.scoring.judges.embedded.values.patterns import HAN_NUMBER, HOUR_WORD, NUMBER_WORD, UNTIL, any_word
from evalsvc.scoring.judges.embedded.values.value import Reading, Value

_SCALE = any_word(numerals.SCALES)
_GROUPED = r"\d{1,3}(?:[ \u00a0\u202f\u2009'\u2019]\d{3}){1,6}(?!\d)(?:[.,]\d{1,9})?"
_MYRIAD = f"[{''.join(numerals.MYRIADS)}]"
_FRACTION = r"[¼-¾⅓-⅞]|(?:1/[2348]|2/3|3/[48]|[57]/8)(?![\d/])"

NUMBER = re.compile(
    rf"(?P<digits>{_GROUPED}|\d{{1,30}}(?:[.,]\d{{1,30}}){{0,6}}|\.\d{{1,9}})"
    rf"(?:(?i: ?(?P<scale>{_SCALE})\b)|(?P<letter>[kKmMbB]|MM)\b|(?P<myriad>{_MYRIAD}))?"
)
# The end of "2-3 million", whose scale holds for both numbers.
RANGE_END = re.compile(rf"{UNTIL}[$£€]?[\d.,]{{1,9}} ?(?P<scale>{_SCALE})\b", re.IGNORECASE)
# Such as 3万5000, or 3만 5천.
MYRIAD_SUM = re.compile(rf"\d{{1,4}}{_MYRIAD}(?:{_MYRIAD}| ?\d{{1,4}}{_MYRIAD}|\d{{1,4}}(?![\d.,])){{1,6}}")
FRACTION = re.compile(rf"(?:(?P<whole>\d{{1,3}})(?: |(?!\d)))?(?P<fraction>{_FRACTION})")
HALVES = re.compile(rf"(?:(?P<whole>{HOUR_WORD}) and a half|half a(?= {_SCALE}))(?: (?P<scale>{_SCALE}))?\b", re.I)
# "Python 3.10" is not "Python 3.1".
VERSION = re.compile(r"\d{1,2}\.[1-9]0(?![\d%]|\.\d)")
BEFORE_VERSION = re.compile(r"(?:\w [A-Z][a-z]{3,} |\b[Vv]ersion |\bv)$")
SPELLED = re.compile(
    rf"{NUMBER_WORD}\b(?:(?:[- ]|(?<=hundred) and |(?<=thousand) and ){NUMBER_WORD}\b){{0,12}}", re.IGNORECASE
)
HEDGE = re.compile(
    r"\b(?:(?P<above>over|above|more than|at least)|(?P<below>under|below|(?:less|fewer) than|nearly|almost)"
    r"|about|around|approx(?:imately|\.)|roughly|some) \W?$|[~≈] ?\W?$",
    re.IGNORECASE,
)
LETTER_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9}


def read_fraction(text: str, at: int) -> Value | None:
    if found := HALVES.match(text, at):
        number = numerals.ENGLISH.get((found["whole"] or "").casefold(), 0) + Decimal("0.5")
        return _exactly(found[0], at, number * numerals.SCALES.get((found["scale"] or "").casefold(), 1))
    if not (found := FRACTION.match(text, at)):
        return None
    above, below = map(Decimal, re.findall(r"\d+", unicodedata.normalize("NFKC", found["fraction"])))
    value = _exactly(found[0], at, int(found["whole"] or 0) + above / below)
    # "3/4" may also be three out of four.
    return replace(value, readings=(*value.readings, frozenset({above, below}))) if len(found[0]) == 3 else value


def read_myriad_sum(text: str, at: int) -> Value | None:
    if not (found := MYRIAD_SUM.match(text, at)):
        return None
    total = group = 0
    for digits, myriad in re.findall(rf"(\d*)({_MYRIAD}?)", found[0]):
        count, scale = int(digits or 0), numerals.MYRIADS.get(myriad, 1)
        total, group = (total + (group + count) * scale, 0) if scale >= 10**4 else (total, group + count * scale)
    return _exactly(found[0], at, Decimal(total + group))


def read_version(text: str, at: int) -> Value | None:
    found = VERSION.match(text, at)
    if found and BEFORE_VERSION.search(text, max(at - 20, 0), at):
        return _exactly(found[0], at, f"version {found[0]}")
    return None


def read_number(text: str, at: int) -> Value | None:
    if not (found := NUMBER.match(text, at)):
        return None
    numbers = [number * scale for scale in _scales(found) for number in _read_digits(found["digits"])]
    readings: list[Reading] = [frozenset({number}) for number in numbers]
    readings += [frozenset({f"version {found[0]}"})] if VERSION.fullmatch(found[0]) else []
    # In "rooms 2,3" and "5 100-metre races" there are two numbers.
    parts = re.split("[, ]", found["digits"]) if re.fullmatch(r"\d+(,\d\d?)+|\d+ [1-9]\d\d", found[0]) else []
    bounds = _bounds(numbers[0], _hedge(text, at, found.end()), scaled=found[0] != found["digits"])
    return Value(found[0], at, tuple(readings), frozenset(map(Decimal, parts)), bounds)


def read_spelled(text: str, at: int) -> Value | None:
    if found := HAN_NUMBER.match(text, at):
        return _exactly(found[0], at, Decimal(numerals.read_han(found[0])))
    if not (found := SPELLED.match(text, at)) or not found[0].isascii():
        return None
    words = numerals.first_number(re.split("[- ]", found[0].casefold()))
    written = found[0][: len(" ".join(words))]
    number = Decimal(numerals.add_up([numerals.ENGLISH[word] for word in words if word != "and"]))
    bounds = _bounds(number, _hedge(text, at, at + len(written)), scaled=False)
    return replace(_exactly(written, at, number), bounds=bounds)


def _exactly(written: str, at: int, number: Decimal | str) -> Value:
    return Value(written, at, (frozenset({number}),))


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
