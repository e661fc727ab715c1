"""Sentence embeddings from a small model in this process."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evalsvc.scoring.judges.base import Caller, Vector
from evalsvc.scoring.judges.embedded.catalog import EMBEDDING, MULTILINGUAL_EMBEDDING
from evalsvc.scoring.judges.embedded.language import ENGLISH, SAMPLE_CHARS, language_of, needs_multilingual
from evalsvc.scoring.judges.embedded.network import Network
from evalsvc.scoring.judges.embedded.threads import ModelThreads
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.samples import Sample


class EmbeddedEmbedder:
    model = EMBEDDING

    def __init__(self, model_dir: Path | None) -> None:
        self._network = Network(self.model, model_dir)
        self._threads = ModelThreads("embedder")

    async def embed(self, texts: Sequence[str], caller: Caller) -> list[Vector]:
        return [await self._embed(text, caller.project) for text in texts]

    async def aclose(self) -> None:
        self._threads.close()

    async def _embed(self, text: str, project: str) -> Vector:
        """The mean of all tokens' vectors, at length one. A long text is read in chunks, so all of it counts."""
        tokens = await self._threads.run(project, self._network.tokens, text)
        total = np.zeros(1)
        # The model adds a token at each end.
        chunk = self.model.max_tokens - 2
        for start in range(0, max(len(tokens), 1), chunk):
            [vectors] = await self._threads.run(project, self._network.run, tokens[start : start + chunk])
            total = total + vectors.sum(axis=0)
        return np.asarray(total / np.linalg.norm(total), np.float32)


class MultilingualEmbedder(EmbeddedEmbedder):
    """Two models' vectors cannot be compared, so this embeds all the texts of a cell if any is not English."""

    model = MULTILINGUAL_EMBEDDING

    async def is_needed(self, sample: Sample, metric: Metric, project: str) -> bool:
        texts = [text for text in metric.read(sample).values() if isinstance(text, str)]
        return any([await self._language(text, project) not in (None, ENGLISH) for text in texts])

    async def _embed(self, text: str, project: str) -> Vector:
        # This refuses a language that the model cannot read.
        needs_multilingual(await self._language(text, project))
        return await super()._embed(text, project)

    async def _language(self, text: str, project: str) -> str | None:
        return await self._threads.run_once(project, language_of, text[:SAMPLE_CHARS])
