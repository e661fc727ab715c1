"""Tells which language a text is in. English is the default, so that a name or a term never costs a download."""

import threading
from collections import Counter
from functools import cache

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.errors import CellError

ENGLISH = "en"
# Stands for a script that the multilingual models have not seen.
UNKNOWN_SCRIPT = "?"
# The hundred languages that the multilingual models were trained on, and near kin that the identifier tells apart.
READABLE = frozenset(
    "af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id is it "
    "ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om or pa pl ps pt ro ru sa sd si sk sl so sq "
    "sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh nn yue wuu ary arz an ext oc lb".split()
)
SCRIPTS = (
    "Latin Cyrillic Greek Armenian Georgian Hebrew Arabic Ethiopic Devanagari Bengali Gurmukhi Gujarati Oriya Tamil "
    "Telugu Kannada Malayalam Sinhala Thai Lao Myanmar Khmer Han Hiragana Katakana Hangul Common"
).split()
KNOWN_LETTER = regex.compile("[" + "".join(rf"\p{{{script}}}" for script in SCRIPTS) + "]")
LETTER = regex.compile(r"\p{L}")
NOT_LATIN = regex.compile(r"(?V1)[\p{L}--\p{Latin}--\p{Common}]")
# A character of these says as much as several Latin letters.
DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
# Words apart from addresses and code.
WORD = regex.compile(r"(?<![\w/.@-])\p{L}[\p{L}\p{M}']*(?![\w/@(=]|\.\w)")
# These are part of a name, as in "Ludwig van der Rohe".
PARTICLE = regex.compile(r"(?<=\p{Lu}\p{L}{1,20}) (?:van(?: de[nr]?)?|von|de(?: la|l)?|d[ao]s?|di|bin) (?=\p{Lu})")
ONLY_ENGLISH = frozenset(
    "the and with that this these are from you your which have been it its not can were they their what how does "
    "will would should when who".split()
)
SAMPLE_CHARS = 1000
SAMPLED_LINES = 50
SCRAP_CHARS = 200
MIN_COMMON_WORDS = 3
# How many times likelier than English another language has to be.
CLEARLY = 10
# Short texts are often taken for a rare language, so calling one unreadable takes this much certainty.
SURELY = 0.9

# Code, Latin terms and informal English are given these.
LIKE_ENGLISH = ("zxx", "la", "pcm")

_loading = threading.Lock()


def language_of(text: str) -> str | None:
    """The code of the language, or `None` where too few words show it."""
    text = text[:SAMPLE_CHARS]
    letters, foreign = LETTER.findall(text), len(NOT_LATIN.findall(text))
    if 2 * len(KNOWN_LETTER.findall("".join(letters))) < len(letters):
        return UNKNOWN_SCRIPT
    words = WORD.findall(PARTICLE.sub(" ", text))
    if 12 * sum(word.lower() in ONLY_ENGLISH for word in words) > len(words) and 2 * foreign < len(letters):
        return ENGLISH
    latin = foreign < 2 or 3 * (foreign + 2 * len(DENSE.findall(text))) < len(letters)
    # Names are no sign of a language.
    common = [word for word in words if word.islower()]
    signs = sum(1 + (not word.isascii()) for word in common)
    if latin and (not signs or signs + len(words) < 4):
        return None
    chances = _chances(text)
    best = next(iter(chances))
    if chances[best] < SURELY or best in LIKE_ENGLISH:
        best = next(code for code in chances if code in READABLE and code not in LIKE_ENGLISH)
    if not latin:
        return best
    is_clear = chances[best] > (CLEARLY if signs > 1 else CLEARLY**2) * chances[ENGLISH]
    if is_clear and not _only_names_are_foreign(common, best):
        return best
    return ENGLISH if signs > 1 else None


def languages_in(text: str) -> set[str]:
    """The languages of a tenth of the text or more. Each context is a line, and may have a language of its own."""
    lines = [line for line in text.splitlines() if line.strip()]
    # Titles and a record's facts are too short to tell one by one.
    scraps = set(filter(_is_scrap, lines))
    lines = [line for line in lines if line not in scraps] + [" ".join(line for line in lines if line in scraps)]
    shares: Counter[str | None] = Counter()
    for line in lines[:: len(lines) // SAMPLED_LINES + 1]:
        shares[language_of(line)] += len(line.encode(errors="replace"))
    return {language for language, share in shares.items() if language and 10 * share >= shares.total()}


def needs_multilingual(*languages: str | None) -> bool:
    """Whether any is not English. One that no model reads is an error, since a score for it would be a guess."""
    for language in languages:
        if language and language not in READABLE:
            name = "in an unknown script" if language == UNKNOWN_SCRIPT else f'in the language "{language}"'
            raise CellError(
                NullReason.UNREADABLE_LANGUAGE, f"The text is {name}, which the embedded judge cannot read."
            )
    return any(language not in (None, ENGLISH) for language in languages)


def _only_names_are_foreign(common: list[str], language: str) -> bool:
    """Whether the words in lower case are English, as in a record of a customer in São Paulo."""
    if len(common) < MIN_COMMON_WORDS or not all(map(str.isascii, common)):
        return False
    chances = _chances(" ".join(common))
    return chances[ENGLISH] > CLEARLY * chances[language]


def _chances(text: str) -> dict[str, float]:
    """For each language, the likeliest first."""
    with _loading:
        return dict(_identifier().rank(text))


def _is_scrap(line: str) -> bool:
    is_prose = ": " not in line and len(line.split()) > 5
    return len(line) < SCRAP_CHARS and not is_prose and not NOT_LATIN.search(line)


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
