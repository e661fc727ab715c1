"""Presents our judge and embedder in the shapes that Ragas's metrics expect. Each object serves one cell."""

from typing import Any, NoReturn, cast

from ragas.embeddings.base import BaseRagasEmbedding
from ragas.llms.base import InstructorBaseRagasLLM

from evalsvc.scoring.judges.base import Caller, Judge, Prompt, Reply
from evalsvc.scoring.judges.sharing import BatchingEmbedder


class Llm(InstructorBaseRagasLLM):
    def __init__(self, judge: Judge, caller: Caller) -> None:
        self._judge = judge
        self._caller = caller
        # Ragas keeps only a number from the judge's replies. The evidence is made from these.
        self.last_replies: list[Any] = []

    async def sample(self, prompt: str, reply_type: type[Reply], count: int) -> list[Reply]:
        self.last_replies = await self._judge.ask(cast(Prompt, prompt), reply_type, self._caller, count)
        return self.last_replies

    async def agenerate(self, prompt: str, response_model: type[Reply]) -> Reply:
        [reply] = await self.sample(prompt, response_model, 1)
        return reply

    def generate(self, prompt: str, response_model: type[Reply]) -> NoReturn:
        raise NotImplementedError("A blocking call would stall every other cell.")


class SampledLlm(InstructorBaseRagasLLM):
    """For a metric that repeats one prompt: asks for all the samples at once, then hands them out one by one."""

    def __init__(self, llm: Llm, count: int) -> None:
        self._llm = llm
        self._count = count
        self._unused: list[Any] = []

    async def agenerate(self, prompt: str, response_model: type[Reply]) -> Reply:
        if not self._unused:
            self._unused = list(await self._llm.sample(prompt, response_model, self._count))
        return cast(Reply, self._unused.pop(0))

    def generate(self, prompt: str, response_model: type[Reply]) -> NoReturn:
        self._llm.generate(prompt, response_model)


class Embeddings(BaseRagasEmbedding):
    def __init__(self, embedder: BatchingEmbedder, caller: Caller, in_doubt: bool) -> None:
        super().__init__()
        self._in_doubt = in_doubt
        self._embedder = embedder
        self._caller = caller
        self._vectors: dict[str, list[float]] = {}

    async def start(self, *texts: str) -> None:
        """Have texts embedded while the judge works, in one batch with those of other cells.

        If the embedder may be down, wait for it. Otherwise every try during an outage would pay for the judge's
        replies and then lose them.
        """
        self._embedder.start(texts, self._caller)
        if self._in_doubt:
            await self._embedder.embed(texts, self._caller)

    async def aembed_texts(self, texts: list[str], **kwargs: Any) -> list[list[float]]:
        vectors = await self._embedder.embed(texts, self._caller)
        self._vectors |= {text: vector.tolist() for text, vector in zip(texts, vectors, strict=True)}
        return [self._vectors[text] for text in texts]

    async def aembed_text(self, text: str, **kwargs: Any) -> list[float]:
        [vector] = await self.aembed_texts([text])
        return vector

    def embed_text(self, text: str, **kwargs: Any) -> list[float]:
        """This cannot wait, so it knows only the texts that were embedded before."""
        return self._vectors[text]
