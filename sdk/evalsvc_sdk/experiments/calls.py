"""Calls the user's functions, sync or async, a few at a time."""

import asyncio
import inspect
import queue
import threading
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# What costs one row. A library that calls `sys.exit` has failed too, but Ctrl-C ends the run.
ROW_FAILURES = (Exception, SystemExit, asyncio.CancelledError)
MAX_ERROR_CHARS = 500

_starting_loop = threading.Lock()


@dataclass(frozen=True)
class Caller:
    concurrency: int
    timeout: float | None

    def __post_init__(self) -> None:
        if not isinstance(self.concurrency, int) or self.concurrency < 1:
            raise ValueError("`concurrency` must be a whole number, 1 or more.")
        if self.timeout is not None and not 0 < self.timeout < threading.TIMEOUT_MAX:
            raise ValueError("`timeout` must be a number of seconds above 0, or None.")

    def call(self, function: Callable[[], Any]) -> Any:
        value = function() if self.timeout is None else self._result_of(_in_thread(function))
        if inspect.isawaitable(value):
            return self._result_of(asyncio.run_coroutine_threadsafe(_awaited(value), _loop()))
        return value

    def each(self, work: Callable[[Item], Value], items: Sequence[Item]) -> Generator[tuple[int, Value], None, None]:
        """Gives each item's position and result as it finishes. Once this is closed, no more are begun."""
        if self.concurrency == 1:
            # On the caller's own thread, for an app that is tied to it, as an SQLite connection is.
            yield from enumerate(map(work, items))
            return
        waiting = deque(enumerate(items))
        finished: queue.SimpleQueue[tuple[int, Future[Value]]] = queue.SimpleQueue()

        def drain() -> None:
            with suppress(IndexError):
                while True:
                    position, item = waiting.popleft()
                    _settle(outcome := Future[Value](), partial(work, item))
                    if outcome.exception():
                        waiting.clear()
                    finished.put((position, outcome))

        try:
            for _ in range(min(self.concurrency, len(items))):
                _in_thread(drain)
            for _ in items:
                position, outcome = finished.get()
                yield position, outcome.result()
        finally:
            waiting.clear()

    def _result_of(self, future: Future[Value]) -> Value:
        try:
            if wait([future], self.timeout).not_done:
                raise TimeoutError(f"There was no answer within {self.timeout:g} seconds.")
            return future.result()
        finally:
            future.cancel()


def describe(error: BaseException) -> str:
    """`str(error)` can itself raise, which `traceback` allows for."""
    return "".join(traceback.format_exception_only(error)).strip()[:MAX_ERROR_CHARS]


def _in_thread(function: Callable[[], Value]) -> Future[Value]:
    """An executor's threads would keep the process from ending while a call hangs."""
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()
    threading.Thread(target=copy_context().run, args=[_settle, future, function], daemon=True).start()
    return future


def _settle(future: Future[Value], function: Callable[[], Value]) -> None:
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)


async def _awaited(awaitable: Awaitable[Value]) -> Value:
    try:
        return await awaitable
    except asyncio.CancelledError as error:
        # `wait` never wakes for a future that is only cancelled.
        raise RuntimeError("The call was cancelled.") from error


def _loop() -> asyncio.AbstractEventLoop:
    """The caller's own loop, if it has one, is busy with the caller.

    This one is never closed, because an app's async client stays tied to the loop on which it first ran.
    """
    with _starting_loop:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # A coroutine that raises one of these stops the loop, as well as failing itself.
            with suppress(KeyboardInterrupt, SystemExit):
                loop.run_forever()

    threading.Thread(target=run, name="evalsvc-loop", daemon=True).start()
    return loop
