"""The service beside stock Ragas, with the stand-in judge: scores, judge calls, time, CPU, faults, reuse and scale."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.harness.datasets import Row, distinct_rows, one_row_a_question, read_rows, with_a_tenth_changed
from benchmarks.harness.jobs import IN_FLIGHT, STOCK_MODES, Run, run_both_modes, run_ours, run_stock, warm_service
from benchmarks.harness.processes import ROOT, scratch_folder
from benchmarks.harness.release import source_tree
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress

LATENCY_MS = 200
# Beside a quicker judge, the service's own work weighs as it would on a slower processor: here 70% and 55% as fast.
SHORT_LATENCIES_MS = (140, 110)
ROUNDS = 3
FAULTS = {"fail_rate": 0.1, "garbage_rate": 0.05, "rate_limit_rps": 150}
TOLERANCE = 1e-6

Measure = Callable[[Run], float]


@dataclass(frozen=True)
class Figure:
    """Lower is better for every figure."""

    name: str
    ours: float
    stock: Sequence[float]
    form: str = ",.0f"

    @property
    def share_of_stock(self) -> float:
        return self.ours / min(self.stock)

    def row(self) -> list[str]:
        stock = [format(value, self.form) for value in self.stock] or ["not run"] * len(STOCK_MODES)
        return [self.name, format(self.ours, self.form), *stock]


Findings = Iterator[Figure | Target]


@dataclass
class Bench:
    """The options, and the runs with an instant, faultless judge that several sections start from."""

    rows: list[Row]
    small: int
    large: int
    stock_at_scale: bool

    @cached_property
    def reruns(self) -> list[Run]:
        """On one service: the rows, the same again, and with a tenth of the answers changed."""
        with warm_service(self.rows) as ours:
            return [ours.score(rows) for rows in (self.rows, self.rows, with_a_tenth_changed(self.rows))]

    @property
    def ours(self) -> Run:
        return self.reruns[0]

    @cached_property
    def stock(self) -> list[Run]:
        # One after the other, since their CPU time is compared with ours.
        return [run_stock(mode, self.rows) for mode in STOCK_MODES]


def figure(name: str, measure: Measure, ours: Run, stock: Sequence[Run], form: str = ",.0f") -> Figure:
    return Figure(name, measure(ours), [measure(run) for run in stock], form)


def calls(run: Run) -> int:
    return run.counts["chat_calls"]


def nulls(run: Run) -> int:
    return sum(value is None for value in run.cells.values())


def lost(run: Run, reference: Run) -> int:
    return sum(value is not None and run.cells.get(key) is None for key, value in reference.cells.items())


def differing(run: Run, reference: Run) -> int:
    """Among the cells that both scored. Stock lets a cosine leave [0, 1], where the service clamps it."""
    pairs = ((run.cells.get(key), value) for key, value in reference.cells.items())
    return sum(abs(_clamp(a) - _clamp(b)) > TOLERANCE for a, b in pairs if a is not None and b is not None)


def _clamp(value: float) -> float:
    return min(1, max(0, value))


def scores(bench: Bench) -> Findings:
    ours, collections = bench.ours, bench.stock[0]
    yield figure(f"Null cells of {len(ours.cells):,}", nulls, ours, bench.stock)
    unequal = differing(ours, collections) + lost(ours, collections)
    yield Target("Scores of the collections mode that ours lack or differ from", unequal, "at most", 0)


def cost(bench: Bench) -> Findings:
    yield from _bill("", bench.ours, bench.stock, most_calls=0.70, most_tokens=0.71)
    cpu = figure("CPU ms a row", lambda run: 1000 * run.cost.cpu_seconds / run.rows, bench.ours, bench.stock, ".1f")
    yield cpu
    yield Target("CPU a row, to stock", cpu.share_of_stock, "at most", 0.333)


def unshared(bench: Bench) -> Findings:
    rows = one_row_a_question(bench.rows)
    yield from _bill(", one row a question", run_ours(rows), run_both_modes(rows), most_calls=0.78, most_tokens=0.80)


def _bill(case: str, ours: Run, stock: list[Run], most_calls: float, most_tokens: float) -> Findings:
    made = figure(f"Judge calls a row{case}", lambda run: calls(run) / run.rows, ours, stock, ".1f")
    sent = figure(f"Prompt tokens a row{case}", lambda run: run.counts["prompt_tokens"] / run.rows, ours, stock)
    yield from (made, sent)
    yield Target(f"Judge calls{case}, to stock", made.share_of_stock, "at most", most_calls)
    yield Target(f"Prompt tokens{case}, to stock", sent.share_of_stock, "at most", most_tokens)


def wall(bench: Bench) -> Findings:
    ours, stock = run_ours(bench.rows, latency_ms=LATENCY_MS), run_both_modes(bench.rows, latency_ms=LATENCY_MS)
    seconds = figure(f"Seconds at {LATENCY_MS} ms a call", lambda run: run.cost.seconds, ours, stock, ".1f")
    yield seconds
    yield Target("Speed, to stock", 1 / seconds.share_of_stock, "at least", 6)


def floor(bench: Bench) -> Findings:
    """The time, to calls * latency / calls in flight. The first release takes turns with this checkout."""
    with scratch_folder() as folder:
        trees = (ROOT, source_tree(folder))
        for latency in (LATENCY_MS, *SHORT_LATENCIES_MS):
            rounds = [[run_ours(bench.rows, tree, latency_ms=latency) for tree in trees] for _ in range(ROUNDS)]
            now, then = (_time_to_floor(runs, latency) for runs in zip(*rounds, strict=True))
            yield Target(f"Time at {latency} ms, to the least possible (0.1.0: {then:.2f})", now, "at most", 1.25)
    ours, released = rounds[0]
    for count in ("chat_calls", "prompt_tokens", "completion_tokens", "embedding_tokens"):
        yield Target(f"{count}, to 0.1.0", ours.counts[count] / released.counts[count], "at most", 1)


def _time_to_floor(runs: Sequence[Run], latency_ms: int) -> float:
    return statistics.median(run.cost.seconds / (calls(run) * latency_ms / 1000 / IN_FLIGHT) for run in runs)


def faults(bench: Bench) -> Findings:
    ours, stock = run_ours(bench.rows, **FAULTS), run_both_modes(bench.rows, **FAULTS)
    refused = figure(
        "Faults: share of 429s", lambda run: run.counts["responses_429"] / run.requests, ours, stock, ".1%"
    )
    yield figure("Faults: null cells", nulls, ours, stock)
    yield refused
    yield figure("Faults: seconds", lambda run: run.cost.seconds, ours, stock, ".1f")
    yield Target("Faults: cells lost", lost(ours, bench.ours), "at most", 0)
    yield Target("Faults: scores changed", differing(ours, bench.ours), "at most", 0)
    yield Target("Faults: share of 429s", refused.ours, "at most", 0.1)


def reuse(bench: Bench) -> Findings:
    first, again, changed = bench.reruns
    stock_changed = run_both_modes(with_a_tenth_changed(bench.rows))
    # Stock keeps nothing between runs, so its first run stands for its second.
    yield figure("Judge calls, the same file again", calls, again, bench.stock)
    yield figure("Judge calls, a tenth of the answers changed", calls, changed, stock_changed)
    yield Target("Requests for the same file again", again.requests, "at most", 0)
    yield Target("Judge calls with a tenth changed, to the first run", calls(changed) / calls(first), "at most", 0.1)


def scale(bench: Bench) -> Findings:
    ms_a_row, megabytes = [], []
    for count, with_stock in ((bench.small, True), (bench.large, bench.stock_at_scale)):
        rows = distinct_rows(bench.rows, count)
        ours, stock = run_ours(rows), run_both_modes(rows) if with_stock else []
        size = f"{count:,} distinct rows"
        yield figure(f"{size}: null cells", nulls, ours, stock)
        ms_a_row.append(figure(f"{size}: ms a row", lambda run: 1000 * run.cost.seconds / run.rows, ours, stock, ".1f"))
        megabytes.append(figure(f"{size}: peak MB", lambda run: run.cost.peak_bytes / 1e6, ours, stock))
    yield from ms_a_row + megabytes
    growth = ms_a_row[1].ours / ms_a_row[0].ours
    yield Target(f"Time a row, {bench.large:,} rows to {bench.small:,}", growth, "at most", 1.2)
    yield Target(f"Peak MB at {bench.large:,} rows", megabytes[1].ours, "at most", 500)


SECTIONS = {section.__name__: section for section in (scores, cost, unshared, wall, floor, faults, reuse, scale)}


def run_section(name: str, bench: Bench) -> list[Figure | Target]:
    """Reports as it ends, so that a run which is cut short still shows what it found."""
    started, findings = time.monotonic(), list(SECTIONS[name](bench))
    progress(f"Section {name} took {time.monotonic() - started:.0f} s")
    for finding in findings:
        progress("  " + (" | ".join(finding.row()) if isinstance(finding, Figure) else str(finding)))
    return findings


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.engine", description=__doc__)
    add = parser.add_argument
    add("dataset", type=Path, help="a JSONL file with all four columns")
    add("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="the sections to run (default all)")
    add("--small", type=int, default=400, help="rows in the small run of `scale` (default %(default)s)")
    add("--large", type=int, default=4_000, help="rows in its large run (default %(default)s)")
    add("--stock-at-scale", action="store_true", help="give stock the large run too, which is slow")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    bench = Bench(read_rows(options.dataset), options.small, options.large, options.stock_at_scale)
    print_machine()
    findings = [finding for name in options.only for finding in run_section(name, bench)]
    print_table(
        [f"{len(bench.rows):,} rows", "evalsvc", *(f"Stock, {mode}" for mode in STOCK_MODES)],
        [finding.row() for finding in findings if isinstance(finding, Figure)],
    )
    return conclude([finding for finding in findings if isinstance(finding, Target)])


if __name__ == "__main__":
    sys.exit(main())
