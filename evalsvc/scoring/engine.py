"""Turns assignments into cells."""

import asyncio
import time
from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.concurrency import together
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.errors import JudgeUnavailableError
from evalsvc.scoring.judges.base import Caller, Embedder, Judge
from evalsvc.scoring.judges.embedded.threads import count_cores
from evalsvc.scoring.judges.provider.limiter import FairLimiter, batch_began
from evalsvc.scoring.judges.provider.retries import RetryPolicy
from evalsvc.scoring.judges.sharing import BatchingEmbedder, SharedJudge
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.metrics.metric import Catalogue, Metric
from evalsvc.scoring.metrics.ragas_adapters import Embeddings, Llm
from evalsvc.scoring.planner import NEEDS_LLM
from evalsvc.scoring.samples import Assignment
from evalsvc.scoring.scorer import null_cell, score_cell

if TYPE_CHECKING:
    from evalsvc.scoring.judges.embedded.embedder import MultilingualEmbedder

DEFAULT_RETRIES = RetryPolicy()
# The embedded judge would nibble at every row and finish none. It gets one for each core, and one to fill the pauses.
EMBEDDED_ROWS_AT_ONCE = count_cores() + 1
# These mostly wait for embeddings, which come in batches, so taking their rows in turn would only slow them.
EMBEDDING_METRICS = {"semantic_similarity", "response_relevancy"}


class Engine:
    """Make one for a process, on the event loop that will use it. Any number of `score` calls may run at once."""

    def __init__(self, config: JudgeConfig, retries: RetryPolicy | None = None) -> None:
        limiter = FairLimiter(config.concurrency)
        self._judge = _open_judge(config, limiter, retries or DEFAULT_RETRIES)
        self._embedder = _open_embedder(config, limiter, retries or DEFAULT_RETRIES)
        self._multilingual = _open_multilingual_embedder(config)
        self._after_outage = False
        self._is_embedded = not config.chat
        self._turns_of: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._core_of: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def score(
        self, assignments: Sequence[Assignment], project: str, line: Hashable = None, catalogue: Catalogue = METRICS
    ) -> None:
        """Fill in each assignment's cells as they finish. One `line`, such as a track, never queues behind another.

        A cell that cannot be scored is null, with its reason. If nothing can be, this raises a
        `JudgeUnavailableError` and leaves the unfinished cells out.
        """
        batch_began.set(time.monotonic())
        judge, embedder = SharedJudge(self._judge), BatchingEmbedder(self._embedder)
        multilingual = BatchingEmbedder(self._multilingual or self._embedder)
        turns = self._turns_of.setdefault((project, line), asyncio.Semaphore(EMBEDDED_ROWS_AT_ONCE))
        core = self._core_of.setdefault(project, asyncio.Lock())

        async def cell_of(assignment: Assignment, metric: Metric) -> Cell:
            if metric.needs_llm and self._is_embedded:
                # The operator changed the judge after the job was planned.
                return null_cell(NullReason.JUDGE_ERROR, NEEDS_LLM)
            sample = assignment.sample.judged
            if not metric.needs_models:
                # A project's slow patterns get one core, and no other project waits behind them.
                async with core:
                    return await score_cell(sample, metric)
            caller = Caller(project, assignment.usage, sample.follow_up)
            foreign = self._multilingual and await self._multilingual.is_needed(sample, metric, project)
            embeddings = Embeddings(multilingual if foreign else embedder, caller, in_doubt=self._after_outage)
            return await score_cell(sample, metric, Llm(judge, caller), embeddings)

        async def fill(assignment: Assignment, metric: Metric) -> None:
            assignment.record(metric.name, await cell_of(assignment, metric))

        async def fill_row(assignment: Assignment) -> None:
            in_turn = self._is_embedded and not EMBEDDING_METRICS.issuperset(assignment.metrics)
            async with turns if in_turn else nullcontext():
                await together(fill(assignment, catalogue[name]) for name in assignment.metrics)

        try:
            await together(map(fill_row, assignments))
            # Work that embedded nothing does not show that the embedder is back.
            if embedder.was_used:
                self._after_outage = False
        except JudgeUnavailableError:
            self._after_outage = True
            raise
        finally:
            await together([judge.aclose(), embedder.aclose(), multilingual.aclose()])

    @property
    def refused_parameters(self) -> list[str]:
        """What the providers have been found not to take."""
        return [name for part in (self._judge, self._embedder) for name in getattr(part, "refused", ())]

    async def aclose(self) -> None:
        await together(each.aclose() for each in (self._judge, self._embedder, self._multilingual) if each)


def _open_judge(config: JudgeConfig, limiter: FairLimiter, retries: RetryPolicy) -> Judge:
    # Imported here so that a worker loads only its own judge's libraries.
    if config.chat:
        from evalsvc.scoring.judges.provider.chat import ProviderJudge

        return ProviderJudge(config.chat, limiter, retries)
    from evalsvc.scoring.judges.embedded.judge import EmbeddedJudge

    return EmbeddedJudge(config.model_dir)


def _open_multilingual_embedder(config: JudgeConfig) -> "MultilingualEmbedder | None":
    """Only beside the embedded judge. A provider's stored scores rest on the English model, whatever the language."""
    if config.chat or config.embeddings:
        return None
    from evalsvc.scoring.judges.embedded.embedder import MultilingualEmbedder

    return MultilingualEmbedder(config.model_dir)


def _open_embedder(config: JudgeConfig, limiter: FairLimiter, retries: RetryPolicy) -> Embedder:
    if config.embeddings:
        from evalsvc.scoring.judges.provider.embeddings import ProviderEmbedder

        return ProviderEmbedder(config.embeddings, limiter, retries)
    from evalsvc.scoring.judges.embedded.embedder import EmbeddedEmbedder

    return EmbeddedEmbedder(config.model_dir)
