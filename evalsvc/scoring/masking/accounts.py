"""Finds the numbers of payment cards and bank accounts. Only those with the right check digits count."""

import re
from collections.abc import Iterator
from functools import cache

from stdnum import luhn, numdb
from stdnum.iso7064 import mod_97_10

from evalsvc.scoring.masking.found import Found
from evalsvc.scoring.masking.spelling import Spelling

# A lookahead, so that a year before a card does not use up its first groups. pandas ends an integer in ".0".
CARD = re.compile(
    r"(?<![A-Za-z0-9])(?<![0-9][.-])(?=(?P<number>[2-68][0-9]{3}(?:"
    r"[0-9]{9,15}(?:\.0)?"
    r"|(?P<gap>[ .-]| - |  )(?:[0-9]{6}(?P=gap)[0-9]{4,5}|[0-9]{4}(?P=gap)[0-9]{4}(?P=gap)[0-9]{1,4})"
    r"))(?![A-Za-z0-9]|\.[0-9])(?P<more>(?P=gap)[0-9]{3}(?![0-9]))?)"
)
# One number in ten passes Luhn's check, so it must also have a network's first digits and length. No timestamp has.
ISSUED = re.compile(r"(?:4\d|5\d|6\d|35|2[2-7]|8[12])\d{14}|3[47]\d{13}|3[0689]\d{12}|62\d{15,17}")
# Cards of other lengths are rare, and barcodes and 64-bit ids are not.
CALLED_A_CARD = re.compile(r"(?:card|visa|maestro|karte|carte|tarjeta)\D{0,20}\Z", re.IGNORECASE)

IBAN = re.compile(r"(?<![A-Za-z0-9])(?P<country>[A-Za-z]{2}) ?[0-9]{2}")
CHECK_DIGITS = 2
# At most this much of it comes before its run of digits, as "GB82 WEST" does.
BANK_CODE = 27
CHARACTERS = {"n": "[0-9]", "a": "[A-Za-z]", "c": "[A-Za-z0-9]"}


def cards(text: Spelling, start: int, end: int) -> Iterator[Found]:
    for match in CARD.finditer(text.plain, start, end):
        # Three more digits are the security code, unless the number is no card's without them.
        for written in filter(None, (match["number"], match["more"] and match["number"] + match["more"])):
            digits = re.sub(r"\D", "", written if match["gap"] else written.removesuffix(".0"))
            if (ISSUED.fullmatch(digits) or CALLED_A_CARD.search(text.before(match.start()))) and luhn.is_valid(digits):
                yield Found(match.start(), match.start() + len(written), "card", digits)
                break


def ibans(text: Spelling, start: int) -> Iterator[Found]:
    """Those whose long run of digits starts here."""
    for opening in IBAN.finditer(text.plain, max(start - BANK_CODE, 0), start + CHECK_DIGITS):
        shape = _iban_shape(opening["country"].upper())
        if shape and (account := shape.match(text.plain, opening.end())):
            number = re.sub("[ -]", "", account[0] + opening[0]).upper()
            if mod_97_10.is_valid(number):
                yield Found(opening.start(), account.end(), "iban", number)


@cache
def _iban_shape(country: str) -> re.Pattern[str] | None:
    """From the registry, which writes it as `4!a14!n`. It tells where the number ends and the next word begins."""
    [(_, registered)] = numdb.get("iban").info(country)
    fields = re.findall(r"(\d+)!([nac])", registered.get("bban", ""))
    account = "".join(f"(?:[ -]?{CHARACTERS[kind]}){{{count}}}" for count, kind in fields)
    return re.compile(f"{account}(?![A-Za-z0-9])") if account else None
