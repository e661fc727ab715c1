"""Whether a second worker doubles the speed, and whether one tenant's backlog holds up another."""

import argparse
import itertools
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.harness.datasets import Row, as_jsonl, distinct_rows, read_rows
from benchmarks.harness.meter import await_idle
from benchmarks.harness.processes import BenchmarkError, Env, output_of, running, scratch_folder
from benchmarks.harness.report import Target, conclude, print_machine, print_table, progress
from benchmarks.harness.servers import Postgres, Redis
from benchmarks.harness.service import EVALSVC, Service, serving, stand_in_judge
from benchmarks.harness.traces import create_track

LATENCY_MS = 200
JOB_ROWS = 400
BACKLOG_ROWS = 4000
SMALL_ROWS = 10
REPEATS = 5
POLL_SECONDS = 0.05

_seeds = itertools.count(1)


@contextmanager
def worker(env: Env) -> Iterator[None]:
    with running([EVALSVC, "worker"], env) as process:
        if not (process.stdout and process.stdout.readline()):
            raise BenchmarkError("A worker did not start.")
        await_idle(process.pid)
        yield


def upload(service: Service, rows: list[Row], key: str | None = None) -> str:
    files, headers = {"file": ("rows.jsonl", as_jsonl(rows))}, {"Authorization": f"Bearer {key or service.key}"}
    reply = service.api.post("/oneshot/jobs", files=files, data={"reuse": "false"}, headers=headers)
    return f"/oneshot/jobs/{reply.raise_for_status().json()['eval_uid']}"


def seconds_until(done: Callable[[], object], started: float) -> float:
    while not done():
        time.sleep(POLL_SECONDS)
    return time.perf_counter() - started


def time_job(service: Service, rows: list[Row]) -> float:
    started = time.perf_counter()
    path = upload(service, rows)
    seconds = seconds_until(lambda: service.get(path)["status"] in ("completed", "failed"), started)
    if error := service.get(path)["error"]:
        raise BenchmarkError(error)
    return seconds


def time_trace(service: Service) -> float:
    """From the trace's arrival, as the sending tool takes a while to start, until it is scored."""
    track = create_track(service)
    sent = track.receiver.send(1, next(_seeds))
    seconds = seconds_until(lambda: "waiting" not in track.states(), time.perf_counter() - sent.seconds)
    track.await_scores(1)
    return seconds


def time_small_work(service: Service, rows: list[Row]) -> tuple[float, float]:
    jobs = [time_job(service, rows[:SMALL_ROWS]) for _ in range(REPEATS)]
    return median(jobs), median(time_trace(service) for _ in range(REPEATS))


def time_behind_backlog(service: Service, rows: list[Row]) -> tuple[float, float]:
    key = output_of([EVALSVC, "key", "create", "other"], service.env)
    path = upload(service, distinct_rows(rows, BACKLOG_ROWS), key)

    def rows_done() -> int:
        return int(service.api.get(path, headers={"Authorization": f"Bearer {key}"}).json()["progress"]["rows_done"])

    seconds_until(rows_done, 0)
    timings = time_small_work(service, rows)
    if rows_done() == BACKLOG_ROWS:
        raise BenchmarkError("The backlog ended too soon.")
    return timings


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.workers", description=__doc__)
    parser.add_argument("dataset", type=Path, help="a JSONL file with all four columns")
    rows = read_rows(parser.parse_args().dataset)
    job = distinct_rows(rows, JOB_ROWS)

    print_machine()
    with (
        scratch_folder() as folder,
        Postgres() as postgres,
        Redis(["redis-server", "--save", ""]) as redis,
        stand_in_judge(latency_ms=LATENCY_MS) as judge,
        serving(
            folder,
            judge,
            database_url=f"postgres://evalsvc@127.0.0.1:{postgres.port}/evalsvc",
            broker_url=f"redis://127.0.0.1:{redis.port}",
            secret_key=secrets.token_hex(32),
            trace_grace_seconds=0,
            log_level="WARNING",
        ) as service,
        worker(service.env),
    ):
        progress("One worker")
        idle = time_small_work(service, rows)
        one = time_job(service, job)
        with worker(service.env):
            progress("Two workers")
            two = time_job(service, job)
        progress("Behind a backlog")
        behind = time_behind_backlog(service, rows)

    names = [f"A job of {SMALL_ROWS} rows", "A trace"]
    timings = list(zip(names, idle, behind, strict=True))
    print_table(["Workers", f"Seconds for {JOB_ROWS} rows"], [["1", f"{one:.1f}"], ["2", f"{two:.1f}"]])
    print_table(["Work", "Idle, s", "Behind a backlog, s"], [[name, f"{a:.2f}", f"{b:.2f}"] for name, a, b in timings])
    held_up = [Target(f"{name}, behind a backlog to idle", b / a, "at most", 3) for name, a, b in timings]
    return conclude([Target("Speed, two workers to one", one / two, "at least", 1.8), *held_up])


if __name__ == "__main__":
    sys.exit(main())
