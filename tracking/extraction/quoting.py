"""Finds one text in another, whatever a template or JSON did to its spacing and punctuation."""

import re

ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
# Thai, Japanese and Chinese put no spaces between words, so each of their characters counts as one.
UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")
# A prompt may hold only the start of a long text.
OPENING_CHARS = 80


def words(text: str) -> str:
    unescaped = ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text)
    return " ".join(WORD.findall(unescaped.lower()))


def quotes(whole: str, part: str) -> bool:
    """Both are in `words`."""
    if len(part) > OPENING_CHARS:
        return part[:OPENING_CHARS] in whole
    return bool(part) and f" {part} " in f" {whole} "
