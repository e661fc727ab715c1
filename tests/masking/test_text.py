import json
import random
import re
import sys
from urllib.parse import quote

import pytest

from evalsvc.scoring.judges.embedded.claims import find_claims
from evalsvc.scoring.judges.embedded.values import find_values, known_from
from evalsvc.scoring.masking import KINDS
from evalsvc.scoring.masking.masker import Masker
from tests.masking.values import INNOCENT, SPELLINGS
from tracking.extraction.placeholders import is_placeholder

CARD, EMAIL, PHONE = "4111111111111111", "ada.lovelace@example.com", "+44 20 7946 0958"
WORDS = ["thanks", "Grüße", "你好", 'say "hi" now', "it's", "a\\z", "50% off", "R&D", "😀", "{so}", "see [this] too"]
GAPS = [" and ", ", then ", ".\nNext ", "\n\nNext ", "\tor\t", "; so\r\n", " (well) ", "? Yes\u00a0"]


def mask(text, kinds=KINDS, label="", key=b"key"):
    return Masker(key, kinds).text(text, label)


@pytest.mark.parametrize(("kind", "spellings"), SPELLINGS)
def test_every_spelling_of_a_value_has_one_placeholder(kind, spellings):
    [placeholder] = set(map(mask, spellings))
    assert re.fullmatch(rf"{kind}_\d{{12}}", placeholder)
    assert not is_placeholder(placeholder)
    assert mask(spellings[0], key=b"another") != placeholder
    for spelling in spellings:
        assert mask(spelling, set(KINDS) - {kind}) == spelling


def test_different_values_have_different_placeholders():
    assert len({mask(spellings[0]) for _, spellings in SPELLINGS}) == len(SPELLINGS)


def test_the_embedded_judge_reads_a_placeholder_as_a_value_and_not_as_a_citation():
    known = known_from(find_values(mask(f"Support is on {PHONE}.")))
    for number, is_known in (("020 7946 0958", True), ("020 7946 0959", False)):
        [claim] = find_claims(mask(f"You can call support on **{number}**."), "")
        assert [value.is_among(known) for value in find_values(claim)] == [is_known]


def test_other_numbers_stay():
    assert [text for text in INNOCENT if mask(text) != text] == []


@pytest.mark.parametrize(
    "around",
    [
        *(
            "{}.",
            "({})",
            "<{}>",
            "**{}**",
            "_{}_",
            "b'{}'",
            "[{0}](to:{0})",
            "a,{},b",
            "请用{}联系",
            "see...{}",
            "customer: {}",
            "my order. {}",
        ),
        *("2024-03-05 {}", "{} 9am", "{0} {0}", "{0}/{0}", "C:\\ {}", "to={}&x=1", "\\n{}", "\\\\\\\\t{}\\\\\\\\n"),
    ],
)
def test_what_stands_around_a_value_stays(around):
    for value in (CARD, "4111 1111 1111 1111", EMAIL, PHONE, "020 7946 0958", "202-555-0143", "BE68 5390 0754 7034"):
        assert mask(around.format(value)) == around.format(mask(value))


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("ada.lovelace\\u0040example.com", EMAIL),
        ("\\\\u0061da.lovelace\\\\u0040example.co\\\\u006d", EMAIL),
        ("ada.lovelace&#64;example.com", EMAIL),
        ("ada\\_l@example.com", "ada_l@example.com"),
        (quote(EMAIL), EMAIL),
        (quote(PHONE), PHONE),
        ("\\u002B44\\xa020&nbsp;7946\u200b 0958", PHONE),
        ("030\\/23125123", "+49 30 23125123"),
        ("".join(chr(ord(digit) + 0xFEE0) for digit in CARD), CARD),
        (f"{CARD}.0", CARD),
    ],
)
def test_escapes_hide_nothing(written, value):
    assert mask(f"é\\u00e9 {written}\\u00a0!") == f"é\\u00e9 {mask(value)}\\u00a0!"


def test_a_value_ends_before_the_next_figure():
    assert mask("in 2024 4111 1111 1111 1111 123 12/26") == f"in 2024 {mask(CARD)} 123 12/26"
    assert mask("030 23125123 24 hours") == f"{mask('030 23125123')} 24 hours"
    assert mask("203.0.113.42:80, [2001:db8::1]:80") == f"{mask('203.0.113.42')}:80, [{mask('2001:db8::1')}]:80"


