"""Places a question by its words alone, at a small fraction of the cost of embedding it."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from evalsvc.scoring.judges.embedded.words import all_words
from evalsvc.scoring.topics.filler import FILLER
from evalsvc.scoring.topics.vectors import unit

STEM_LETTERS = 5
# A question that shares less with every topic is about something else.
LEAST_SIMILARITY = 0.09


class WordModel:
    """Learns each topic's mean TF-IDF vector from questions that were placed by their meaning."""

    def __init__(self, questions: Sequence[str], topics: Sequence[int | None]) -> None:
        terms = list(map(_terms, questions))
        counts = Counter(term for each in terms for term in each)
        repeated = [term for term, count in counts.items() if count > 1]
        self._columns = {term: column for column, term in enumerate(repeated)}
        self._weights = {term: math.log((len(terms) + 1) / counts[term]) for term in repeated}
        self._rare_weight = math.log(len(terms) + 1)
        self._topics = list(dict.fromkeys(topics))
        matrix, labels = self._matrix(terms), np.array([self._topics.index(topic) for topic in topics])
        self._centres = unit(np.array([matrix[labels == label].sum(axis=0) for label in range(len(self._topics))]))

    def place(self, questions: Sequence[str]) -> list[int | None]:
        if not (self._columns and questions):
            return [None] * len(questions)
        similarities = self._matrix(list(map(_terms, questions))) @ self._centres.T
        nearest = zip(similarities.argmax(axis=1), similarities.max(axis=1), strict=True)
        return [self._topics[label] if similarity >= LEAST_SIMILARITY else None for label, similarity in nearest]

    def _matrix(self, questions: Sequence[list[str]]) -> csr_array:
        values: list[float] = []
        columns: list[int] = []
        ends = [0]
        for terms in questions:
            # Unknown words count towards the length, so a question that is mostly those is near no topic.
            length = math.hypot(*(self._weights.get(term, self._rare_weight) for term in terms))
            known = [term for term in terms if term in self._columns]
            values += [self._weights[term] / length for term in known]
            columns += [self._columns[term] for term in known]
            ends.append(len(columns))
        return csr_array((values, columns, ends), shape=(len(questions), len(self._columns)))


def _terms(question: str) -> list[str]:
    """Its key words, and each pair of them. Numbers say nothing of the subject."""
    words = [word[:STEM_LETTERS] for word in all_words(question) if not word[0].isdigit() and word not in FILLER]
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(words))]))
