"""Finds by trial which optional parameters an endpoint takes, and tells a bad call from a provider that is down.

An error's wording decides nothing here. The trials use a fixed text, so no user's row can change another's request.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.errors import CellError
from evalsvc.scoring.judges.provider.faults import (
    FailedError,
    ProviderError,
    RejectedError,
    ThrottledError,
    TimedOutError,
    unavailable,
)
from evalsvc.scoring.judges.provider.retries import Retrier

logger = logging.getLogger(__name__)

T = TypeVar("T")
Parameters = dict[str, Any]
# For each option, the position of the form in use. One past its last form means that it is left out.
Positions = dict[str, int]

# A rejection comes sooner than a reply, so this is enough to spare the other calls the same one.
HEAD_START_SECONDS = 0.5


@dataclass(frozen=True)
class Option:
    """Something that a request can do without. `forms` are the ways to ask for it, by name, the best first."""

    name: str
    forms: dict[str, Parameters]
    affects_scores: bool = False


@dataclass(frozen=True)
class Call:
    # The one that is missed least comes first.
    options: Sequence[Option]
    # Sends a text that any working provider answers, and the options that suit that text.
    probe: Callable[[Parameters], Awaitable[object]]
    probe_options: Sequence[Option]
    project: str


class _PostponedError(Exception):
    """A trial began, or changed the parameters, while this call waited."""


class Dialect:
    """Makes the calls to one endpoint. `settings` is how the names of its settings begin."""

    def __init__(self, retrier: Retrier, settings: str) -> None:
        self.refused: list[str] = []
        self._retrier = retrier
        self._settings = settings
        self._positions: Positions = {}
        self._answered: list[Parameters] = []
        self._trial = asyncio.Lock()
        self._head_starts: dict[tuple[str, ...], asyncio.Event] = {}

    async def call(self, send: Callable[[Parameters], Awaitable[T]], call: Call, *, briefly: bool = False) -> T:
        """`briefly` is for a call that has something else to fall back on."""
        sent: Parameters = {}

        async def attempt() -> T:
            nonlocal sent
            if self._trial.locked():
                raise _PostponedError
            sent = _parameters(call.options, self._positions)
            return await self._send(send, sent)

        while True:
            try:
                return await self._in_turn(attempt, call, briefly)
            except _PostponedError:
                continue
            except ProviderError as error:
                failure = error
            with _as_unavailable(self._settings):
                await self._investigate(failure, sent, call, briefly)
            if _parameters(call.options, self._positions) == sent:
                break
        with _as_cell_error():
            if briefly:
                raise failure
            if isinstance(failure, RejectedError | FailedError):
                # This text may be what does not suit a parameter, as a long one leaves no room for the reply's limit.
                sent = _parameters([option for option in call.options if option.affects_scores], self._positions)
            # Or the provider may have come back only just now.
            return await self._retrier.once(partial(send, sent), call.project)

    async def give_up_best_form(self, option: Option) -> None:
        """For a form that the provider takes, but to no use."""
        async with self._trial:
            self._remember(self._positions | {option.name: self._positions.get(option.name) or 1}, [option])

    async def _send(self, send: Callable[[Parameters], Awaitable[T]], parameters: Parameters) -> T:
        result = await send(parameters)
        if parameters not in self._answered:
            self._answered.append(parameters)
        return result

    async def _in_turn(self, attempt: Callable[[], Awaitable[T]], call: Call, briefly: bool) -> T:
        """Wait for any trial to end, and let the first call of its kind go ahead of the others."""
        if self._trial.locked():
            async with self._trial:
                pass
        retry = self._retrier.briefly if briefly else self._retrier.patiently
        kind = tuple(option.name for option in call.options)
        if over := self._head_starts.get(kind):
            await over.wait()
            if over is not self._head_starts.get(kind):
                raise _PostponedError
            return await retry(attempt, call.project)
        over = self._head_starts[kind] = asyncio.Event()
        asyncio.get_running_loop().call_later(HEAD_START_SECONDS, over.set)
        try:
            return await retry(attempt, call.project)
        finally:
            over.set()

    async def _investigate(self, failure: ProviderError, sent: Parameters, call: Call, briefly: bool) -> None:
        """Return if the fault is the call's own, or once the parameters are mended. Raise if nothing is answered."""
        was_answered = sent in self._answered
        if isinstance(failure, ThrottledError) or (was_answered and isinstance(failure, TimedOutError)):
            # These say nothing about parameters.
            if not briefly:
                await self._probe(_parameters(call.probe_options, self._positions), call)
            return
        if was_answered or not isinstance(failure, RejectedError):
            # A trial holds up every call, so first see whether there is a case for one.
            if briefly or not (refusal := await self._refusal(sent, call)):
                return
            if not isinstance(refusal, RejectedError):
                # Some servers crash or hang on a parameter. One that has taken it before is just down.
                if sent in self._answered:
                    raise refusal
                await self._probe({}, call)
        async with self._trial:
            # The trial that this call waited for may have mended these parameters, or cleared them.
            if _parameters(call.options, self._positions) == sent and (was_answered or sent not in self._answered):
                self._remember(await self._search(call), call.options)

    async def _search(self, call: Call) -> Positions:
        """Leave out one option after another until a request is answered, then put back as much as is taken."""
        positions = dict(self._positions)
        left = [option for option in call.options if positions.get(option.name, 0) < len(option.forms)]
        removed = []
        while refusal := await self._refusal(_parameters(call.options, positions), call):
            if not left:
                raise refusal
            removed.append(option := left.pop(0))
            positions[option.name] = len(option.forms)
        for option in reversed(removed):
            # Even the form that seems guilty is tried again, since the provider may have had a bad moment.
            for position in range(self._positions.get(option.name, 0), len(option.forms)):
                if await self._takes(positions | {option.name: position}, positions, call):
                    positions[option.name] = position
                    break
        return positions

    async def _takes(self, tried: Positions, known: Positions, call: Call) -> bool:
        """A failure may be an outage. It counts only if `known` is then answered, and `tried` fails once more."""
        refusal = await self._refusal(_parameters(call.options, tried), call)
        if refusal and not isinstance(refusal, RejectedError):
            await self._probe(_parameters(call.options, known), call)
            refusal = await self._refusal(_parameters(call.options, tried), call)
        return refusal is None

    def _remember(self, positions: Positions, options: Sequence[Option]) -> None:
        for option in options:
            for form in list(option.forms)[self._positions.get(option.name, 0) : positions.get(option.name, 0)]:
                logger.info("%s_MODEL refuses %s, so requests do without it.", self._settings, form)
                if form not in self.refused:
                    self.refused.append(form)
                self._head_starts.clear()
        self._positions = positions

    async def _refusal(self, parameters: Parameters, call: Call) -> ProviderError | None:
        try:
            await self._probe(parameters, call)
        except (RejectedError, FailedError, TimedOutError) as error:
            return error
        return None

    async def _probe(self, parameters: Parameters, call: Call) -> None:
        await self._retrier.briefly(partial(self._send, call.probe, parameters), call.project, urgent=True)


def _parameters(options: Sequence[Option], positions: Positions) -> Parameters:
    parameters: Parameters = {}
    for option in options:
        parameters |= [*option.forms.values(), {}][positions.get(option.name, 0)]
    return parameters


@contextmanager
def _as_unavailable(settings: str) -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        raise unavailable(error, settings) from None


@contextmanager
def _as_cell_error() -> Iterator[None]:
    try:
        yield
    except ProviderError as error:
        raise CellError(NullReason.JUDGE_ERROR, f"The provider {error}.") from None
