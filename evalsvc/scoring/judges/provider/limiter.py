"""Caps the calls in flight, and shares the cap fairly."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

# When the batch that a call belongs to began. A project's oldest batch is served first. Served evenly, all would end
# together and leave the slots idle until the next ones had started.
batch_began: ContextVar[float] = ContextVar("batch_began", default=0)

# Whether it can wait, its batch's start, its place in line, and how it is told that its turn has come.
Waiter = tuple[bool, float, int, asyncio.Future[None]]


class FairLimiter:
    """A semaphore that serves projects in turn, so that one's long queue does not hold up another's short one."""

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._queues: dict[str, list[Waiter]] = {}
        self._places = itertools.count()

    @asynccontextmanager
    async def slot(self, project: str, *, urgent: bool = False) -> AsyncIterator[None]:
        """An urgent call goes ahead of its project's other calls, but not of other projects."""
        await self._acquire(project, urgent)
        try:
            yield
        finally:
            self._release()

    async def _acquire(self, project: str, urgent: bool) -> None:
        if self._free:
            self._free -= 1
            return
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queues.setdefault(project, []), (not urgent, batch_began.get(), next(self._places), turn))
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                # The slot arrived just before the cancellation did.
                self._release()
            raise

    def _release(self) -> None:
        while self._queues:
            project = next(iter(self._queues))
            queue = self._queues.pop(project)
            *_, turn = heapq.heappop(queue)
            if queue:
                self._queues[project] = queue
            if not turn.cancelled():
                turn.set_result(None)
                return
        self._free += 1
