"""The pieces of regular expressions that several readers of values share."""

import re
from collections.abc import Iterable

from evalsvc.scoring.judges.embedded.values import numerals


def any_word(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


# Not `\b`, which fails after a name that ends in a vowel sign, as Hindi's do.
MONTH = rf"{any_word(numerals.MONTHS)}(?!\w)\.?"
UNTIL = r" ?(?:[-\u2013]|to|and) ?"
DAY_PART = any_word(numerals.MORNING + numerals.AFTER_NOON)
NUMBER_WORD = any_word(numerals.ENGLISH)
HOUR_WORD = any_word(word for word, hour in numerals.ENGLISH.items() if hour <= 12 and word not in numerals.ORDINALS)
HAN_NUMERAL = f"[{''.join(numerals.HAN)}]"
HAN_NUMBER = re.compile(rf"{HAN_NUMERAL}{{1,20}}")
