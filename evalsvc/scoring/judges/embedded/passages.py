"""Picks the sentences of a text that bear on a claim, so that the classifier reads a short passage."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from evalsvc.scoring.judges.embedded.records import NO, UNKNOWN, YES, as_facts
from evalsvc.scoring.judges.embedded.sentences import split_sentences
from evalsvc.scoring.judges.embedded.values import Reading, Value, find_values, known_from
from evalsvc.scoring.judges.embedded.words import letter_runs, stems

# The classifier's cost grows with a passage's length, and near misses in it look like contradictions.
PASSAGE_CHARS = 450
# A shorter passage that lacks some of the claim's words takes in its neighbours, which may say them another way.
AMPLE_CHARS = 250
# What a further sentence may cost for each word of the claim that it brings. A value is worth two words.
CHARS_A_WORD = 150
MAX_SENTENCES = 6
RUN_CHARS = 1000
# A line shorter than this may be a title, and stays with the next.
TITLE_CHARS = 60

LEANS_BACK = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that|those)\b", re.IGNORECASE)
SWITCH = re.compile(rf"([^:;]{{1,80}}): ({YES}|{NO}|{UNKNOWN})\.", re.IGNORECASE)

# The words of a key, and whether its value is yes, no or unknown.
Switch = tuple[list[str], str]


def terms(text: str, values: Sequence[Value]) -> list[str]:
    """The text's key words in order, with each value as one word, whatever its spelling."""
    found, at = [], 0
    for value in values:
        found += [*stems(text[at : value.start]), value_term(value)]
        at = value.end
    return found + stems(text[at:])


def value_term(value: Value) -> str:
    return "#" + " ".join(
        sorted(part if isinstance(part, str) else f"{part.normalize():f}" for part in value.readings[0])
    )


class Source:
    """A text of any length, indexed by word."""

    def __init__(self, text: str) -> None:
        self.text = as_facts(text)
        self.sentences = list(dict.fromkeys(split_sentences(self.text)))
        self.places: dict[str, list[int]] = defaultdict(list)
        self.pairs: set[tuple[str, str]] = set()
        values = [find_values(sentence) for sentence in self.sentences]
        self.values: Reading = known_from([value for some in values for value in some])
        for place, sentence in enumerate(self.sentences):
            words = terms(sentence, values[place])
            self.pairs.update(pairwise(words))
            for word in set(words):
                self.places[word].append(place)

    @cached_property
    def letter_runs(self) -> frozenset[str]:
        return letter_runs(" ".join(self.sentences))

    @cached_property
    def switches(self) -> list[Switch]:
        """A record's facts that are only yes, no or unknown: the words that tell each key from the rest, and which."""
        found = [_switch(each) for each in map(SWITCH.fullmatch, self.sentences) if each]
        keys = {tuple(each.partition(":")[0].lower().split()) for each in self.sentences if found and ":" in each[:80]}
        openings = Counter(key[:length] for key in keys for length in range(1, len(key)))
        return [
            (key[sum(openings[tuple(key[:length])] > 1 for length in range(1, len(key))) :], state)
            for key, state in found
        ]

    def closest(self, claim: str) -> list[int]:
        """The sentence that has most of the claim's words, then the one that has most of the rest, and so on."""
        wanted = set(terms(claim, find_values(claim))) & self.places.keys()
        chosen: list[int] = []
        missing = set(wanted)
        likeness = self._scores(wanted)
        room = PASSAGE_CHARS
        while missing and len(chosen) < MAX_SENTENCES:
            gains = self._scores(missing)
            brought = Counter(place for word in missing for place in self.places[word] * (1 + word.startswith("#")))
            fitting = [
                at for at in gains if not chosen or len(self.sentences[at]) <= min(room, CHARS_A_WORD * brought[at])
            ]
            if not fitting:
                break
            best = max(fitting, key=lambda at: (gains[at], likeness[at], -len(self.sentences[at]), -at))
            chosen.append(best)
            room -= len(self.sentences[best])
            missing = {word for word in missing if best not in self.places[word]}
        return chosen

    def moves_a_value(self, words: Sequence[str]) -> bool:
        """Whether a claim takes a value from one sentence, while another that fits its words better has its own."""
        values = {word for word in words if word.startswith("#")}
        fits = self._scores(set(words).difference(values) & self.places.keys())
        if not values or not fits:
            return False
        best = max(fits, key=fits.__getitem__)
        has_its_own = any(value_term(value) not in values for value in find_values(self.sentences[best]))
        return has_its_own and any(
            all(fits.get(place, 0) < fits[best] for place in self.places[value])
            for value in values & self.places.keys()
        )

    def nearest(self, likeness: Sequence[float]) -> list[int]:
        """The sentence with the greatest likeness, and the next two if they fit beside it."""
        chosen: list[int] = []
        for place in sorted(range(len(self.sentences)), key=lambda place: -likeness[place])[:3]:
            if not chosen or self._length([*chosen, place]) <= PASSAGE_CHARS:
                chosen.append(place)
        return chosen

    def passage(self, places: Sequence[int], complete: bool) -> str:
        """These sentences in the order of the text. Unless they are `complete`, neighbours join them."""
        if not self.sentences:
            return ""
        chosen = set(places or [0])
        best = places[0] if places else 0
        # The sentence before says who "he" is and what "it" costs.
        extras = [(best - 1, PASSAGE_CHARS)] if LEANS_BACK.match(self.sentences[best]) else []
        extras += [] if complete else [(best + step, AMPLE_CHARS) for step in (1, -1, 2, -2, 3)]
        for place, limit in extras:
            if 0 <= place < len(self.sentences) and self._length(chosen | {place}) <= limit:
                chosen.add(place)
        return " ".join(self.sentences[place] for place in sorted(chosen))

    def _length(self, places: Iterable[int]) -> int:
        return sum(len(self.sentences[place]) for place in places)

    def _scores(self, words: set[str]) -> dict[int, float]:
        """For each sentence that has any of the words. A rare word counts for more."""
        scores: dict[int, float] = defaultdict(float)
        for word in sorted(words):
            rarity = math.log(1 + len(self.sentences) / len(self.places[word]))
            for place in self.places[word]:
                scores[place] += rarity
        return scores


def switches_in_row(sentence: str) -> list[Switch]:
    """The cells of a table's row that are only yes, no or unknown. They hold for that row alone."""
    cells = [f"{cell}." for cell in sentence.removesuffix(".").split("; ")]
    return [_switch(each) for each in map(SWITCH.fullmatch, cells) if each and len(cells) > 1]


def _switch(fact: re.Match[str]) -> Switch:
    return fact[1].lower().split(), fact[2].lower()


def split_passages(text: str) -> list[str]:
    """The whole text in runs of sentences. Ragas puts each context on a new line, so a new line starts a new run."""
    runs: list[str] = []
    for line in text.splitlines():
        for place, sentence in enumerate(split_sentences(as_facts(line).replace("\n", " "))):
            if runs and len(runs[-1]) < (RUN_CHARS if place else TITLE_CHARS):
                runs[-1] += f" {sentence}"
            else:
                runs.append(sentence)
    return runs
