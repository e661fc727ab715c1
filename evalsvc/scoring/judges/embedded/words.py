"""The words of a text, in any script, and what it denies."""

import regex

# These scripts put no space between words, or in Korean between a word and its endings.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(rf"(?V1)([{UNSPACED}]+)|\d+(?:[.,:]\d+)*|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+|[%$€£]")
CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
SYMBOLS = {"%": "percent", "$": "dollar", "€": "euro", "£": "pound"}
FUNCTION_WORDS = frozenset(
    "a about also an and any are as at be been being but by can could did do does for from had has have he her "
    "his how i if in into is it its may might of on or our s she should so some such than that the their them "
    "then there these they this those to was we were what when where which while who will with would you your".split()
)
# An answer speaks of its sources in these words, which the sources cannot be expected to have.
OF_SOURCES = frozenset(
    "according additionally article based context however mentioned mentions overall passage passages stated".split()
)
ENDING = regex.compile(r"(?<=\w{3})(?:ing|ed|es|ly|ies|ied|[sey])$")
STEM_LETTERS = 5
GRAM_LETTERS = 4

NEGATOR = r"(?:\b(?:not(?! only)|no|never|cannot|neither|nor|without)\b|n['\u2019]t\b)"
# It captures what is denied: up to five words of the same clause.
NEGATION = regex.compile(rf"{NEGATOR}(?=((?: [^\s,.;:!?]+){{1,5}}))", regex.IGNORECASE)


def all_words(text: str) -> list[str]:
    """In lower case. Where a script has no spaces, each pair of characters stands for a word."""
    words = []
    for found in WORD.finditer(text.casefold()):
        run = found[0]
        words += [run[at : at + 2] for at in range(max(len(run) - 1, 1))] if found[1] else [SYMBOLS.get(run, run)]
    return words


def stem(word: str) -> str:
    """So that "refunds" matches "refunded"."""
    return word.replace(",", "") if word[0].isdigit() else str(ENDING.sub("", word)[:STEM_LETTERS])


def stems(text: str) -> list[str]:
    """The words that carry meaning, in order."""
    return [stem(word) for word in all_words(text) if word not in FUNCTION_WORDS and word not in OF_SOURCES]


def key_words(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def letter_runs(text: str) -> frozenset[str]:
    """Runs of a few letters. Unlike stems, they need no knowledge of a language's endings and compounds."""
    padded = (f" {word} " for word in all_words(text))
    return frozenset(word[at : at + GRAM_LETTERS] for word in padded for at in range(len(word) - GRAM_LETTERS + 1))


def overlap(claim: str, passage: str, ignoring: str = "") -> float:
    """The share of the claim's key words that the passage has. Words to ignore count only if it has no others."""
    words = key_words(claim) - key_words(ignoring) or key_words(claim)
    return len(words & key_words(passage)) / len(words) if words else 0.0


def negations_differ(claim: str, passage: str) -> bool:
    """Whether the claim denies something that the passage states, or states something that the passage denies."""
    return _denies_what_is_stated(claim, passage) or _denies_what_is_stated(passage, claim)


def _denies_what_is_stated(text: str, other: str) -> bool:
    denied_too = _denied(other)
    stated = key_words(other).difference(*denied_too)
    return any(
        2 * len(words & stated) > len(words) and all(map(words.isdisjoint, denied_too)) for words in _denied(text)
    )


def _denied(text: str) -> list[frozenset[str]]:
    return [words for words in map(key_words, NEGATION.findall(text)) if words]
