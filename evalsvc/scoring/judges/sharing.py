"""Pays once for what several cells need. Each object here serves one project for one `Engine.score` call."""

import asyncio
from collections.abc import Sequence
from typing import Any

from evalsvc.scoring.concurrency import shared_result, stop, together
from evalsvc.scoring.conversation import FollowUp
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.base import Caller, Embedder, Judge, Prompt, Reply, Vector
from evalsvc.scoring.usage import Usage

# At 8,192 tokens a text, a full batch stays under OpenAI's 300,000 tokens a request.
BATCH_SIZE = 32
BATCH_WAIT_SECONDS = 0.05

Batch = dict[str, Caller]
Outcomes = dict[str, Vector | CellError]


class SharedJudge:
    """Sends each distinct prompt once. The first to ask pays."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._calls: dict[tuple[str, int, FollowUp | None], asyncio.Task[list[Any]]] = {}

    async def ask(self, prompt: Prompt, reply_type: type[Reply], caller: Caller, count: int = 1) -> list[Reply]:
        # A prompt spells out its reply's schema, so equal prompts have reply types of the same shape.
        key = (prompt, count, caller.follow_up)
        if key not in self._calls:
            self._calls[key] = asyncio.create_task(self._judge.ask(prompt, reply_type, caller, count))
        return await shared_result(self._calls[key])

    async def aclose(self) -> None:
        await stop(self._calls.values())


class BatchingEmbedder:
    """Embeds each distinct text once, along with the others that are wanted at about the same time."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._calls: dict[str, asyncio.Task[Outcomes]] = {}
        self._filling: Batch = {}

    @property
    def was_used(self) -> bool:
        return bool(self._calls)

    def start(self, texts: Sequence[str], caller: Caller) -> None:
        """Have the texts embedded without waiting for them."""
        for text in texts:
            if text not in self._calls:
                self._calls[text] = self._join_batch(text, caller)

    async def embed(self, texts: Sequence[str], caller: Caller) -> list[Vector]:
        self.start(texts, caller)
        return [await self._vector(text) for text in texts]

    async def aclose(self) -> None:
        await stop(set(self._calls.values()))

    async def _vector(self, text: str) -> Vector:
        outcome = (await shared_result(self._calls[text]))[text]
        if isinstance(outcome, CellError):
            raise outcome
        return outcome

    def _join_batch(self, text: str, caller: Caller) -> asyncio.Task[Outcomes]:
        if 0 < len(self._filling) < BATCH_SIZE:
            self._filling[text] = caller
            return self._calls[next(iter(self._filling))]
        self._filling = {text: caller}
        return asyncio.create_task(self._send_soon(self._filling))

    async def _send_soon(self, batch: Batch) -> Outcomes:
        await asyncio.sleep(BATCH_WAIT_SECONDS)
        if self._filling is batch:
            self._filling = {}
        return await self._send(batch)

    async def _send(self, batch: Batch) -> Outcomes:
        payer = Caller(next(iter(batch.values())).project, Usage())
        try:
            return dict(zip(batch, await self._embedder.embed(list(batch), payer), strict=True))
        except CellError as error:
            if len(batch) == 1:
                return dict.fromkeys(batch, error)
            # One bad text must not cost its neighbours their scores.
            singles = await together(self._send({text: caller}) for text, caller in batch.items())
            return {text: single[text] for text, single in zip(batch, singles, strict=True)}
        finally:
            _split_bill(payer.usage.embedding_tokens, batch)


def _split_bill(tokens: int, batch: Batch) -> None:
    """A provider reports one count for a batch. Share it out by length, so that the shares add up exactly."""
    characters = sum(map(len, batch))
    for text, caller in batch.items():
        share = tokens * len(text) // max(characters, 1)
        caller.usage.embedding_tokens += share
        tokens -= share
        characters -= len(text)
