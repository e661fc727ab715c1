"""Names each topic with the phrase of its own questions that best sets it apart from the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import regex

from evalsvc.scoring.judges.embedded.words import UNSPACED, stem
from evalsvc.scoring.masking import KINDS
from evalsvc.scoring.topics.filler import FILLER

MAX_PHRASE_WORDS = 4
MAX_NAME_CHARS = 60
# A name of one word gets a second, if that weighs this much beside the first.
SECOND_WORD = 0.6
LEAST_SHARE = 0.2

LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
# Such as S3, IPv6, 2FA and Node.js. An order's code has more digits, and "2nd" and "5kg" have no capital.
TERM = r"[A-Za-z]{1,12}\d{1,2}[A-Za-z]{0,4}|\d[A-Z]{1,3}|[A-Za-z]{1,12}\.js"
WORD = rf"{LETTER}{{1,30}}(?:['-]{LETTER}{{1,30}})?|{TERM}"
# Numbers, addresses and the placeholders of masked values are no words, and like punctuation they end a phrase.
WORD_OR_BREAK = regex.compile(rf"(?V1)({WORD})(?![\w@]|\.\w)|[\w@]+(?:\.\w+)*|\S")
PLACEHOLDER = regex.compile(rf"({'|'.join(KINDS)})_\d{{12}}")

Stems = frozenset[str]


@dataclass(frozen=True)
class Wording:
    """What one topic's questions say."""

    size: int
    # The share of them that have each stem.
    shares: dict[str, float]
    # How many have each phrase, by the stems of its key words.
    phrases: Counter[Stems]
    spellings: dict[Stems, Counter[str]]


def name_topics(topics: Sequence[Sequence[str]]) -> list[str]:
    """Each topic is some of its distinct questions, the most typical first. No two get the same name."""
    wordings = list(map(_wording, topics))
    everywhere: defaultdict[str, float] = defaultdict(float)
    for wording in wordings:
        for word, share in wording.shares.items():
            everywhere[word] += share
    names: list[str] = []
    for questions, wording in zip(topics, wordings, strict=True):
        # Common in this topic, and more so than in the others.
        weights = {word: share * (share / everywhere[word]) ** 0.3 for word, share in wording.shares.items()}
        taken = {frozenset(name.casefold().split(", ")) for name in names}
        candidates = _names(wording, weights, questions[0] if questions else "")
        names.append(next(name for name in candidates if frozenset(name.casefold().split(", ")) not in taken))
    return names


def _names(wording: Wording, weights: dict[str, float], typical: str) -> Iterator[str]:
    """The best first, and without end."""
    # What few questions say is not the topic's, and may be somebody's name.
    least = max(2, LEAST_SHARE * wording.size)
    shared = {stems: found for stems, found in wording.phrases.items() if found >= least}
    if shared:
        best = max(shared, key=lambda stems: sum(sorted(weights[word] for word in stems)) * shared[stems] ** 0.3)
        phrase = _capitalised(_spelling(wording, best))
        others = {stems: weights[min(stems)] for stems in shared if len(stems) == 1 and not stems <= best}
        if len(best) > 1 or max(others.values(), default=0) < SECOND_WORD * weights[min(best)]:
            yield phrase
        for other in sorted(others, key=others.__getitem__, reverse=True)[:3]:
            yield f"{phrase}, {_spelling(wording, other)}"
    question = " ".join(PLACEHOLDER.sub(r"[\1]", typical).split()) or "Unnamed"
    question = question if len(question) <= MAX_NAME_CHARS else question[: MAX_NAME_CHARS - 1].rstrip() + "…"
    yield question
    yield from (f"{question} ({number})" for number in count(2))


def _capitalised(phrase: str) -> str:
    """A word that has a capital already, such as "iPhone", stays as it is."""
    return phrase[0].upper() + phrase[1:] if phrase.split()[0].islower() else phrase


def _spelling(wording: Wording, stems: Stems) -> str:
    return wording.spellings[stems].most_common(1)[0][0]


def _wording(questions: Sequence[str]) -> Wording:
    phrases: Counter[Stems] = Counter()
    spellings: defaultdict[Stems, Counter[str]] = defaultdict(Counter)
    for question in questions:
        found = dict(_phrases(question))
        phrases.update(found.keys())
        for stems, spelling in found.items():
            spellings[stems][spelling] += 1
    shares = {min(stems): found / len(questions) for stems, found in phrases.items() if len(stems) == 1}
    return Wording(len(questions), shares, phrases, spellings)


def _phrases(question: str) -> Iterator[tuple[Stems, str]]:
    """Each run of a few words that begins and ends with a key word."""
    words = WORD_OR_BREAK.findall(question.replace("\u2019", "'"))
    keys = list(map(_key, words))
    for start in (index for index, key in enumerate(keys) if key):
        stems: Stems = frozenset()
        for end in range(start, min(start + MAX_PHRASE_WORDS, len(words))):
            if not words[end] or keys[end] in stems:
                break
            if keys[end]:
                stems |= {keys[end]}
                yield stems, " ".join(words[start : end + 1])


def _key(word: str) -> str:
    """The stem of a word that can say what a question is about."""
    word = word.casefold()
    return stem(word) if len(word) > 1 and word not in FILLER and "'" not in word else ""
