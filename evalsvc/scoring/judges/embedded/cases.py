"""Pairs each claim with its passage, and decides which models are to read the pair."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalsvc.scoring.judges.embedded.features import claim_features, rest_new
from evalsvc.scoring.judges.embedded.fit import Features, Kind
from evalsvc.scoring.judges.embedded.language import ENGLISH, language_of, languages_in, needs_multilingual
from evalsvc.scoring.judges.embedded.passages import Source, terms
from evalsvc.scoring.judges.embedded.values import find_values, respelled
from evalsvc.scoring.judges.embedded.words import all_words, overlap

# With this share of its words in the source, a claim is in the source's language, whatever the identifier says.
SAME_LANGUAGE_OVERLAP = 0.6


@dataclass(frozen=True)
class Case:
    """A claim, and all that is known of it before the classifier has read it."""

    kind: Kind
    claim: str
    passage: str
    # The passage as the classifier reads it, with the claim's spelling of values.
    premise: str
    features: Features
    # Whether the claim is one of the source's sentences, word for word.
    copied: bool


def find_cases(claims: Sequence[str], source: Source) -> list[Case]:
    """The claims are those of one answer. Passages are found by their words, which serves within one language."""
    theirs = languages_in(source.text)
    answers = language_of(" ".join(claims))
    cases = []
    for claim, new in zip(claims, rest_new(claims, source), strict=True):
        places = source.closest(claim)
        kind = _kind(claim, _claims_language(claim, answers), theirs, source, places)
        cases.append(make_case(kind, claim, source, places, {"rest_new": new}))
    return cases


def make_case(kind: Kind, claim: str, source: Source, places: Sequence[int], shared: Features) -> Case:
    words = terms(claim, find_values(claim))
    complete = all(not set(places).isdisjoint(source.places.get(word, ())) for word in words)
    passage = source.passage(places, complete or kind == Kind.ACROSS_LANGUAGES)
    premise = respelled(passage, claim)
    best = source.sentences[places[0]] if places else ""
    copied = claim == best or (_letters(claim) == _letters(respelled(best, claim)) and not best.endswith("?"))
    return Case(kind, claim, passage, premise, shared | claim_features(claim, premise, best, source), copied)


def _letters(text: str) -> str:
    """Signs and operators count, but not case or the closing mark."""
    return text.casefold().rstrip(".!\u3002 ")


def _claims_language(claim: str, answers: str | None) -> str | None:
    """A few Latin words are easily mistaken, so they go with the rest of the answer."""
    return answers if claim.isascii() and len(all_words(claim)) < 6 else language_of(claim) or answers


def _kind(claim: str, ours: str | None, theirs: set[str], source: Source, places: Sequence[int]) -> Kind:
    found = " ".join(source.sentences[place] for place in places)
    shared = overlap(claim, found)
    if (theirs <= {ENGLISH} and shared == 1 and claim.isascii()) or not needs_multilingual(ours, *theirs):
        return Kind.ENGLISH
    if not ours or theirs <= {ours} or (shared >= SAME_LANGUAGE_OVERLAP and language_of(found) in (ours, None)):
        return Kind.ENGLISH if ours == ENGLISH else Kind.OTHER_LANGUAGE
    return Kind.ACROSS_LANGUAGES
