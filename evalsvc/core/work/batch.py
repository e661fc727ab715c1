"""Scores a batch of samples under a lease: load what is known, judge the rest, and save as it goes."""

import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from queue import SimpleQueue
from typing import Any
from uuid import UUID

from django.conf import settings

from evalsvc.core.data.db import DATABASE_DOWN, release_connection
from evalsvc.core.work import judging
from evalsvc.core.work.billing import Bill
from evalsvc.core.work.cells import CellKey, CellStore
from evalsvc.core.work.leases import Lease, LeaseLostError
from evalsvc.core.work.presence import this_worker
from evalsvc.scoring.cells import JUDGE_FAULTS, Cell
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.conversation import REWRITE, standalone
from evalsvc.scoring.metrics.metric import Catalogue
from evalsvc.scoring.samples import Assignment
from evalsvc.scoring.usage import Usage

# How soon a cancellation is noticed, and how much finished work a crash can cost.
BEAT_SECONDS = 0.5


@dataclass
class Batch:
    """`assignments` are keyed by their item in the job or track. `add_usage` runs inside a write transaction.

    `finish` is given each item once, as soon as all of its cells are saved.
    """

    judge: JudgeConfig
    project_id: int
    collection: UUID
    assignments: dict[int, Assignment]
    lease: Lease[Any]
    add_usage: Callable[[dict[int, Usage]], None]
    finish: Callable[[list[int]], None]
    catalogue: Catalogue
    reuse: bool = True

    def __post_init__(self) -> None:
        self._bill = Bill(self.assignments, self.add_usage)
        self._unfinished = dict(self.assignments)
        # Cells on their way to the database, from the engine's thread or from an earlier job.
        self._handed_over: SimpleQueue[tuple[CellKey, Cell]] = SimpleQueue()
        self._unsaved: dict[CellKey, Cell] = {}

    def score(self) -> None:
        """Fill in every assignment's cells. Whatever was finished is saved, even if this raises."""
        self._write_questions()
        self._store = CellStore(self.judge, self.project_id, self.collection, self.assignments, self.catalogue)
        self._fill_in(self._store.saved())
        reused = self._reuse() if self.reuse else set()
        self.lease.renew()  # What was erased or cancelled since it was claimed must not reach the judge.
        release_connection()
        wanted = list(self._to_judge(reused))
        judged = judging.submit(self.judge, wanted, str(self.project_id), self.collection, self.catalogue)
        try:
            while not futures.wait([judged], min(BEAT_SECONDS, settings.LEASE_SECONDS / 4)).done:
                if this_worker.stopping.is_set():
                    break
                self._save()
                self._finish_early()
                release_connection()
        finally:
            cut_short = judged.cancel()
            self._save()
        if cut_short:
            raise LeaseLostError
        self._bill.count_faults(judged.exception())
        judged.result()
        self.finish(list(self._unfinished))

    def _write_questions(self) -> None:
        """A batch of their own, and the first, since a cell is stored under the question that it was judged on."""
        if rewrites := standalone.rewrites_for(self.assignments, self.catalogue):
            catalogue = {REWRITE: standalone.REWRITING}
            replace(self, assignments=rewrites, catalogue=catalogue, finish=lambda _: None).score()
            standalone.adopt(self.assignments, rewrites)

    def _fill_in(self, saved: dict[CellKey, Cell]) -> None:
        for (item, metric), cell in saved.items():
            self.assignments[item].cells[metric] = cell

    def _reuse(self) -> set[CellKey]:
        missing = [(item, metric) for item, assignment in self.assignments.items() for metric in assignment.missing]
        earlier = self._store.reusable(missing)
        for (item, metric), cell in earlier.items():
            self._hand_over(item, metric, cell)
            self.assignments[item].usage.cells_reused += metric != REWRITE
        return set(earlier)

    def _to_judge(self, reused: set[CellKey]) -> Iterator[Assignment]:
        for item, assignment in self.assignments.items():
            if metrics := tuple(metric for metric in assignment.missing if (item, metric) not in reused):
                hand_over = partial(self._hand_over, item)
                yield Assignment(assignment.sample, metrics, usage=assignment.usage, hand_over=hand_over)

    def _hand_over(self, item: int, metric: str, cell: Cell) -> None:
        self._handed_over.put(((item, metric), cell))

    def _save(self) -> None:
        """Ride out a restart of the database, rather than throw away what has been paid for."""
        self._unsaved.update(self._handed_over.get() for _ in range(self._handed_over.qsize()))
        deadline = time.monotonic() + settings.LEASE_SECONDS
        while True:
            try:
                # Outside the fence, because work that was cancelled or taken over has still been paid for.
                self._bill.save()
                with self.lease.fence():
                    self._store.save(self._unsaved)
                self._fill_in(self._unsaved)
                self._unsaved.clear()
                return
            except DATABASE_DOWN:
                release_connection()
                if time.monotonic() > deadline or this_worker.stopping.wait(BEAT_SECONDS):
                    raise

    def _finish_early(self) -> None:
        """An item on which the judge failed waits for the rest, since an outage would have it tried again."""
        ready = [
            item
            for item, assignment in self._unfinished.items()
            if not assignment.missing
            and not any(cell.null_reason in JUDGE_FAULTS for cell in assignment.cells.values())
        ]
        # The last ones are left to the end, as the lease ends with them.
        if 0 < len(ready) < len(self._unfinished):
            with suppress(*DATABASE_DOWN):
                self.finish(ready)
                for item in ready:
                    del self._unfinished[item]
