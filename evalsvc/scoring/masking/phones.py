"""Finds phone numbers.

Almost any ten digits are a number in some country. So they must also be written as phone numbers are, or be called one.
A number's identity leaves out the country code, since its national spelling has none.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

import phonenumbers
from phonenumbers import NumberParseException, PhoneNumber, ValidationResult

from evalsvc.scoring.masking.found import Found
from evalsvc.scoring.masking.spelling import Spelling
from evalsvc.scoring.masking.wording import REFERENCE, names_a_phone

MIN_DIGITS, MAX_DIGITS = 8, 17
MAX_DIALLED = 15
MIN_NATIONAL_DIGITS, MAX_NATIONAL_DIGITS = 9, 13
# From this length, a plus and a country's code are proof enough, even in a range that is not given out yet.
SURELY_DIALLED = 11
# A number goes no further than a group this long, so the 24 of "+49 30 123456 24 hours" stays.
LAST_GROUP = 6
# The countries whose numbers are known without their code. The US is last, as its code has 25 plans to try.
REGIONS = "GB DE FR IT ES NL BE CH AT SE PL PT IE AU NZ IN JP KR CN BR MX ZA TR RU US".split()
COUNTRY_CODES = [phonenumbers.country_code_for_region(region) for region in REGIONS]

GROUPS = r"(?:(?: ?[./-] ?| )?(?:\([0-9]{1,5}\)|[0-9]++)){0,7}"
SHAPED = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    rf"(?P<international>(?:\(\+[0-9]{{1,3}}\)|\+ ?\(?[1-9][0-9]*+\)?|00 ?[1-9][0-9]{{0,2}}(?= )){GROUPS}"
    r"|00[1-9][0-9]{10,12})"
    r"|(?P<american>(?:1[ .-]?)?(?:\([0-9]{3}\)[ -]?|[0-9]{3}[ ./-])[0-9]{3}[ .-][0-9]{4}|\([0-9]{3}\) ?[0-9]{7})"
    r"|(?P<indian>(?:91[ -])?[6-9][0-9]{4}[ -][0-9]{5}|91[ -][6-9][0-9]{9})"
    rf"|(?P<national>(?:0[1-9][0-9]*+|\([0-9]{{2,5}}\)(?= ?[0-9]{{3}})|\(0[1-9][0-9]{{0,3}}\)){GROUPS})"
    r")"
)
UNMISTAKABLE = re.compile(r"(?:1[ -]?)?(?:\([0-9]{3}\) ?|[2-9][0-9]{2}-)[0-9]{3}-[0-9]{4}")
# An id or a count, which is quick to tell from all those shapes.
BARE = re.compile(r"[^0-9+(]*+[1-9][0-9]*+")
ANY_SHAPE = re.compile(rf"(?<![A-Za-z0-9])[0-9]++{GROUPS}")
DIGITS = re.compile(r"[0-9]+")
# An extension may follow a number. The rest of an id, a time or a decimal may not.
GOES_ON = re.compile(r"(?!x[0-9]|ext)[A-Za-z0-9]|(?!\.0\b)[.:-][0-9]|[_-][A-Za-z]{0,12}[0-9]")
PART_OF_ANOTHER = re.compile(r"(?:[0-9][.:/-]|[A-Za-z0-9][_-]|[#$£€¥+]|[A-Z0-9]{4} [0-9]{4} )\Z")
LOOKS_OTHERWISE = re.compile(
    r"""
    (?:\d\d?[./-]\d\d?[./-]\d{4}|\d{4}[./-]\d\d[./-]\d\d|\d\d\ \d\d\ (?:19|20)\d\d)\b  # a date
    | \d\d[./-]\d\d[./-]\d\d(?:\ |$)
    | \d\d/\d\d/\d\d- | \d\d\.\d\d\.\d\d-
    | \d{3}00[ -]\d{3}00$                                                              # a range
    | \d\d\.\d\d\ ?[ /-] | \d{4}\ ?-\ ?\d{4}[ /]                                       # hours
    | \+?\d+\.\d{2,}$ | \+?\d{1,3}(?:[. ]\d{3})+\.\d\d$                                # an amount
    | 1[5-9]\d{8}(?:\d{3})?$ | 20\d\d[01]\d[0-3]\d(?:[0-2]\d[0-5]\d)?$                 # a timestamp
    | \d{5}-\d{4}$                                                                     # a US postcode
    | \d{4}(?:[ -]\d{4}){2}                                                            # an account
    """,
    re.VERBOSE,
)


def phones(text: Spelling, start: int, end: int) -> Iterator[Found]:
    """Those in one stretch of digits and the marks between them."""
    position, last_end = max(start - len("+ ("), 0), None
    is_bare = BARE.fullmatch(text.plain, position, end)
    if is_bare and end - start > MAX_DIALLED:
        return
    while not is_bare and (match := SHAPED.search(text.plain, position, end)):
        if found := _shaped(text, match, follows_one=last_end is not None and match.start() - last_end <= 1):
            yield found
            last_end = found.end
        position = found.end if found else match.start() + 1
    if last_end is None and _is_called_one(text.before(start)):
        yield from _in_any_shape(text, start, end)


def _shaped(text: Spelling, match: re.Match[str], follows_one: bool) -> Found | None:
    if len(match[0]) <= MIN_DIGITS:
        return None
    has_plus = "+" in match[0]
    endings = _endings(text, match)
    if not endings or not (has_plus or follows_one or _stands_alone(text.before(match.start()))):
        return None
    # A number that is known to be whole comes before one that might have taken in the next figure.
    for strict in (True, False) if has_plus else (True,):
        for end, digits in endings:
            if identity := _identity(match, digits, strict):
                return Found(match.start(), end, "phone", identity)
    return None


def _identity(match: re.Match[str], digits: str, strict: bool) -> str | None:
    if match["international"]:
        return _international(digits.lstrip("0"), strict)
    if match["indian"]:
        return _international(f"91{digits[-10:]}", strict=True)
    if not match["american"] or digits[0] == "0":
        return _national(digits, called_one=False)
    # With its brackets or dashes it can be little else, even if it is mistyped or its area code is not given out.
    return digits[-10:] if UNMISTAKABLE.fullmatch(match[0]) else _international(f"1{digits[-10:]}", strict=True)


def _in_any_shape(text: Spelling, start: int, end: int) -> Iterator[Found]:
    match = ANY_SHAPE.match(text.plain, start, end)
    for ending, digits in _endings(text, match) if match else ():
        # Messaging apps write the country's code with no plus.
        with_code = len(digits) >= SURELY_DIALLED and _international(digits.removeprefix("00"), strict=True)
        if identity := with_code or _national(digits, called_one=True):
            yield Found(start, ending, "phone", identity)
            return


def _is_called_one(before: str) -> bool:
    return names_a_phone(before) and not PART_OF_ANOTHER.search(before)


def _stands_alone(before: str) -> bool:
    return not (PART_OF_ANOTHER.search(before) or REFERENCE.search(before))


def _endings(text: Spelling, match: re.Match[str]) -> list[tuple[int, str]]:
    """Where the number may end, each with its digits up to there. The longest comes first."""
    endings, digits = [], ""
    for group in DIGITS.finditer(text.plain, *match.span()):
        digits += group[0]
        # pandas ends an integer in ".0".
        if len(digits) > MAX_DIGITS or text.plain[group.start() - 1 : group.end()] == ".0":
            break
        if len(digits) >= MIN_DIGITS and not GOES_ON.match(text.plain, group.end()):
            endings.append((group.end(), digits))
            if len(group[0]) >= LAST_GROUP:
                break
    if endings and LOOKS_OTHERWISE.match(text.plain, match.start(), endings[-1][0]):
        return []
    return endings[::-1]


@lru_cache(maxsize=1024)
def _international(digits: str, strict: bool) -> str | None:
    try:
        number = phonenumbers.parse(f"+{digits}")
    except NumberParseException:
        return None
    if strict:
        is_number = phonenumbers.is_valid_number(number)
    else:
        fits = phonenumbers.is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE
        is_number = fits and len(digits) >= SURELY_DIALLED
    return str(number.national_number) if is_number else None


@lru_cache(maxsize=1024)
def _national(digits: str, called_one: bool) -> str | None:
    if not (MIN_DIGITS if called_one else MIN_NATIONAL_DIGITS) <= len(digits) <= MAX_NATIONAL_DIGITS:
        return None
    # Only in Italy is the first zero part of the number.
    numbers = (
        PhoneNumber(code, int(digits), italian_leading_zero=region == "IT" and digits[0] == "0")
        for region, code in zip(REGIONS, COUNTRY_CODES, strict=True)
    )
    return str(int(digits)) if any(map(phonenumbers.is_valid_number, numbers)) else None
