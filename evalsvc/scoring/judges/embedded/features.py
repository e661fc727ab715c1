"""What the fitted model sees of a claim: how its words and values match the source's, and the classifier's output."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import pairwise

from evalsvc.scoring.judges.embedded.claims import is_phrase
from evalsvc.scoring.judges.embedded.fit import Features
from evalsvc.scoring.judges.embedded.passages import Source, Switch, switches_in_row, terms, value_term
from evalsvc.scoring.judges.embedded.records import NO, UNKNOWN, YES
from evalsvc.scoring.judges.embedded.values import Reading, Value, find_values, known_from, respelled
from evalsvc.scoring.judges.embedded.values.numerals import OTHER_LANGUAGES
from evalsvc.scoring.judges.embedded.values.units import currency_differs
from evalsvc.scoring.judges.embedded.words import NEGATOR, all_words, letter_runs, negations_differ, overlap, stems

CLAUSE_BREAK = re.compile(r";|\b(?:but|however|while|although|though|whereas)\b|, and (?=\w+ \w+ \w+)", re.IGNORECASE)
DENIAL = re.compile(rf"{NEGATOR}|\b(?:lacks?|lacking|unavailable|false)\b", re.IGNORECASE)
# An answer with few other claims is taken to be as most are, with this many new words among so many.
USUAL_NEW, USUAL_WORDS = 2, 10
SMALL_COUNT = 12
ANOTHER_AMOUNT = {"value_new": 1.0, "value_changed": 1.0}
NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+")


def rest_new(claims: Sequence[str], source: Source) -> list[float]:
    """For each claim, the share of new words in the answer's other claims. Invention seldom comes alone."""
    words = [terms(claim, find_values(claim)) for claim in claims]
    new = [sum(word not in source.places for word in some) for some in words]
    all_new, count = sum(new) + USUAL_NEW, sum(map(len, words)) + USUAL_WORDS
    return [(all_new - ours) / (count - len(some)) for ours, some in zip(new, words, strict=True)]


def claim_features(claim: str, premise: str, best: str, source: Source) -> Features:
    """`best` is the one sentence that is closest to the claim."""
    values = find_values(claim)
    words = terms(claim, values)
    told = terms(premise, find_values(premise))
    runs = letter_runs(claim)
    new = [word not in source.places and not word.startswith("#") for word in words]
    return {
        "length": math.log1p(len(words)),
        "new_share": sum(new) / max(len(words), 1),
        "new_names": math.log1p(sum(word not in source.places for word in stems(" ".join(NAME.findall(claim))))),
        "pairs": _share(list(pairwise(words)), source.pairs),
        "in_passage": _share(words, set(told)),
        "in_sentence": _share(words, set(terms(best, find_values(best)))),
        "one_sentence": 1 / (1 + (len(premise) / 150) ** 2),
        "copy": _likeness(claim, respelled(best, claim)),
        "runs_in_source": _share(runs, source.letter_runs),
        "runs_in_passage": _share(runs, letter_runs(premise)),
        "negation": float(negations_differ(claim, best)),
        "record": float(bool(source.switches)),
        **_value_features(values, words, premise, told, source),
        **(ANOTHER_AMOUNT if currency_differs(claim, premise) else {}),
        **_switch_features(claim, source.switches + switches_in_row(best)),
    }


def with_classifier(features: Features, log_chances: Sequence[float]) -> Features:
    """`log_chances` are that the claim follows from the passage, that it is open, and that it is contradicted."""
    follows, _, contradicts = map(math.exp, log_chances)
    return features | {
        "follows": follows,
        "contradicts": contradicts,
        "log_follows": log_chances[0],
        "log_contradicts": log_chances[2],
        # How far the classifier is to be believed depends on the pair: most on a short or a nearly copied claim.
        "unproven_copy": ((1 - follows) * features["copy"]) ** 4,
        "contradicts_short": contradicts / math.exp(features["length"]),
        "record_unopposed": features["record"] * (1 - contradicts),
        "unproven_pairs": (1 - follows) * (1 - features["pairs"]),
        "unproven_moved": (1 - follows) * features["value_moved"],
        "contradicts_one": contradicts**4 * features["one_sentence"],
        "unproven_new": (1 - follows) * (1 - features["runs_in_source"]),
        "unproven_short": (1 - follows) / math.exp(features["length"]),
    }


