"""Embeds questions with the embedded judge's small models, whichever judge scored them."""

import functools
from collections.abc import Collection
from pathlib import Path

from evalsvc.scoring.judges.embedded.catalog import EMBEDDING, MULTILINGUAL_EMBEDDING
from evalsvc.scoring.judges.embedded.language import ENGLISH, language_of
from evalsvc.scoring.judges.embedded.network import Network
from evalsvc.scoring.topics.vectors import Vectors, centre_of

# Of a longer question, the start and the end are read, since what is asked tends to stand there.
MAX_TOKENS = 96
FOREIGN_SHARE = 0.1
LEAST_FOREIGN = 3


class QuestionEmbedder:
    def __init__(self, multilingual: bool, model_dir: Path | None) -> None:
        self._network = _network(multilingual, model_dir)

    def load(self) -> None:
        """Raises `JudgeRefusedError` or `CellError` if the model cannot be had."""
        self._network.tokens("")

    def embed(self, question: str) -> Vectors:
        tokens = self._network.tokens(question)
        if len(tokens) > MAX_TOKENS:
            tokens = tokens[: MAX_TOKENS // 2] + tokens[-MAX_TOKENS // 2 :]
        [vectors] = self._network.run(tokens)
        return centre_of(vectors)


def are_multilingual(questions: Collection[str]) -> bool:
    """The multilingual model is a large download and weaker in English, so a stray question does not call for it."""
    foreign = sum(language_of(question) not in (None, ENGLISH) for question in questions)
    return foreign >= max(FOREIGN_SHARE * len(questions), LEAST_FOREIGN)


@functools.cache
def _network(multilingual: bool, model_dir: Path | None) -> Network:
    return Network(MULTILINGUAL_EMBEDDING if multilingual else EMBEDDING, model_dir)
