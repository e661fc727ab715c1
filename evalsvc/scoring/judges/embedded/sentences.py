"""Cuts text into sentences of a bounded length."""

import re
from collections.abc import Iterator

MAX_SENTENCE_CHARS = 600

ENDING = re.compile(
    r"""[.!?]["'\u201d\u2019)*]{0,3}(?:\[\d{1,3}\]){0,5}\s+"""  # with any closing quote or citation
    r"|(?<=[a-z]{2})\.(?=[A-Z][a-z]* )"  # scraped pages lose the space
    r"|[\u3002\uff01\uff1f][\u300d\u300f\u201d]?"  # Chinese and Japanese
    r"|[\u0964\u061f\u06d4\u1362\u104b\u17d4]"  # India's scripts, Arabic, Urdu, Amharic, Burmese and Khmer
)
ABBREVIATION = re.compile(
    r"(?:^|[\s(.])(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rev|Capt|Lt|Fig|vs?|e\.g|i\.e|approx)\.\s$"
    r"|\b(?:bzw|Nr|Sra?|Mme|z|ggf|inkl|zzgl|evtl|vgl)\.\s$"
)
# These are abbreviations only before a number: "No. 5", but "No. It is closed."
NUMBER_ABBREVIATION = re.compile(r"\b(?:No|Vol|Art|pp?|ca?|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.\s\d$")
# These go on where a currency follows: "2 Mio. Euro".
SCALE_ABBREVIATION = re.compile(r"(?:Mio|Mrd|Tsd)\.\s(?:Euro|EUR|Dollar|USD|Franken|CHF|[€$])")
# In German a point makes an ordinal: "am 5. März".
ORDINAL = re.compile(r"\b(?:am|im|vom|zum|dem|den|der|des|das|die|bis|seit|ab) \d\d?\.\s$", re.IGNORECASE)
DAY_OF_MONTH = re.compile(
    r"(?<![\d.,:])\d\d?\.\s(?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember"
    # English has these too, so they need their year.
    r"|(?:April|August|September|November) \d{4})\b"
)
SHORT_FORM = re.compile(r"""(?:\.\w|\b(?:etc|Inc|Ltd|Co|al|oz|lbs?|ft|min))\.\s$|["\u201d)]\s$""")
LIST_MARKER = re.compile(r"^(?:[-*+\u2022>]|\(?\d{1,2}[.)]|\(?[a-z]\)|Step \d{1,2}[:.])\s+")
# As much as fits, ending at a space if there is one.
PIECE = re.compile(rf"\S.{{0,{MAX_SENTENCE_CHARS - 1}}}(?=\s|$)|\S{{{MAX_SENTENCE_CHARS}}}")


def split_sentences(text: str) -> Iterator[str]:
    """Every word of the text, bar list markers, in order. An overlong sentence comes in several pieces."""
    for line in text.splitlines():
        for sentence in _split_line(_without_marker(" ".join(line.split()))):
            yield from PIECE.findall(sentence)


def _without_marker(line: str) -> str:
    return line if DAY_OF_MONTH.match(line) else LIST_MARKER.sub("", line)


def _split_line(line: str) -> Iterator[str]:
    start = 0
    for ending in ENDING.finditer(line):
        if _ends_sentence(line, ending.end()):
            yield line[start : ending.end()].strip()
            start = ending.end()
    yield line[start:]


def _ends_sentence(line: str, end: int) -> bool:
    nearby = max(end - 12, 0)
    if NUMBER_ABBREVIATION.search(line, nearby, end + 1) or ABBREVIATION.search(line, nearby, end):
        return False
    if ORDINAL.search(line, nearby, end) or _spans(DAY_OF_MONTH, line, end) or _spans(SCALE_ABBREVIATION, line, end):
        return False
    # "6 p.m. on Sunday" goes on, while text written all in lower case still has sentences.
    return not (line[end : end + 1].islower() and SHORT_FORM.search(line, nearby, end))


def _spans(pattern: re.Pattern[str], line: str, place: int) -> bool:
    found = pattern.search(line, max(place - 6, 0), place + 16)
    return found is not None and found.start() < place < found.end()