def test_bare_digits_are_a_phone_number_where_they_are_called_one():
    placeholder = mask("+1 202 555 0143")
    leads = [
        "Phone: ",
        "call me on ",
        "My phone number is ",
        "tel:",
        "Mob. No. ",
        "change my number to ",
        "text me at ",
    ]
    for lead in (*leads, "The phone number of the shop is ", "Meine Nummer ist ", "mon numéro est le ", "我的电话是"):
        assert mask(f"{lead}2025550143") == lead + placeholder
    assert mask("cell 2025550143 or 2025550143") == f"cell {placeholder} or {placeholder}"
    assert mask("2025550143", label="user.phone") == mask("12025550143", label="whatsapp") == placeholder
    assert mask("Tel. 612 345 678") == f"Tel. {mask('+34 612 345 678')}"
    assert json.loads(mask('{"phone": 2025550143, "id": 2025550143}')) == {"phone": placeholder, "id": 2025550143}
    for text in ("2025550143", "612 345 678", "call at 1709634645", "iPhone 12 345 678", '{"text": "2025550143"}'):
        assert mask(text) == text
    assert mask(f"{placeholder} and 2025550143") == f"{placeholder} and 2025550143"


def test_four_small_numbers_are_an_address_where_they_are_called_one():
    placeholder = mask("1.2.3.4", label="client.address")
    assert placeholder.startswith("ip_")
    for lead in ("My IP is ", "ping ", "http://"):
        assert mask(f"{lead}1.2.3.4") == lead + placeholder
    assert mask("Updated the app to 1.2.3.4") == "Updated the app to 1.2.3.4"


def test_a_value_in_pieces_goes_into_its_first():
    pieces = ["Write to ada", ".lovelace@", "", "example.com or ", "4111 1111", " 1111 1111", "."]
    assert Masker(b"key", KINDS).pieces(pieces) == [f"Write to {mask(EMAIL)}", "", "", " or ", mask(CARD), "", "."]


def test_two_spellings_as_keys_keep_both_values():
    assert list(Masker(b"key", KINDS).value({EMAIL: 1, EMAIL.upper(): 2}).values()) == [1, 2]


def prose(rng):
    """A text, and what it should become."""
    text = expected = ""
    for _ in range(rng.randint(1, 6)):
        spellings, gap = rng.choice(SPELLINGS)[1], rng.choice(GAPS)
        other = rng.choice([*WORDS, *INNOCENT, figure(rng), figure(rng)] if rng.random() < 0.5 else [figure(rng)])
        written, wanted = (rng.choice(spellings), mask(spellings[0])) if rng.random() < 0.4 else (other, other)
        text, expected = text + written + gap, expected + wanted + gap
    return text, expected


def figure(rng):
    day, month, year = rng.randint(1, 28), rng.randint(1, 12), rng.randint(1990, 2035)
    hexadecimal = rng.randbytes(16).hex()
    return rng.choice(
        [
            f"order {rng.randrange(10**12):0{rng.randint(6, 12)}}",
            f"{day:02}.{month:02}.{year} {rng.randrange(24):02}:{rng.randrange(60):02}",
            f"{month:02}/{day:02}/{year}-{month:02}/{day:02}/{year + 1}",
            f"{rng.uniform(0, 10**9):,.2f}".replace(",", rng.choice(", ")),
            f"{rng.uniform(-90, 90):+}",
            str(rng.randrange(15 * 10**17, 20 * 10**17))[: rng.choice([10, 13, 16, 19])],
            f"{rng.randrange(20)}.{rng.randrange(99)}.{rng.randrange(999)}",
            hexadecimal,
            "-".join(re.fullmatch("(.{8})(.{4})(.{4})(.{4})(.{12})", hexadecimal).groups()),
        ]
    )


def document(rng, depth):
    """A JSON value, and what it should become."""
    shape = rng.choice(["prose", "card", "number", *["list", "object", "inner"] * depth])
    if shape == "prose":
        return prose(rng)
    if shape in ("card", "number"):
        return (rng.choice([int, float])(CARD), mask(CARD)) if shape == "card" else (rng.randrange(10**13),) * 2
    items = list(zip(*(document(rng, depth - 1) for _ in range(rng.randint(1, 3))), strict=True))
    if shape == "object":
        return tuple(dict(zip("abc", each, strict=False)) for each in items)
    if shape == "list":
        return tuple(map(list, items))
    style = {"ensure_ascii": rng.random() < 0.5, "indent": rng.choice([None, 2])}
    return tuple(json.dumps(each, **style) for each in items)


def test_masking_changes_the_values_and_nothing_else_however_deep_in_json():
    rng = random.Random(17)
    for _ in range(400):
        text, expected = prose(rng) if rng.random() < 0.5 else (json.dumps([each]) for each in document(rng, 4))
        assert mask(text) == expected
        assert mask(expected) == expected


@pytest.mark.parametrize(
    "unit",
    ["1", "1 ", "01 ", "+1 ", "4111 ", "1.", "a.", "a@", "a@b.cd ", "de89 ", "2001:", "\\", f'["{CARD}",{CARD},'],
)
def test_the_calls_grow_no_faster_than_the_text(unit):
    """The time inside a regular expression cannot be counted, so `benchmarks.masking` measures that."""

    def calls(repeats):
        events = []
        sys.setprofile(lambda frame, event, argument: events.append(event))
        try:
            mask(unit * repeats)
        finally:
            sys.setprofile(None)
        return len(events)

    calls(40)
    assert calls(400) <= 4.5 * calls(100)
