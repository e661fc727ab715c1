"""Data folders with one large track: a few queries are really scored, and the rest are copies of them."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness.database import multiply_queries
from benchmarks.harness.processes import ROOT
from benchmarks.harness.report import progress
from benchmarks.harness.service import Judge, serving
from benchmarks.harness.traces import create_track

REAL_QUERIES = 100


def score_real_queries(data_dir: Path, judge: Judge, source: Path = ROOT) -> None:
    with serving(data_dir, judge, source, trace_grace_seconds=0) as service:
        track = create_track(service)
        track.receiver.send(REAL_QUERIES, seed=1)
        track.await_scores(REAL_QUERIES)


def fill(data_dir: Path, queries: int, judge: Judge, cells: bool = False) -> None:
    """Only a benchmark that reads evidence needs the copies to have `cells`."""
    progress(f"Filling a track with {queries:,} queries")
    score_real_queries(data_dir, judge)
    multiply_queries(data_dir, queries // REAL_QUERIES, cells)


def filled(parent: Path, sizes: Sequence[int], judge: Judge) -> list[Path]:
    """A data folder for each size. One that an earlier run left is used again."""
    for size in sizes:
        if not (parent / str(size)).exists():
            # A run that is cut short must not leave a small track under a large one's name.
            unfinished = parent / f"{size}-unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            fill(unfinished, size, judge)
            unfinished.rename(parent / str(size))
    return [parent / str(size) for size in sizes]
