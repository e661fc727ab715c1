"""The embedded judge's CPU a row and memory beside the first release's, and what it gains from a second core."""

import argparse
import random
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.harness.embedded_process import CORES, started
from benchmarks.harness.processes import ROOT
from benchmarks.harness.release import RELEASE, source_tree
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.samples import Sample
from tools.labelled import read_labelled


def measure_cost(samples: Sequence[Sample], cache: Path) -> list[Target]:
    """On one core, so that no CPU goes on sharing out work. They take turns, so that other load slows them alike."""
    progress(f"Timing {len(samples)} rows on all nine metrics")
    with started(ROOT, CORES[:1]) as now, started(source_tree(cache), CORES[:1]) as before:
        runs = [[contender.score([sample], *STANDARD) for contender in (now, before)] for sample in samples]
    cpu = np.array([[run["cpu_seconds"] for run in pair] for pair in runs])
    memory = [run["peak_memory"] / 1024 for run in runs[-1]]
    print_table(
        [f"All nine metrics, {len(samples)} rows", "CPU s a row", "Peak memory, MiB"],
        [[name, f"{cpu[:, at].mean():.2f}", f"{memory[at]:.0f}"] for at, name in enumerate(("Now", RELEASE))],
    )
    draws = cpu[np.random.default_rng(0).integers(len(cpu), size=(1000, len(cpu)))].sum(axis=1)
    low, high = np.percentile(draws[:, 0] / draws[:, 1], [2.5, 97.5])
    print(f"\nThe 95% interval of the CPU's ratio is {low:.2f} to {high:.2f}.")
    return [
        Target(f"CPU a row, to {RELEASE}'s", cpu[:, 0].sum() / cpu[:, 1].sum(), "at most", 0.5),
        Target(f"Peak memory, to {RELEASE}'s", memory[0] / memory[1], "at most", 1),
    ]


def measure_cores(samples: Sequence[Sample]) -> list[Target]:
    """This is by the clock, so it needs a machine that does nothing else.

    Two processes that share nothing show what the machine allows: its two cores may be two threads of one.
    """
    one, two = _seconds_a_row(samples, CORES[:1]), _seconds_a_row(samples, CORES[:2])
    apart = _seconds_a_row(samples, CORES[:1], CORES[1:2])
    ways = {"One core": one, "Two cores": two, "Two processes, on a core each": apart}
    print_table(
        ["Scored on", "Seconds a row", "Speed"],
        [[name, f"{seconds:.2f}", f"{one / seconds:.2f}"] for name, seconds in ways.items()],
    )
    return [Target("Speed on two cores, to that on one", one / two, "at least", 1.7)]


def _seconds_a_row(samples: Sequence[Sample], *cores_of_each: Sequence[int]) -> float:
    """Each process scores all the rows, at the same time as the others."""
    progress(f"Timing {len(samples)} rows on the cores {cores_of_each}")
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        contenders = [stack.enter_context(started(ROOT, cores)) for cores in cores_of_each]
        runs = pool.map(lambda contender: contender.score(samples, *STANDARD), contenders)
        return 1 / sum(len(samples) / float(run["seconds"]) for run in runs)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.embedded_speed", description=__doc__)
    parser.add_argument("folder", type=Path, help="has rag_full.jsonl")
    parser.add_argument("--rows", type=int, default=20, help="rows to time (default %(default)s)")
    parser.add_argument("--only", choices=["cost", "cores"], help="measure just this")
    parser.add_argument("--cache", type=Path, default=Path(".venv/judge-cache"), help="keeps the release's source")
    options = parser.parse_args()
    print_machine()
    rows = random.Random(0).sample(read_labelled(options.folder / "rag_full.jsonl"), options.rows)
    samples = [row.sample for row in rows]
    cost = [] if options.only == "cores" else measure_cost(samples, options.cache)
    return conclude(cost + ([] if options.only == "cost" else measure_cores(samples)))


if __name__ == "__main__":
    sys.exit(main())
