import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from evalsvc.core.data.selectors import score_of
from evalsvc.core.reviews.collection import Address, Collection, Item, Judged
from evalsvc.scoring.statistics.good_rate import Population
from oneshot.models import Job, JobStatus, Row
from oneshot.selectors import same_file_jobs


class JobRows(Collection):
    """Jobs that score one upload with several judges share their queue and their reviews."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.owner = job
        self.uid, self.project_id, self.catalogue = job.reviews_uid, job.project_id, job.catalogue

    @property
    def size(self) -> int:
        return self.job.rows_total

    def warnings(self, metric: str) -> list[str]:
        if self.job.status == JobStatus.COMPLETED:
            return []
        how = "has failed" if self.job.status == JobStatus.FAILED else "has not finished"
        return [f"The job {how}, so the judge's figures cover only the rows that it has scored."]

    def queue(self, count: int) -> list[int]:
        return self._order[:count]

    @cached_property
    def _order(self) -> list[int]:
        # A hash, since a library's shuffle may change with its version.
        return sorted(range(self.size), key=lambda row_id: hashlib.sha256(f"{self.uid} {row_id}".encode()).digest())

    def items(self, keys: Iterable[int]) -> dict[int, Item]:
        rows = self.job.rows.filter(row_id__in=set(keys)).values_list("row_id", "user_input", "scores", "scored")
        # After a retry, a row that waits its turn still holds its old scores, which may be another judge's.
        return {
            row_id: Item(row_id, {"row_id": row_id}, question, scores if is_scored else {})
            for row_id, question, scores, is_scored in rows
        }

    def find(self, addresses: Iterable[Address]) -> list[Item | None]:
        keys = [address.get("row_id", -1) for address in addresses]
        return list(map(self.items(keys).get, keys))

    def records(self, keys: Iterable[int]) -> dict[int, Row]:
        return {row.row_id: row for row in self.job.rows.filter(row_id__in=set(keys))}

    def population(self, metric: str) -> Population:
        scores = self.job.rows.filter(scored=True).values_list(score_of(metric), flat=True)
        return replace(Population.of(np.array(list(scores), dtype=float)), size=self.size)

    def judges(self, metric: str, keys: Iterable[int]) -> list[Judged]:
        """The newest job of each judge."""
        jobs = same_file_jobs(self.job).filter(status=JobStatus.COMPLETED, needs_models=True).order_by("created_at")
        by_judge = {job.judge_id: job for job in jobs if metric in job.metrics}
        wanted = set(keys)
        return [_judged(job, metric, wanted) for job in by_judge.values()]


def _judged(job: Job, metric: str, keys: set[int]) -> Judged:
    scores = job.rows.filter(row_id__in=keys, scores__has_key=metric).values_list("row_id", score_of(metric))
    tokens = None if job.cells_reused else round(job.usage.judge_tokens / job.rows_total, 1)
    return Judged(job.judge or {}, dict(scores), tokens, job.uid)
