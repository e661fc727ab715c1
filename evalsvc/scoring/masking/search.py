"""Runs the searches for the kinds that are wanted."""

import re
from collections.abc import Collection, Iterator

from evalsvc.scoring.masking.accounts import cards, ibans
from evalsvc.scoring.masking.addresses import emails, ipv4_addresses, ipv6_addresses
from evalsvc.scoring.masking.found import Found
from evalsvc.scoring.masking.phones import phones
from evalsvc.scoring.masking.spelling import Spelling

# Digits and the marks between them. One quick pass finds these, and the slower searches keep to them.
STRETCH = re.compile(r"[0-9][0-9 ()./+-]{5,}[0-9]")
# Most of them are dates or decimals.
COMMON = re.compile(r"(?:\d{4}-\d\d-\d\d|\d\d[./]\d\d[./]\d{4})(?: \d\d)?|\d{1,7}\.\d+")
# A search must see what follows a stretch.
MARGIN = 2
MIN_CARD, MIN_PHONE = 13, 8


def search(text: Spelling, kinds: Collection[str]) -> Iterator[Found]:
    """From left to right. Of two that overlap the first counts, so the digits in an IBAN are not also a card."""
    end = 0
    for found in sorted(_candidates(text, kinds), key=lambda found: (found.start, -found.end)):
        if found.start >= end:
            yield found
            end = found.end


def _candidates(text: Spelling, kinds: Collection[str]) -> Iterator[Found]:
    if "email" in kinds:
        yield from emails(text)
    if "ip" in kinds:
        yield from ipv6_addresses(text)
    for stretch in STRETCH.finditer(text.plain):
        written, start, end = stretch[0], stretch.start(), stretch.end() + MARGIN
        if COMMON.fullmatch(written):
            continue
        if "ip" in kinds and written.count(".") >= 3:
            yield from ipv4_addresses(text, start, end)
        if "iban" in kinds:
            yield from ibans(text, start)
        if "card" in kinds and len(written) >= MIN_CARD:
            yield from cards(text, start, end)
        if "phone" in kinds and len(written) >= MIN_PHONE:
            yield from phones(text, start, stretch.end())
