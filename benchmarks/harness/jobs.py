"""Scores rows once, through the service or with stock Ragas, and records what it took."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.harness.datasets import Row, as_jsonl, distinct_rows
from benchmarks.harness.meter import Cost, metered
from benchmarks.harness.processes import ROOT, BenchmarkError, python_tool, running, scratch_folder
from benchmarks.harness.report import progress
from benchmarks.harness.service import Judge, Service, serving, stand_in_judge

IN_FLIGHT = 64
STOCK_MODES = ("collections", "evaluate")
WARM_UP_ROWS = 5
POLL_SECONDS = 0.2

Cells = dict[tuple[int, str], float | None]


@dataclass(frozen=True)
class Run:
    """`counts` are the stand-in judge's own, so that neither side reports on itself."""

    rows: int
    cells: Cells
    cost: Cost
    counts: dict[str, int]

    @property
    def requests(self) -> int:
        return self.counts["chat_calls"] + self.counts["embedding_calls"]


@dataclass(frozen=True)
class Ours:
    service: Service
    judge: Judge

    def score(self, rows: list[Row]) -> Run:
        """Timed from the start of the upload to the last byte of the result."""
        progress(f"Scoring {len(rows):,} rows through the service")
        dataset = as_jsonl(rows)
        self.judge.reset()
        with metered(self.service.pid) as cost:
            upload = self.service.api.post("/oneshot/jobs", files={"file": ("rows.jsonl", dataset)})
            result = self._download(upload.raise_for_status().json()["eval_uid"])
        return Run(len(rows), _cells(json.loads(result)), cost, self.judge.counts())

    def _download(self, uid: str) -> bytes:
        while (job := self.service.get(f"/oneshot/jobs/{uid}"))["status"] != "completed":
            if job["status"] == "failed":
                raise BenchmarkError(f"A job failed: {job['error']}")
            time.sleep(POLL_SECONDS)
        links = self.service.api.post("/oneshot/results", json={"eval_uid": uid}).raise_for_status().json()
        return self.service.api.get(links["result"]["files"]["result.json"]).raise_for_status().content


@contextmanager
def warm_service(rows: list[Row], source: Path = ROOT, /, **judge_flags: float) -> Iterator[Ours]:
    """A new service that has scored a few rows, which it cannot reuse for any other."""
    with (
        scratch_folder() as folder,
        stand_in_judge(**judge_flags) as judge,
        serving(folder, judge, source, judge_concurrency=IN_FLIGHT) as service,
    ):
        ours = Ours(service, judge)
        ours.score(distinct_rows(rows, WARM_UP_ROWS, "Warm-up"))
        yield ours


def run_ours(rows: list[Row], source: Path = ROOT, /, **judge_flags: float) -> Run:
    with warm_service(rows, source, **judge_flags) as ours:
        return ours.score(rows)


def run_stock(mode: str, rows: list[Row], **judge_flags: float) -> Run:
    progress(f"Scoring {len(rows):,} rows with stock Ragas ({mode})")
    with scratch_folder() as folder, stand_in_judge(**judge_flags) as judge:
        dataset, out = folder / "rows.jsonl", folder / "result.json"
        dataset.write_bytes(as_jsonl(rows))
        options = [f"--base-url={judge.url}", f"--out={out}", f"--mode={mode}", f"--concurrency={IN_FLIGHT}"]
        with running([*python_tool("ragas_baseline.py"), dataset, *options]) as process, metered(process.pid) as cost:
            if process.wait() != 0:
                raise BenchmarkError(f"Stock Ragas ended with status {process.returncode}.")
        result = json.loads(out.read_bytes())
        # Its own clocks leave out its imports, as a warm worker does.
        cost = replace(cost, seconds=result["wall_s"], cpu_seconds=result["cpu_s"])
        return Run(len(rows), _cells(result), cost, judge.counts())


def run_both_modes(rows: list[Row], **judge_flags: float) -> list[Run]:
    """Side by side, each with a judge of its own. Only for runs that mostly wait, or whose time no target uses."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda mode: run_stock(mode, rows, **judge_flags), STOCK_MODES))


def _cells(result: dict[str, Any]) -> Cells:
    return {(row["row_id"], metric): value for row in result["rows"] for metric, value in row["metrics"].items()}
