"""Keeps model work off the event loop, and spreads it over the cores."""

import asyncio
import os
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

Result = TypeVar("Result")

REMEMBERED_STEPS = 8192


def count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ModelThreads:
    """A thread for each core, which run short steps.

    A project has at most two steps in hand for each thread: one running and one ready. So projects take turns, and a
    cancelled call leaves no work behind but the steps that are running.
    """

    def __init__(self, name: str, threads: int | None = None) -> None:
        self._count = threads or count_cores()
        self._threads = ThreadPoolExecutor(max_workers=self._count, thread_name_prefix=name)
        self._turns: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._running: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._remembered: OrderedDict[Hashable, Any] = OrderedDict()

    async def run(self, project: str, step: Callable[..., Result], *arguments: object) -> Result:
        async with self._turns.setdefault(project, asyncio.Semaphore(2 * self._count)):
            return await asyncio.get_running_loop().run_in_executor(self._threads, step, *arguments)

    async def run_once(self, project: str, step: Callable[..., Result], *arguments: Hashable) -> Result:
        """Run a step unless this project ran it lately. The arguments are kept, so they must be small."""
        # A quick answer must not tell one project what another has scored.
        key = (project, step, arguments)
        async with self._running.setdefault(key, asyncio.Lock()):
            if key not in self._remembered:
                self._remembered[key] = await self.run(project, step, *arguments)
                if len(self._remembered) > REMEMBERED_STEPS:
                    self._remembered.popitem(last=False)
            return cast(Result, self._remembered[key])

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
