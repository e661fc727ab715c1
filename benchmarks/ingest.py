"""Spans stored a second and the CPU that they cost, beside MLflow's in the same run."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from benchmarks.harness.database import stored_spans
from benchmarks.harness.meter import Cost, metered
from benchmarks.harness.mlflow import serving_mlflow
from benchmarks.harness.processes import BenchmarkError, scratch_folder
from benchmarks.harness.report import MIB, Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import serving, stand_in_judge
from benchmarks.harness.traces import Receiver, Sent, create_track

WARM_UP_TRACES = 200
# MLflow scores nothing, so our scoring is put off until long after the run.
GRACE_SECONDS = 3600
COLUMNS = ["Server", "Spans stored a second", "Slowest to fastest", "CPU ms per 1,000 spans", "Peak MiB"]


@dataclass
class Contender:
    name: str
    pid: int
    receiver: Receiver
    count_spans: Callable[[], int]
    bursts: list[tuple[Sent, Cost]] = field(default_factory=list)

    def take_burst(self, traces: int, seed: int) -> None:
        before = self.count_spans()
        with metered(self.pid) as cost:
            sent = self.receiver.send(traces, seed)
        # With no pause, because a server that answers first and stores later would seem faster than it is.
        if (stored := self.count_spans() - before) != sent.spans:
            raise BenchmarkError(f"{self.name} acknowledged {sent.spans:,} spans but stored {stored:,}.")
        self.bursts.append((sent, cost))

    @property
    def rates(self) -> list[float]:
        return [sent.spans / sent.seconds for sent, _ in self.bursts]

    @property
    def cpu_ms_per_thousand(self) -> float:
        return median(1e6 * cost.cpu_seconds / sent.spans for sent, cost in self.bursts)

    def row(self) -> list[str]:
        return [
            self.name,
            f"{median(self.rates):,.0f}",
            f"{min(self.rates):,.0f} to {max(self.rates):,.0f}",
            f"{self.cpu_ms_per_thousand:,.0f}",
            f"{max(cost.peak_bytes for _, cost in self.bursts) / MIB:.0f}",
        ]


def race(contenders: list[Contender], traces: int, rounds: int) -> None:
    """They take turns, so that a busy spell on the machine falls on both."""
    for contender in contenders:
        contender.receiver.send(WARM_UP_TRACES, seed=0)
    for number in range(1, rounds + 1):
        progress(f"Round {number} of {rounds}")
        for contender in contenders:
            contender.take_burst(traces, seed=number)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ingest", description=__doc__)
    parser.add_argument("mlflow_env", type=Path, help="a virtual environment that has mlflow installed")
    parser.add_argument("--traces", type=int, default=1_000, help="traces in a burst (default %(default)s)")
    parser.add_argument("--rounds", type=int, default=7, help="bursts for each server (default %(default)s)")
    options = parser.parse_args()

    print_machine()
    with (
        scratch_folder() as data_dir,
        scratch_folder() as mlflow_dir,
        serving_mlflow(options.mlflow_env, mlflow_dir) as mlflow,
        stand_in_judge() as judge,
        serving(data_dir, judge, trace_grace_seconds=GRACE_SECONDS) as service,
    ):
        ours = Contender("evalsvc", service.pid, create_track(service).receiver, lambda: stored_spans(data_dir))
        theirs = Contender(f"MLflow {mlflow.version}", mlflow.pid, mlflow.receiver, mlflow.stored_spans)
        race([ours, theirs], options.traces, options.rounds)

    print_table(COLUMNS, [ours.row(), theirs.row()])
    return conclude(
        [
            Target("Rate, evalsvc to MLflow", median(ours.rates) / median(theirs.rates), "at least", 15),
            Target("CPU, evalsvc to MLflow", ours.cpu_ms_per_thousand / theirs.cpu_ms_per_thousand, "at most", 0.1),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
