"""Whether the answer matches a regular expression. RE2 never backtracks, so its time is linear in the text."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import re2

from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.samples import Cell, NullReason

# At worst RE2 runs each instruction of a pattern on each byte. A class of all letters takes about 1,200 of them.
MAX_INSTRUCTIONS = 10_000
MAX_STEPS = 100_000_000
# Fewer than these take less time than handing them to a thread.
FEW_STEPS = 100_000
MATCH_SHOWN = 200

# Slow searches share one thread, so they take at most one core and hold up nothing but each other.
_slow_searches = ThreadPoolExecutor(1, "pattern")


class PatternError(Exception):
    """The message says what is wrong with the pattern."""


@lru_cache(maxsize=64)
def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        program = re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise PatternError(f"This is not RE2, which has no lookaround or backreferences: {cause:.200}.") from None
    if program.programsize > MAX_INSTRUCTIONS:
        raise PatternError("The pattern is too complex. Make its counted repeats, such as {500}, smaller.")
    return program


def metric(name: str, pattern: str) -> Metric:
    async def score(*_: object, response: str) -> Cell:
        program = compiled(pattern)
        steps = program.programsize * len(response.encode())
        if steps > MAX_STEPS:
            error = "The answer is too long for so complex a pattern."
            return Cell(null_reason=NullReason.TOO_LONG, evidence={"error": error})
        if steps < FEW_STEPS:
            found = program.search(response)
        else:
            found = await asyncio.wrap_future(_slow_searches.submit(program.search, response))
        return Cell(1, evidence={"match": found.group()[:MATCH_SHOWN]}) if found else Cell(0)

    return Metric(name, ("response",), f"Whether the answer matches the pattern {pattern}", score)
