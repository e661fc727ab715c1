"""Sees a call through a provider's bad moments."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from evalsvc.scoring.judges.provider.faults import ProviderError, RejectedError, ThrottledError, TimedOutError
from evalsvc.scoring.judges.provider.limiter import FairLimiter
from evalsvc.scoring.judges.provider.pacing import Pacer

T = TypeVar("T")
Send = Callable[[], Awaitable[T]]

MAX_TIMEOUTS = 2
# A refused call goes first after the pause, so an ordinary rate limit does not refuse it this often.
MAX_REFUSALS = 8
JITTER = 0.25


@dataclass(frozen=True)
class RetryPolicy:
    """All in seconds."""

    # Before each retry of a failed request. They add up to about a minute.
    waits: tuple[float, ...] = (0.25, 0.5, 1, 2, 4, 8, 16, 28)
    # For one request.
    timeout: float = 180
    # After a 429 that does not say how long to wait.
    throttle_wait: float = 2
    # How long a provider may answer nothing but 429, to all calls or to one, before that counts as a failure.
    throttle_patience: float = 120

    @property
    def brief_waits(self) -> tuple[float, ...]:
        return self.waits[:2]


class Retrier:
    """Sends to one endpoint. Each method raises the last `ProviderError` when it gives up."""

    def __init__(self, limiter: FairLimiter, policy: RetryPolicy) -> None:
        self._limiter = limiter
        self._policy = policy
        self._pacer = Pacer()
        self._throttled_since: float | None = None

    async def patiently(self, send: Send[T], project: str) -> T:
        return await self._retry(send, project, self._policy.waits)

    async def briefly(self, send: Send[T], project: str, urgent: bool = False) -> T:
        return await self._retry(send, project, self._policy.brief_waits, urgent)

    async def once(self, send: Send[T], project: str) -> T:
        return await self._send_in_turn(send, project, urgent=True)

    async def _retry(self, send: Send[T], project: str, waits: Sequence[float], urgent: bool = False) -> T:
        timeouts, time_left = 0, sum(waits)
        for usual_wait in waits:
            try:
                return await self._send_in_turn(send, project, urgent)
            except (RejectedError, ThrottledError):
                raise
            except ProviderError as error:
                timeouts += isinstance(error, TimedOutError)
                # A provider that asks for longer waits gets fewer retries.
                wait = max(usual_wait * random.uniform(1 - JITTER, 1 + JITTER), error.retry_after)
                time_left -= max(usual_wait, error.retry_after)
                if timeouts == MAX_TIMEOUTS or (error.retry_after and time_left < 0):
                    raise
            await asyncio.sleep(wait)
            # At the back of a long queue, retries would take far longer than their waits to find an outage.
            urgent = True
        return await self._send_in_turn(send, project, urgent)

    async def _send_in_turn(self, send: Send[T], project: str, urgent: bool) -> T:
        """Send once, not counting 429s."""
        refused_at: list[float] = []
        while True:
            async with self._limiter.slot(project, urgent=urgent):
                sent_at = await self._pacer.turn()
                try:
                    result = await send()
                except ThrottledError as error:
                    self._slow_down(sent_at, error)
                    refused_at.append(sent_at)
                    # A request that is larger than the whole limit is refused for ever, while others are answered.
                    if len(refused_at) >= MAX_REFUSALS and sent_at - refused_at[0] >= self._policy.throttle_patience:
                        raise
                    urgent = True
                else:
                    self._throttled_since = None
                    return result

    def _slow_down(self, sent_at: float, error: ThrottledError) -> None:
        """A 429 holds back every call to the endpoint, since all would get the same. Raises once patience runs out."""
        now, patience = time.monotonic(), self._policy.throttle_patience
        self._pacer.refused(sent_at, now + min(error.retry_after or self._policy.throttle_wait, patience))
        self._throttled_since = self._throttled_since or now
        if now - self._throttled_since >= patience:
            # One at a time, the calls that are waiting could hold up the probe for an hour.
            self._pacer.stop_spacing()
            raise error
