"""The one event loop of a worker process, which owns each judge's engine and with it the limit on calls in flight."""

import asyncio
import functools
import gc
import importlib
import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

import uvloop

from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.metrics.metric import Catalogue
from evalsvc.scoring.samples import Assignment

if TYPE_CHECKING:
    from evalsvc.scoring.engine import Engine

_engines: dict[JudgeConfig, "Engine"] = {}
_starting = threading.Lock()


def submit(
    judge: JudgeConfig, assignments: Sequence[Assignment], project: str, line: Hashable, catalogue: Catalogue
) -> Future[None]:
    return asyncio.run_coroutine_threadsafe(_score(judge, assignments, project, line, catalogue), _loop())


def warm_up() -> None:
    """Importing Ragas takes seconds, which the first job need not wait for."""
    for module in ("engine", "metrics.ragas_scorers"):
        importlib.import_module(f"evalsvc.scoring.{module}")
    # Its objects live as long as the process, so the collector need not walk them again and again.
    gc.freeze()


def close() -> None:
    while _engines:
        _, engine = _engines.popitem()
        asyncio.run_coroutine_threadsafe(engine.aclose(), _loop()).result()


async def _score(
    config: JudgeConfig, assignments: Sequence[Assignment], project: str, line: Hashable, catalogue: Catalogue
) -> None:
    # Imported here so that web processes never load Ragas.
    from evalsvc.scoring.engine import Engine

    if config not in _engines:
        _engines[config] = Engine(config)
    await _engines[config].score(assignments, project, line, catalogue)


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _start_loop()


@functools.cache
def _start_loop() -> asyncio.AbstractEventLoop:
    # With a quick judge, asyncio's own loop takes a tenth more CPU.
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="judge", daemon=True).start()
    return loop
