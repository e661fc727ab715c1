"""What the corrected rate costs on a small track, and on one a hundred times as large."""

import argparse
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.harness.large_tracks import filled
from benchmarks.harness.meter import metered
from benchmarks.harness.processes import BenchmarkError, scratch_folder
from benchmarks.harness.report import Target, conclude, print_machine, print_table
from benchmarks.harness.service import Service, serving, stand_in_judge
from benchmarks.harness.traces import only_track

SIZES = (10_000, 1_000_000)
REVIEWS = 60
ROUNDS = 3
REQUESTS_A_ROUND = 10
HIGHEST_RATIO = 3
METRIC = "faithfulness"


def time_ranges() -> dict[str, dict[str, str]]:
    """They begin and end in mid-hour, where single queries have to be read."""
    end = datetime.now(UTC).replace(minute=30) - timedelta(days=1)

    def last(days: int) -> dict[str, str]:
        return {"since": (end - timedelta(days=days)).isoformat(), "until": end.isoformat()}

    return {"The whole track": {}, "A week": last(7), "A day": last(1)}


def review(service: Service, path: str, query: dict[str, str]) -> None:
    queue = service.api.get(f"{path}/review-queue", params=query | {"limit": str(REVIEWS)}).raise_for_status().json()
    reviews = [
        {"trace_id": item["trace_id"], "metric": METRIC, "good": number % 4 > 0}
        for number, item in enumerate(queue["items"])
    ]
    service.api.post(f"{path}/reviews", json={"reviews": reviews}).raise_for_status()


def cpu_seconds(service: Service, path: str, query: dict[str, str]) -> float:
    with metered(service.pid) as cost:
        for _ in range(REQUESTS_A_ROUND):
            if not service.api.get(f"{path}/agreement", params=query).raise_for_status().json()["good_rate"]:
                raise BenchmarkError("There is no estimate.")
    return cost.cpu_seconds


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.review_cost", description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which the tracks stay for the next run")
    kept = parser.parse_args().keep

    print_machine()
    rows, targets = [], []
    with ExitStack() as stack:
        judge = stack.enter_context(stand_in_judge())
        folders = filled(kept or stack.enter_context(scratch_folder()), SIZES, judge)
        services = [stack.enter_context(serving(folder, judge)) for folder in folders]
        tracks = [(each, only_track(each).path) for each in services]
        for name, within in time_ranges().items():
            query = within | {"metric": METRIC}
            for service, path in tracks:
                review(service, path, query)
            # The servers take turns, so that a busy spell on the machine falls on both.
            rounds = [[cpu_seconds(service, path, query) for service, path in tracks] for _ in range(ROUNDS)]
            small, large = (1000 * sum(each) / ROUNDS / REQUESTS_A_ROUND for each in zip(*rounds, strict=True))
            rows.append([name, f"{small:.0f}", f"{large:.0f}"])
            targets.append(Target(name, large / small, "at most", HIGHEST_RATIO))
    print_table(["CPU ms", *(f"{size:,} queries" for size in SIZES)], rows)
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
