"""How long a file of questions and ids takes to score, beside the time that its upload takes."""

import argparse
import json
import statistics
import sys
import time
from dataclasses import dataclass
from random import Random

from benchmarks.harness.meter import Cost, await_idle, metered
from benchmarks.harness.processes import BenchmarkError, scratch_folder
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import Service, serving, stand_in_judge

METRICS = "retrieval_recall,retrieval_precision,retrieval_mrr,retrieval_ndcg"
RETRIEVED, WANTED, CANDIDATES = 10, 3, 20
# Each poll costs the server some CPU, which counts as scoring.
POLL_SECONDS = 0.1
PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class Round:
    upload: Cost
    scoring: Cost


def searches(count: int, seed: int) -> list[dict[str, object]]:
    """No two rounds share a row, so nothing can be reused."""
    chance = Random(seed)
    rows: list[dict[str, object]] = []
    for number in range(count):
        candidates = [f"doc-{each}" for each in chance.sample(range(100_000), CANDIDATES)]
        rows.append(
            {
                "user_input": f"Which documents answer question {number} of round {seed}?",
                "retrieved_context_ids": chance.sample(candidates, RETRIEVED),
                "reference_context_ids": chance.sample(candidates, WANTED),
            }
        )
    return rows


def run_round(service: Service, count: int, seed: int) -> Round:
    file = "\n".join(map(json.dumps, searches(count, seed))).encode()
    await_idle(service.pid)
    with metered(service.pid) as upload:
        reply = service.api.post("/oneshot/jobs", files={"file": ("searches.jsonl", file)}, data={"metrics": METRICS})
    path = f"/oneshot/jobs/{reply.raise_for_status().json()['eval_uid']}"
    deadline = time.monotonic() + PATIENCE_SECONDS
    with metered(service.pid) as scoring:
        while (job := service.get(path))["status"] in ("pending", "processing") and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
    if job["status"] != "completed" or any(metric["count"] != count for metric in job["summary"].values()):
        raise BenchmarkError(f"The job is {job['status']}, and did not score every row.")
    return Round(upload, scoring)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.retrieval", description=__doc__)
    parser.add_argument("--rows", type=int, default=4000, help="in the file (default %(default)s)")
    parser.add_argument("--rounds", type=int, default=5, help="uploads to time (default %(default)s)")
    options = parser.parse_args()

    print_machine()
    with scratch_folder() as folder, stand_in_judge() as judge, serving(folder / "data", judge) as service:
        rounds = []
        for seed in range(options.rounds):
            progress(f"Round {seed + 1} of {options.rounds}")
            rounds.append(run_round(service, options.rows, seed))
        if any(judge.counts().values()):
            raise BenchmarkError("The judge was called.")
    steps = {"Upload": [each.upload for each in rounds], "Reply to completed": [each.scoring for each in rounds]}
    print_table(
        ["Median", "Seconds", "Server CPU seconds"], [[name, *_medians(costs)] for name, costs in steps.items()]
    )
    time_ratio = statistics.median(each.scoring.seconds / each.upload.seconds for each in rounds)
    cpu_ratio = statistics.median(each.scoring.cpu_seconds / each.upload.cpu_seconds for each in rounds)
    return conclude(
        [
            Target("Time, scoring to upload", time_ratio, "at most", 3),
            Target("CPU, scoring to upload", cpu_ratio, "at most", 3),
        ]
    )


def _medians(costs: list[Cost]) -> list[str]:
    seconds, cpu_seconds = [cost.seconds for cost in costs], [cost.cpu_seconds for cost in costs]
    return [f"{statistics.median(values):.2f}" for values in (seconds, cpu_seconds)]


if __name__ == "__main__":
    sys.exit(main())
