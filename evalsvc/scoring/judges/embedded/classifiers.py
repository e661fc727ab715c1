"""The questions that the judge's models can answer, in English or in any of a hundred languages."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.base import Vector
from evalsvc.scoring.judges.embedded import catalog
from evalsvc.scoring.judges.embedded.network import Network

MAX_QUESTION_TOKENS = 400
# The marks around two segments.
MARKS = 4

# The logarithms of the chances that a claim follows from a passage, is left open by it, and is contradicted by it.
Entailment = tuple[float, ...]


@dataclass(frozen=True)
class Classifiers:
    entailment_network: Network
    relevance_network: Network

    def entailment(self, passage: str, claim: str) -> Entailment:
        network = self.entailment_network
        return tuple(log_softmax(network.run(network.tokens(passage), network.tokens(claim))[0][0]).tolist())

    def relevance(self, question: str, passage: str) -> float:
        """How well does the passage answer the question? From about -11 to 11."""
        network = self.relevance_network
        asked, told = network.tokens(question), network.tokens(passage)
        if len(asked) > MAX_QUESTION_TOKENS:
            raise CellError(NullReason.TOO_LONG, f"The question is longer than {MAX_QUESTION_TOKENS} tokens.")
        room = network.model.max_tokens - len(asked) - MARKS
        return max(float(network.run(asked, told[at : at + room])[0][0, 0]) for at in range(0, max(len(told), 1), room))


class Models:
    """Each is loaded, and if need be downloaded, when it is first asked something."""

    def __init__(self, open_network: Callable[[catalog.Model], Network]) -> None:
        self._english = Classifiers(open_network(catalog.ENTAILMENT), open_network(catalog.RELEVANCE))
        self._multilingual = Classifiers(
            open_network(catalog.MULTILINGUAL_ENTAILMENT), open_network(catalog.MULTILINGUAL_RELEVANCE)
        )
        self._embedding = open_network(catalog.MULTILINGUAL_EMBEDDING)

    def classifiers(self, multilingual: bool) -> Classifiers:
        return self._multilingual if multilingual else self._english

    def meaning(self, sentence: str) -> Vector:
        """A vector of length one that is near those of the sentence's translations."""
        tokens = self._embedding.tokens(sentence)[: self._embedding.model.max_tokens - 2]
        total = self._embedding.run(tokens)[0].sum(axis=0)
        return np.asarray(total / np.linalg.norm(total), np.float32)
