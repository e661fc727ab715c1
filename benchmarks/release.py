"""Jobs, ingest and reads on this checkout's server and on the first release's, in turn."""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness.database import scored_trace_ids, stored_spans
from benchmarks.harness.datasets import Row, distinct_rows, read_rows
from benchmarks.harness.jobs import IN_FLIGHT, Ours
from benchmarks.harness.large_tracks import REAL_QUERIES, score_real_queries
from benchmarks.harness.meter import Cost, metered
from benchmarks.harness.processes import ROOT, BenchmarkError, output_of, scratch_folder
from benchmarks.harness.release import RELEASE, source_tree
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import Judge, Service, serving, stand_in_judge
from benchmarks.harness.traces import create_track, only_track
from benchmarks.ingest import GRACE_SECONDS, Contender
from benchmarks.reads import READS, FilledTrack, Read

JOB_ROWS, BURST_TRACES, QUERIES = 100, 1_000, 100_000
# The release's own harness runs this, since it knows the release's tables.
MULTIPLY = """
import pathlib, sys
from benchmarks.harness.database import multiply_queries
multiply_queries(pathlib.Path(sys.argv[1]), int(sys.argv[2]))
"""

# Does one round, given its number.
Work = Callable[[int], Cost]
# The costs of each round: this checkout's, then the release's.
Rounds = list[tuple[Cost, Cost]]


def in_turn(works: Sequence[Work], rounds: int) -> Rounds:
    """The first round only warms them up."""
    now, then = works
    return [(now(number), then(number)) for number in range(rounds + 1)][1:]


@contextmanager
def servers(folders: dict[Path, Path], judge: Judge, **settings: float) -> Iterator[list[Service]]:
    """One for each source tree, on its data folder."""
    with ExitStack() as stack:
        yield [stack.enter_context(serving(data, judge, tree, **settings)) for tree, data in folders.items()]


def score_job(ours: Ours, rows: list[Row], number: int) -> Cost:
    run = ours.score(distinct_rows(rows, JOB_ROWS, f"Round {number}, case"))
    if None in run.cells.values():
        raise BenchmarkError("A job left cells without a score.")
    return run.cost


def take_burst(contender: Contender, number: int) -> Cost:
    contender.take_burst(BURST_TRACES, seed=number)
    sent, cost = contender.bursts[-1]
    return Cost(sent.seconds, cost.cpu_seconds)


def repeat_read(read: Read, filled: FilledTrack, _number: int) -> Cost:
    with metered(filled.track.service.pid) as cost:
        for _ in range(read.requests_a_round // 2):
            read.request(filled)
    return cost


def time_jobs(folders: dict[Path, Path], judge: Judge, rows: list[Row], rounds: int) -> Rounds:
    with servers(folders, judge, judge_concurrency=IN_FLIGHT) as both:
        return in_turn([partial(score_job, Ours(service, judge), rows) for service in both], rounds)


def time_ingest(folders: dict[Path, Path], judge: Judge, rounds: int) -> Rounds:
    progress("Sending traces")
    with servers(folders, judge, trace_grace_seconds=GRACE_SECONDS) as both:
        contenders = [
            Contender("A server", service.pid, create_track(service).receiver, partial(stored_spans, data))
            for service, data in zip(both, folders.values(), strict=True)
        ]
        return in_turn([partial(take_burst, contender) for contender in contenders], rounds)


def time_reads(folders: dict[Path, Path], judge: Judge, rounds: int) -> dict[str, Rounds]:
    """The release fills the track, and this checkout upgrades a copy of it."""
    progress(f"Filling a track with {QUERIES:,} queries")
    (_, ours), (tree, theirs) = folders.items()
    score_real_queries(theirs, judge, tree)
    output_of([sys.executable, "-P", "-c", MULTIPLY, theirs, str(QUERIES // REAL_QUERIES)], {"PYTHONPATH": str(tree)})
    shutil.copytree(theirs, ours)
    trace_ids = scored_trace_ids(theirs)
    with servers(folders, judge) as both:
        tracks = [FilledTrack(only_track(service), trace_ids) for service in both]
        return {read.name: in_turn([partial(repeat_read, read, each) for each in tracks], rounds) for read in READS}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.release", description=__doc__)
    parser.add_argument("dataset", type=Path, help="a JSONL file with all four columns")
    parser.add_argument("--rounds", type=int, default=7, help="for each server (default %(default)s)")
    parser.add_argument("--only", choices=["jobs", "ingest", "reads"], help="measure just this")
    options = parser.parse_args()
    print_machine()
    timings = {}
    with scratch_folder() as scratch, stand_in_judge() as judge:
        trees = {"now": ROOT, "then": source_tree(scratch)}

        def folders(name: str) -> dict[Path, Path]:
            return {tree: scratch / f"{name}-{when}" for when, tree in trees.items()}

        if options.only in (None, "jobs"):
            timings["A job"] = time_jobs(folders("jobs"), judge, read_rows(options.dataset), options.rounds)
        if options.only in (None, "ingest"):
            timings["Ingest"] = time_ingest(folders("ingest"), judge, options.rounds)
        if options.only in (None, "reads"):
            timings |= time_reads(folders("reads"), judge, options.rounds)

    table, targets = [], []
    for name, rounds in timings.items():
        table.append([name, *(f"{median(cost.seconds for cost in side):.2f}" for side in zip(*rounds, strict=True))])
        time_ratio = median(now.seconds / then.seconds for now, then in rounds)
        cpu_ratio = median(now.cpu_seconds / then.cpu_seconds for now, then in rounds)
        targets += [
            Target(f"{name}: time", time_ratio, "at most", 1.1),
            Target(f"{name}: CPU", cpu_ratio, "at most", 1.1),
        ]
    print_table(["Seconds a round", "Now", RELEASE], table)
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
