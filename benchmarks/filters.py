"""What a filtered track's page costs, for its rows and for its charts, in a small track and one ten times as large."""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.harness.large_tracks import filled
from benchmarks.harness.meter import metered
from benchmarks.harness.processes import BenchmarkError, output_of, scratch_folder
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import EVALSVC, USER, Judge, serving, sign_in, stand_in_judge
from benchmarks.harness.traces import only_track

SIZES = (30_000, 300_000)
ROUNDS = 2
REQUESTS_A_ROUND = 3
HIGHEST_RATIO = 3

# Each with whether anything matches. Around 1% is the worst case: only the larger track reaches the page's limits.
FILTERS = {
    "Metadata that all have": ("meta.service.name=bot", True),
    "Metadata of the older half": ("meta.service.version=1.3", True),
    "Metadata of 1%": ("meta.tenant=7", True),
    "Metadata of 3 queries": ("meta.session.id=100", True),
    "Metadata that none has": ("meta.user.id=nobody", False),
    "A score of half": ("metric=faithfulness&below=0.5", True),
    "A score of 1%": ("metric=faithfulness&below=0.01", True),
    "A score of 1 in 10,000": ("metric=faithfulness&below=0.0001", True),
    "A score that none has": ("metric=faithfulness&above=1", False),
    "Metadata and a score": ("meta.service.version=1.3&metric=faithfulness&below=0.5", True),
}
PARTS = {"rows": ("", {}), "charts": ("/charts", {"HX-Request": "true"})}


@dataclass(frozen=True)
class Visit:
    browser: httpx.Client
    pid: int
    path: str

    def fetch(self, part: str, query: str, matches: bool) -> None:
        suffix, headers = PARTS[part]
        text = self.browser.get(f"{self.path}{suffix}?{query}", headers=headers).raise_for_status().text
        if bool(re.search("/queries/" if part == "rows" else "<figure", text)) != matches:
            raise BenchmarkError(f"The {part} for {query} are wrong.")


@contextmanager
def visiting(data_dir: Path, judge: Judge) -> Iterator[Visit]:
    with (
        serving(data_dir, judge) as service,
        httpx.Client(base_url=service.url, timeout=120, trust_env=False) as browser,
    ):
        sign_in(browser, USER, output_of([EVALSVC, "user", "create", USER], service.env))
        yield Visit(browser, service.pid, only_track(service).path)


def cpu_ms(visits: list[Visit], part: str, query: str, matches: bool) -> list[float]:
    """The servers take turns, so that a busy spell on the machine falls on both."""
    seconds = [0.0 for _ in visits]
    for visit in visits:
        visit.fetch(part, query, matches)
    for index, visit in list(enumerate(visits)) * ROUNDS:
        with metered(visit.pid) as cost:
            for _ in range(REQUESTS_A_ROUND):
                visit.fetch(part, query, matches)
        seconds[index] += cost.cpu_seconds
    return [1000 * total / (ROUNDS * REQUESTS_A_ROUND) for total in seconds]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.filters", description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which the tracks stay for the next run")
    kept = parser.parse_args().keep

    print_machine()
    rows, targets = [], []
    with ExitStack() as stack:
        judge = stack.enter_context(stand_in_judge())
        folders = filled(kept or stack.enter_context(scratch_folder()), SIZES, judge)
        visits = [stack.enter_context(visiting(folder, judge)) for folder in folders]
        for name, (query, matches) in FILTERS.items():
            row = [name]
            for part in PARTS:
                small, large = cpu_ms(visits, part, query, matches)
                row += [f"{small:.0f} and {large:.0f}", f"{large / small:.1f}"]
                targets.append(Target(f"{name}: {part}", large / small, "at most", HIGHEST_RATIO))
            progress(" | ".join(row))
            rows.append(row)
    print_table(["Filter", "Rows, CPU ms", "Ratio", "Charts, CPU ms", "Ratio"], rows)
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
