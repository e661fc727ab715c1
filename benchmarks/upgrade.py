"""Migrates a large data folder of release 0.1.0, kills the migration half-way, and checks what the next start holds."""

import argparse
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.database import DATABASE_FILE
from benchmarks.harness.processes import BenchmarkError
from benchmarks.harness.report import GIB, Target, conclude, print_machine, print_table, progress

STORED = Path(__file__).parents[1] / "tests/upgrade/releases/0.1.0-sqlite/data"
MIGRATE = [sys.executable, "-c", "from evalsvc.cli.startup import start_django; start_django()"]
CENSUS = """
    SELECT count(*), sum(length(user_input) + length(scores)), (SELECT count(*) FROM core_storedcell)
    FROM tracking_trace
"""


@dataclass(frozen=True)
class Upgrade:
    gigabytes: float
    seconds: float
    peak_mib: float
    progress_lines: int


def fill(folder: Path, queries: int) -> None:
    """Copies one of the release's scored queries with its cells, two seconds apart."""
    shutil.copytree(STORED, folder)
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        (original,) = database.execute("SELECT min(id) FROM tracking_trace WHERE state = 'scored'").fetchone()
        (track,) = database.execute(
            "SELECT uid FROM tracking_track WHERE id = (SELECT track_id FROM tracking_trace WHERE id = ?)", [original]
        ).fetchone()
        copy = {
            "id": "n",
            "trace_id": "printf('f%031x', n)",
            "started_at": "datetime(started_at, (2 * n) || ' seconds')",
        }
        _copy(database, "tracking_trace", f"id = {original}", queries, copy)
        _copy(
            database,
            "core_storedcell",
            f"collection = '{track}' AND item = {original}",
            queries,
            {"id": "NULL", "item": "n"},
        )


def _copy(database: sqlite3.Connection, table: str, where: str, times: int, changes: dict[str, str]) -> None:
    columns = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]
    values = ", ".join(changes.get(name, f'"{name}"') for name in columns)
    database.execute(f"CREATE TEMP TABLE {table}_originals AS SELECT * FROM {table} WHERE {where}")
    database.execute(
        f"INSERT INTO {table} WITH RECURSIVE copies(n) AS (SELECT 1001 UNION ALL SELECT n + 1 FROM copies LIMIT ?) "
        f"SELECT {values} FROM copies CROSS JOIN {table}_originals",
        [times],
    )


def census(folder: Path) -> tuple[int, ...]:
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as database:
        return tuple(database.execute(CENSUS).fetchone())


def upgrade(queries: int, kill_after: float | None) -> Upgrade:
    progress(f"Upgrading {queries:,} queries")
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        folder = Path(scratch) / "data"
        fill(folder, queries)
        before, size = census(folder), (folder / DATABASE_FILE).stat().st_size
        env = {name: value for name, value in os.environ.items() if not name.startswith("EVALSVC_")}
        env["EVALSVC_DATA_DIR"] = str(folder)
        began, peak = time.monotonic(), 0
        for seconds in (kill_after, None) if kill_after else (None,):
            process = subprocess.Popen(MIGRATE, env=env, stderr=log)
            if seconds:
                time.sleep(seconds)
                os.kill(process.pid, signal.SIGKILL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode, peak = status, max(peak, usage.ru_maxrss)
            if bool(status) != bool(seconds):
                raise BenchmarkError("The migration failed, or ended before it could be killed.")
        elapsed = time.monotonic() - began
        if census(folder) != before:
            raise BenchmarkError("The migration lost queries or cells.")
        log.seek(0)
        return Upgrade(size / GIB, elapsed, peak / 1024, log.read().count(b"Upgrading the database"))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.upgrade", description=__doc__)
    parser.add_argument("--queries", type=int, default=1_000_000, help="in the larger folder (default %(default)s)")
    queries = parser.parse_args().queries
    print_machine()
    small = upgrade(queries // 10, kill_after=None)
    large = upgrade(queries, kill_after=4 * small.seconds)
    print_table(
        ["Queries", "GiB", "Seconds", "Peak memory, MiB", "Lines of progress"],
        [
            [name, f"{run.gigabytes:.1f}", f"{run.seconds:.0f}", f"{run.peak_mib:.0f}", str(run.progress_lines)]
            for name, run in ((f"{queries // 10:,}", small), (f"{queries:,}, killed once", large))
        ],
    )
    return conclude([Target("Peak memory, to that for a tenth", large.peak_mib / small.peak_mib, "at most", 1.5)])


if __name__ == "__main__":
    sys.exit(main())