def phrase_features(passage: str, phrase: str, question: str, log_chances: Sequence[float]) -> Features:
    # Any answer may echo the question, so those words prove nothing.
    shared = overlap(phrase, passage, ignoring=question)
    if is_phrase(passage):
        # One item of a list is right although it has few of the list's words.
        shared = max(shared, overlap(passage, phrase, ignoring=question))
    follows, _, contradicts = map(math.exp, log_chances)
    # Half is often enough, as a surname is.
    return {"shared": shared, "half_shared": float(shared >= 0.5), "follows": follows, "contradicts": contradicts}


def _likeness(claim: str, sentence: str) -> float:
    """How nearly the two are the same, word for word."""
    return SequenceMatcher(None, all_words(claim), all_words(sentence), autojunk=False).ratio()


def _share(wanted: Collection[object], present: Collection[object]) -> float:
    return sum(each in present for each in wanted) / len(wanted) if wanted else 1.0


def _value_features(
    values: Sequence[Value], words: Sequence[str], premise: str, told: Sequence[str], source: Source
) -> Features:
    spelled: Reading = frozenset(
        Decimal(OTHER_LANGUAGES[word]) for word in all_words(premise) if word in OTHER_LANGUAGES
    )
    near = known_from(find_values(premise)) | spelled
    # "One" is more often a pronoun than a count.
    absent = [value for value in values if not value.is_among(near) and (value.in_digits or value_term(value) != "#1")]
    new = [value for value in absent if not value.is_among(source.values)]
    # A value that stands beside the same word as another value does in the passage has taken that one's place.
    ours = set(_neighbours(words, {value_term(value) for value in absent}))
    theirs = set(_neighbours(told, {word for word in told if word.startswith("#")} - set(words)))
    return {
        "value_new": float(any(map(_is_figure, new))),
        "value_new_spelled": float(not all(map(_is_figure, new))),
        "value_elsewhere": float(len(absent) > len(new)),
        "value_changed": float(bool(ours & theirs)),
        "value_moved": float(source.moves_a_value(words)),
    }


def _is_figure(value: Value) -> bool:
    """A small number in words is often the answer's own count, as in "three ways"."""
    return value.in_digits or any(isinstance(part, Decimal) and part > SMALL_COUNT for part in value.readings[0])


def _neighbours(words: Sequence[str], among: set[str]) -> Iterator[tuple[str, str]]:
    for before, after in pairwise(words):
        if after in among:
            yield "after", before
        if before in among:
            yield "before", after


def _switch_features(claim: str, switches: Sequence[Switch]) -> Features:
    """Whether the claim names a key of a record and gives it the opposite value, or a value that the record lacks."""
    found = set()
    for clause in CLAUSE_BREAK.split(claim) if switches else ():
        words = all_words(clause)
        # The key "take out" may be written "takeout".
        named = {_squashed(words[at : at + length]) for at in range(len(words)) for length in (1, 2, 3)}
        said = NO if DENIAL.search(clause) else YES
        found |= {(said, state) for key, state in switches if {_squashed(key), _squashed(key[-2:])} & named}
    return {
        "switch_asserted": float((YES, NO) in found),
        "switch_denied": float((NO, YES) in found),
        "switch_unknown": float((YES, UNKNOWN) in found or (NO, UNKNOWN) in found),
    }


def _squashed(words: Sequence[str]) -> str:
    return "".join(words).removesuffix("s")
