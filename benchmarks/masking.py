"""What masking costs: ingest with it and without it, and texts that are made to slow it down."""

import argparse
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.harness.database import stored_spans
from benchmarks.harness.processes import ROOT, scratch_folder
from benchmarks.harness.release import RELEASE, source_tree
from benchmarks.harness.report import Target, conclude, print_machine, print_table
from benchmarks.harness.service import Judge, serving, stand_in_judge
from benchmarks.harness.traces import create_track
from benchmarks.ingest import COLUMNS, GRACE_SECONDS, Contender, race
from evalsvc.scoring.masking import KINDS
from evalsvc.scoring.masking.masker import Masker

SHORT, LONG = 10_000, 160_000
# Each is repeated to fill a text.
HOSTILE = [
    *("1", "1 ", "1.", "01 ", "+1 ", "(0", "4111 ", "de89 ", "2001:", "a.", "a@", "a.a@", "a@b.cd "),
    *("\\", '\\"', "\\u0031", "%40", "[", '["4111111111111111",4111111111111111,'),
]


def contender(stack: ExitStack, judge: Judge, name: str, source: Path, **track: object) -> Contender:
    data_dir = stack.enter_context(scratch_folder())
    service = stack.enter_context(serving(data_dir, judge, source, trace_grace_seconds=GRACE_SECONDS))
    receiver = replace(create_track(service, **track).receiver, flags=("--personal",))
    return Contender(name, service.pid, receiver, partial(stored_spans, data_dir))


def ingest_targets(traces: int, rounds: int) -> list[Target]:
    with ExitStack() as stack:
        judge = stack.enter_context(stand_in_judge())
        earlier = source_tree(stack.enter_context(scratch_folder()))
        before = contender(stack, judge, f"Release {RELEASE}, which has no masking", earlier)
        off = contender(stack, judge, "No mask", ROOT)
        on = contender(stack, judge, "All five kinds", ROOT, mask=KINDS)
        race([before, off, on], traces, rounds)
    print_table(COLUMNS, [before.row(), off.row(), on.row()])
    return [
        Target("Rate, all five kinds to no mask", median(on.rates) / median(off.rates), "at least", 1 / 3),
        Target("CPU, all five kinds to no mask", on.cpu_ms_per_thousand / off.cpu_ms_per_thousand, "at most", 3),
        Target(f"CPU, no mask to {RELEASE}", off.cpu_ms_per_thousand / before.cpu_ms_per_thousand, "at most", 1.1),
    ]


def microseconds_a_character(unit: str, length: int) -> float:
    text, costs = unit * (length // len(unit)), []
    for _ in range(3):
        started = time.process_time()
        Masker(b"key", KINDS).text(text)
        costs.append(1e6 * (time.process_time() - started) / len(text))
    return min(costs)


def growth_target() -> Target:
    costs = {unit: [microseconds_a_character(unit, length) for length in (SHORT, LONG)] for unit in HOSTILE}
    print_table(
        ["Repeated", f"CPU µs a character, of {SHORT:,}", f"Of {LONG:,}"],
        [[f"`{unit}`", f"{short:.2f}", f"{long:.2f}"] for unit, (short, long) in costs.items()],
    )
    worst = max(long / short for short, long in costs.values())
    return Target(f"CPU a character, in a text {LONG // SHORT} times as long, at worst", worst, "at most", 2)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.masking", description=__doc__)
    parser.add_argument("--traces", type=int, default=1_000, help="traces in a burst (default %(default)s)")
    parser.add_argument("--rounds", type=int, default=7, help="bursts for each server (default %(default)s)")
    options = parser.parse_args()

    print_machine()
    return conclude([*ingest_targets(options.traces, options.rounds), growth_target()])


if __name__ == "__main__":
    sys.exit(main())
