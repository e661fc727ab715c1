"""What a track's first page, a drill-down and its stats cost over HTTP, in a small track and a large one."""

import argparse
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

from benchmarks.harness.database import DAYS_FILLED, scored_trace_ids
from benchmarks.harness.large_tracks import REAL_QUERIES, fill
from benchmarks.harness.meter import metered
from benchmarks.harness.processes import BenchmarkError, scratch_folder
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import Judge, serving, stand_in_judge
from benchmarks.harness.traces import Track, only_track

PAGE_SIZE = 100
WARM_UP_REQUESTS = 20
ROUNDS = 5


@dataclass(frozen=True)
class FilledTrack:
    track: Track
    trace_ids: list[str]


@dataclass(frozen=True)
class Read:
    name: str
    request: Callable[[FilledTrack], None]
    requests_a_round: int
    highest_ratio: float


def first_page(filled: FilledTrack) -> None:
    page = filled.track.service.get(f"{filled.track.path}/queries?limit={PAGE_SIZE}")
    if len(page["queries"]) != PAGE_SIZE:
        raise BenchmarkError("The first page is not full.")


def drill_down(filled: FilledTrack) -> None:
    query = filled.track.service.get(f"{filled.track.path}/queries/{random.choice(filled.trace_ids)}")
    if not query["evidence"]:
        raise BenchmarkError("A query has no evidence, so its cells were not copied.")


def month_of_stats(filled: FilledTrack, bucket: str) -> None:
    """The range begins and ends in mid-hour, so the queries of those two hours are read one by one."""
    until = datetime.now(UTC).replace(tzinfo=None)
    since = until - timedelta(days=DAYS_FILLED)
    path = f"{filled.track.path}/stats?bucket={bucket}&since={since.isoformat()}Z&until={until.isoformat()}Z"
    if sum(each["count"] for each in filled.track.service.get(path)["buckets"]) < 0.95 * len(filled.trace_ids):
        raise BenchmarkError("The stats leave queries out, so the stored hours were not filled.")


READS = [
    Read("First page", first_page, 200, 2),
    Read("Drill-down", drill_down, 200, 2),
    Read("Stats by hour", partial(month_of_stats, bucket="hour"), 20, 3),
    Read("Stats by day", partial(month_of_stats, bucket="day"), 20, 3),
]


@dataclass
class Timing:
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: float = 0

    def add_round(self, read: Read, filled: FilledTrack) -> None:
        with metered(filled.track.service.pid) as cost:
            for _ in range(read.requests_a_round):
                started = time.perf_counter()
                read.request(filled)
                self.seconds.append(time.perf_counter() - started)
        self.cpu_seconds += cost.cpu_seconds

    @property
    def median_ms(self) -> float:
        return 1000 * median(self.seconds)

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu_seconds / len(self.seconds)


@contextmanager
def filled_track(queries: int, judge: Judge) -> Iterator[FilledTrack]:
    """A track with a database and a server of its own."""
    with scratch_folder() as data_dir:
        fill(data_dir, queries, judge, cells=True)
        with serving(data_dir, judge) as service:
            track = only_track(service)
            track.await_scores(queries)
            yield FilledTrack(track, scored_trace_ids(data_dir))


def time_both(read: Read, small: FilledTrack, large: FilledTrack) -> tuple[Timing, Timing]:
    """They take turns, so that a busy spell on the machine falls on both."""
    for _ in range(WARM_UP_REQUESTS):
        read.request(small)
        read.request(large)
    on_small, on_large = Timing(), Timing()
    for _ in range(ROUNDS):
        on_small.add_round(read, small)
        on_large.add_round(read, large)
    return on_small, on_large


def track_size(text: str) -> int:
    if (queries := int(text)) <= 0 or queries % REAL_QUERIES:
        raise argparse.ArgumentTypeError(f"must be a positive multiple of {REAL_QUERIES}")
    return queries


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reads", description=__doc__)
    parser.add_argument("--small", type=track_size, default=10_000, help="queries in one track (default %(default)s)")
    parser.add_argument("--large", type=track_size, default=1_000_000, help="in the other (default %(default)s)")
    options = parser.parse_args()

    print_machine()
    with (
        stand_in_judge() as judge,
        filled_track(options.small, judge) as small,
        filled_track(options.large, judge) as large,
    ):
        progress("Reading")
        timings = {read: time_both(read, small, large) for read in READS}

    rows, targets = [], []
    sizes = f"{options.large:,} to {options.small:,}"
    for read, (on_small, on_large) in timings.items():
        name, bound = read.name, read.highest_ratio
        for queries, timing in ((options.small, on_small), (options.large, on_large)):
            rows.append([name, f"{queries:,}", f"{timing.median_ms:.1f}", f"{timing.cpu_ms:.1f}"])
        targets.append(Target(f"{name} time, {sizes}", on_large.median_ms / on_small.median_ms, "at most", bound))
        targets.append(Target(f"{name} CPU, {sizes}", on_large.cpu_ms / on_small.cpu_ms, "at most", bound))
    print_table(["Read", "Queries", "Median ms", "Server CPU ms"], rows)
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
