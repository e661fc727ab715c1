"""Shares a worker's threads among the projects that have work waiting."""

import functools
import itertools
import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from evalsvc.core.data.db import release_connection
from evalsvc.core.files import disk
from evalsvc.core.work.leases import Lease, LeaseLostError
from evalsvc.core.work.presence import this_worker
from evalsvc.core.work.wakeups import wake

logger = logging.getLogger(__name__)

STOP_SECONDS = 20


@dataclass(frozen=True)
class Turn:
    """A claimed piece of work. `label` names it in the log."""

    lease: Lease[Any]
    perform: Callable[[Lease[Any]], None]
    label: str

    def __call__(self) -> None:
        try:
            self.perform(self.lease)
        except LeaseLostError:
            self.lease.release()
        except Exception:
            logger.exception("Work broke off. %s", self.label)
            release_connection()
            self.lease.fail()


@dataclass
class Backlog:
    """One kind of work, with a Celery queue and threads of its own.

    A turn is one short piece of one project's work. No project may fill the threads, and a free thread goes to the
    one that has had the least, so a long backlog holds nobody else up.
    """

    queue: str
    waiting_projects: Callable[[], Iterable[int]]
    claim_turn: Callable[[int], Turn | None]
    # How much waits, and since when the oldest of it has been due.
    measure: Callable[[], tuple[int, datetime | None]]
    threads: int = 12
    threads_per_project: int = 4

    _running: Counter[int] = field(default_factory=Counter, init=False)
    _last_turn: dict[int, int] = field(default_factory=dict, init=False)
    _turns: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1), init=False)
    _lock: threading.Condition = field(default_factory=threading.Condition, init=False)

    def drain(self) -> None:
        """Take turns until nothing is left that this thread may do."""
        while not this_worker.stopping.is_set() and not disk.problem():
            if (project := self._reserve_thread()) is None:
                return
            try:
                turn = self.claim_turn(project)
                if turn is None:
                    return
                wake(self.queue)  # There may be more, for another thread or another worker.
                turn()
            finally:
                with self._lock:
                    self._running -= Counter([project])
                    self._lock.notify_all()

    def turns_in_hand(self, project: int) -> int:
        """Counting the one that is being claimed."""
        with self._lock:
            return self._running[project]

    def wait_until_idle(self) -> None:
        with self._lock:
            self._lock.wait_for(lambda: not self._running, timeout=STOP_SECONDS)

    def wake_if_needed(self) -> None:
        """Send at most one message, and only if a thread here could act on it, so that messages never pile up."""
        waiting = list(self.waiting_projects())
        with self._lock:
            if self._next_project(waiting) is not None:
                wake(self.queue)

    def _reserve_thread(self) -> int | None:
        waiting = list(self.waiting_projects())
        with self._lock:
            project = self._next_project(waiting)
            if project is not None:
                self._running[project] += 1
                self._last_turn[project] = next(self._turns)
            return project

    def _next_project(self, waiting: list[int]) -> int | None:
        if self._running.total() >= self.threads:
            return None
        allowed = (project for project in waiting if self._running[project] < self.threads_per_project)
        return min(allowed, key=lambda project: (self._running[project], self._last_turn.get(project, 0)), default=None)


@functools.cache
def backlogs() -> dict[str, Backlog]:
    return {backlog.queue: backlog for backlog in map(import_string, settings.BACKLOGS)}
