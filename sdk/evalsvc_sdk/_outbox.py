"""Sends requests from a background thread, in order, so that the app waits for none."""

import atexit
import os
import threading
import time
from collections import deque
from collections.abc import Callable

from evalsvc_sdk._safety import warn_on_error
from evalsvc_sdk.errors import ApiError, EvalsvcError, NetworkError, may_pass

MAX_WAITING = 1000
RETRY_PAUSES = (0.5, 1.5, 3.0, 5.0)
FLUSH_SECONDS = 30
EXIT_SECONDS = 5

Request = Callable[[], object]


class Outbox:
    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._changed = threading.Condition()
        # The first is the one that is being sent. There is a thread for as long as there are any.
        self._waiting: deque[Request] = deque()
        self._ended = self._lost = 0

    def follow_process(self) -> None:
        atexit.register(self._flush_at_exit)
        if hasattr(os, "register_at_fork"):
            # A child has no thread, and what waits is its parent's to send.
            os.register_at_fork(after_in_child=self._reset)

    def add(self, request: Request) -> None:
        with self._changed:
            if len(self._waiting) >= MAX_WAITING:
                self._lost += 1
                raise EvalsvcError(f"{MAX_WAITING:,} thumbs are already waiting to be sent.")
            if not self._waiting:
                threading.Thread(target=self._drain, name="evalsvc-feedback", daemon=True).start()
            self._waiting.append(request)

    def flush(self, seconds: float = FLUSH_SECONDS) -> bool:
        """Whether all since the last flush have been accepted."""
        with self._changed:
            last = self._ended + len(self._waiting)
            in_time = self._changed.wait_for(lambda: self._ended >= last, seconds)
            lost, self._lost = self._lost, 0
            return in_time and not lost

    @property
    def was_used(self) -> bool:
        return self._ended > 0

    @warn_on_error("send feedback before the exit")
    def _flush_at_exit(self) -> None:
        if not self.flush(EXIT_SECONDS) and self._waiting:
            raise EvalsvcError(f"Thumbs that are lost: {len(self._waiting):,}.")

    def _drain(self) -> None:
        with self._changed:
            request: Request | None = self._waiting[0]
        while request:
            accepted = False
            with warn_on_error("send feedback"):
                _send(request)
                accepted = True
            with self._changed:
                self._waiting.popleft()
                self._ended += 1
                self._lost += not accepted
                self._changed.notify_all()
                request = self._waiting[0] if self._waiting else None


def _send(request: Request) -> object:
    for pause in RETRY_PAUSES:
        try:
            return request()
        except (ApiError, NetworkError) as error:
            if not may_pass(error):
                raise
        time.sleep(pause)
    return request()


outbox = Outbox()
outbox.follow_process()
