"""Whether the answer matches a regular expression. RE2 never backtracks, so its time is linear in the text."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import re2

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.metrics.metric import Metric

# At worst RE2 runs each instruction of a pattern on each byte. A class of all letters takes about 1,200 of them.
MAX_INSTRUCTIONS = 10_000
MAX_STEPS = 100_000_000
# Each step also copies the places of the named groups. So many take about as long as the step itself.
GROUPS_PER_STEP = 10
# For one pattern's program and caches. The library keeps the last 128.
MAX_MEMORY = 2 * 1024 * 1024
# Fewer than these take less time than handing them to a thread.
FEW_STEPS = 100_000
MATCH_SHOWN = 200
TOO_COMPLEX = "The pattern is too complex. Make its counted repeats, such as {500}, smaller."

# The engine gives a project one search at a time, so that its slow ones hold up only its own.
_slow_searches = ThreadPoolExecutor(16, "pattern")


class PatternError(Exception):
    """The message says what is wrong with the pattern."""


def compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, MAX_MEMORY
    try:
        program = re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        if cause.startswith("pattern too large"):
            raise PatternError(TOO_COMPLEX) from None
        raise PatternError(f"This is not RE2, which has no lookaround or backreferences: {cause:.200}.") from None
    if program.programsize > MAX_INSTRUCTIONS:
        raise PatternError(TOO_COMPLEX)
    return program


def metric(name: str, pattern: str) -> Metric:
    # Not before it is needed, since pages make metrics only to show them.
    compiled_once = cache(partial(compiled, pattern))

    async def score(*_: object, response: str) -> Cell:
        program = compiled_once()
        steps = program.programsize * (1 + program.groups // GROUPS_PER_STEP) * len(response.encode())
        if steps > MAX_STEPS:
            raise CellError(NullReason.TOO_LONG, "The answer is too long for so complex a pattern.")
        if steps < FEW_STEPS:
            found = program.search(response)
        else:
            found = await asyncio.wrap_future(_slow_searches.submit(program.search, response))
        return Cell(1, evidence={"match": found.group()[:MATCH_SHOWN]}) if found else Cell(0)

    return Metric(name, ("response",), f"Whether the answer matches the pattern {pattern}", score)
