"""Scores a batch of samples under a lease: load what is known, judge the rest, and save as it goes."""

import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import F, Max, Q

from evalsvc.core.data.db import DATABASE_DOWN, release_connection, writing
from evalsvc.core.models import StoredCell, Tally
from evalsvc.core.work import judging
from evalsvc.core.work.leases import Lease, LeaseLostError
from evalsvc.core.work.presence import this_worker
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.errors import JudgeUnavailableError
from evalsvc.scoring.samples import JUDGE_FAULTS, Assignment, NullReason, Usage

# How soon a cancellation is noticed, and how much finished work a crash can cost.
BEAT_SECONDS = 0.5

# A judge that failed may do better next time. One that found no claims would only say so again.
REUSABLE = Q(null_reason__in=["", NullReason.NO_CLAIMS])

CellKey = tuple[int, str]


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
    reuse: bool = True

    _digests: dict[CellKey, str] = field(default_factory=dict, init=False)
    _saved: set[CellKey] = field(default_factory=set, init=False)
    _finished: set[int] = field(default_factory=set, init=False)
    _counted: dict[int, Usage] = field(default_factory=dict, init=False)

    def score(self) -> None:
        """Fill in every assignment's cells. Whatever was finished is saved, even if this raises."""
        self._digests = {
            (item, metric): self.judge.cell_digest(assignment.sample, metric)
            for item, assignment in self.assignments.items()
            for metric in assignment.metrics
        }
        self._resume()
        if self.reuse:
            self._copy_earlier_cells()
        release_connection()
        judged = judging.submit(self.judge, list(self._unfinished()), str(self.project_id), self.collection)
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
        self._tally_faults(judged.exception())
        judged.result()
        if rest := [item for item in self.assignments if item not in self._finished]:
            self.finish(rest)

    def _finish_early(self) -> None:
        """An item on which the judge failed waits for the rest, since an outage would have it tried again."""
        waiting = {item: assignment for item, assignment in self.assignments.items() if item not in self._finished}
        ready = [
            item
            for item, assignment in waiting.items()
            if all((item, metric) in self._saved for metric in assignment.metrics)
            and not any(cell.null_reason in JUDGE_FAULTS for cell in assignment.cells.values())
        ]
        # The last ones are left to the end, as the lease ends with them.
        if 0 < len(ready) < len(waiting):
            with suppress(*DATABASE_DOWN):
                self.finish(ready)
                self._finished.update(ready)

    def _resume(self) -> None:
        for stored in StoredCell.objects.filter(REUSABLE, collection=self.collection, item__in=self.assignments):
            key = (stored.item, stored.metric)
            if self._digests.get(key) == stored.digest:
                self.assignments[stored.item].cells[stored.metric] = stored.cell
                self._saved.add(key)

    def _copy_earlier_cells(self) -> None:
        wanted = {key: digest for key, digest in self._digests.items() if key not in self._saved}
        matches = StoredCell.objects.filter(REUSABLE, project_id=self.project_id, digest__in=set(wanted.values()))
        newest = StoredCell.objects.filter(pk__in=matches.values("digest").annotate(newest=Max("pk")).values("newest"))
        earlier = {stored.digest: stored.cell for stored in newest}
        for (item, metric), digest in wanted.items():
            if digest in earlier:
                self.assignments[item].cells[metric] = earlier[digest]
                self.assignments[item].usage.cells_reused += 1

    def _unfinished(self) -> Iterator[Assignment]:
        """Views of the assignments that share their cells and usage, but ask only for what is missing."""
        for assignment in self.assignments.values():
            if missing := tuple(metric for metric in assignment.metrics if metric not in assignment.cells):
                yield replace(assignment, metrics=missing)

    def _save(self) -> None:
        """Ride out a restart of the database, rather than throw away what has been paid for."""
        deadline = time.monotonic() + settings.LEASE_SECONDS
        while True:
            try:
                # Outside the fence, because work that was cancelled or taken over has still been paid for.
                self._save_usage()
                return self._save_cells()
            except DATABASE_DOWN:
                release_connection()
                if time.monotonic() > deadline or this_worker.stopping.wait(BEAT_SECONDS):
                    raise

    def _tally_faults(self, error: BaseException | None) -> None:
        cells = (cell for assignment in self.assignments.values() for cell in assignment.cells.values())
        failed = sum(cell.null_reason in JUDGE_FAULTS for cell in cells)
        if failed or error:
            with writing():
                _tally(failed_cells=failed, judge_outages=int(isinstance(error, JudgeUnavailableError)))

    def _save_cells(self) -> None:
        cells = list(self._unsaved_cells())
        with self.lease.fence():
            StoredCell.objects.bulk_create(
                cells,
                update_conflicts=True,
                unique_fields=["collection", "item", "metric"],
                update_fields=["digest", "value", "null_reason", "evidence"],
            )
        self._saved.update((cell.item, cell.metric) for cell in cells)

    def _save_usage(self) -> None:
        totals = {item: replace(assignment.usage) for item, assignment in self.assignments.items()}
        spent = {item: total - self._counted.get(item, Usage()) for item, total in totals.items()}
        if spent := {item: usage for item, usage in spent.items() if usage != Usage()}:
            with writing():
                self.add_usage(spent)
                _tally(**vars(sum(spent.values(), Usage())))
            self._counted = totals

    def _unsaved_cells(self) -> Iterator[StoredCell]:
        for item, assignment in self.assignments.items():
            # A copy, because the engine's thread is still adding to it.
            for metric, cell in assignment.cells.copy().items():
                if (item, metric) not in self._saved:
                    yield StoredCell(
                        project_id=self.project_id,
                        collection=self.collection,
                        item=item,
                        metric=metric,
                        digest=self._digests[item, metric],
                        value=cell.value,
                        null_reason=cell.null_reason or "",
                        evidence=cell.evidence,
                    )


def _tally(**counts: int) -> None:
    ours = Tally.objects.filter(worker=this_worker.uid)
    increments = {name: F(name) + count for name, count in counts.items() if count}
    if increments and not ours.update(**increments):
        Tally.objects.get_or_create(worker=this_worker.uid)
        ours.update(**increments)
