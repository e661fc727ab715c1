"""Finds email and IP addresses.

Every search starts from a rare character and looks a bounded way to each side, which keeps it fast and linear.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

from evalsvc.scoring.masking.found import Found
from evalsvc.scoring.masking.spelling import Spelling
from evalsvc.scoring.masking.wording import NETWORK, VERSION_OR_SECTION

# Latin, Greek and Cyrillic. Chinese and Japanese put no space between an address and the words around it.
LETTER = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0300-\u052f\u1e00-\u1eff"
MAX_MAILBOX = 64
# It is matched backwards from the @. An apostrophe is more often a quote, except in names such as O'Brien.
MAILBOX = re.compile(rf"(?:[{LETTER}0-9_+-]|[.%](?!\.)|'(?=[OoDd]))*[{LETTER}0-9]")
DOMAIN = re.compile(rf"@(?:[{LETTER}0-9-]{{1,63}}+\.){{1,8}}(?:xn--[a-z0-9]{{2,59}}|[{LETTER}]{{2,24}}+)")
# Such as logo@2x.png.
IMAGE = re.compile(r"@[1-4]x\.(?:png|jpe?g|gif|svg|webp)")

IPV4 = re.compile(r"(?<![A-Za-z0-9])(?<![0-9]\.)(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?![A-Za-z0-9]|\.[0-9])")
# Most versions and sections, and fewer than one in 20,000 addresses outside the private 10.x.x.x.
SMALL_PARTS = re.compile(r"(?!10\.)(?:1?[0-9]\.){3}1?[0-9]")
# Addresses in use begin so, and slices and C++ names do not. The match starts at the first colon.
IPV6 = re.compile(r":(?<=(?<![a-z0-9])(?:[23][0-9a-f]|f[c-f])[0-9a-f]{2}:)[0-9a-f:]{1,40}+(?![a-z0-9])", re.I | re.A)
FIRST_GROUP = 4


def emails(text: Spelling) -> Iterator[Found]:
    plain = text.plain
    for domain in DOMAIN.finditer(plain) if "@" in plain else ():
        at = domain.start()
        mailbox = MAILBOX.match(plain[max(at - MAX_MAILBOX, 0) : at][::-1])
        if mailbox and not IMAGE.fullmatch(domain[0]):
            start = at - mailbox.end()
            yield Found(start, domain.end(), "email", plain[start : domain.end()].casefold())


def ipv4_addresses(text: Spelling, start: int, end: int) -> Iterator[Found]:
    for match in IPV4.finditer(text.plain, start, end):
        before = text.before(match.start())
        if VERSION_OR_SECTION.search(before) or (SMALL_PARTS.fullmatch(match[0]) and not NETWORK.search(before)):
            continue
        with suppress(ValueError):
            yield Found(*match.span(), "ip", str(IPv4Address(match[0])))


def ipv6_addresses(text: Spelling) -> Iterator[Found]:
    for match in IPV6.finditer(text.plain) if ":" in text.plain else ():
        start = match.start() - FIRST_GROUP
        written = text.plain[start : match.end()]
        # A colon or a port may follow it.
        for address in (written, written.rpartition(":")[0]):
            with suppress(ValueError):
                yield Found(start, start + len(address), "ip", str(int(IPv6Address(address))))
                break
