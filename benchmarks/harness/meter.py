"""What a process and its descendants spend on a piece of work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.harness.processes import BenchmarkError, process_tree

SAMPLE_SECONDS = 0.1
IDLE_CPU_SHARE = 0.05
IDLE_WAIT_SECONDS = 120


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_bytes: int = 0


@contextmanager
def metered(pid: int) -> Iterator[Cost]:
    """The cost is complete once the block ends. Linux counts CPU in steps of 10 ms, so meter far more than that."""
    cost, finished = Cost(peak_bytes=_resident_bytes(pid)), threading.Event()

    def watch_memory() -> None:
        while not finished.wait(SAMPLE_SECONDS):
            cost.peak_bytes = max(cost.peak_bytes, _resident_bytes(pid))

    watcher = threading.Thread(target=watch_memory)
    watcher.start()
    cpu_before, started = _cpu_seconds(pid), time.perf_counter()
    try:
        yield cost
        cost.seconds = time.perf_counter() - started
        cost.cpu_seconds = _cpu_seconds(pid) - cpu_before
    finally:
        finished.set()
        watcher.join()


def await_idle(pid: int) -> None:
    """A server may answer while it is still loading libraries, and that CPU must not be charged to the work."""
    for _ in range(IDLE_WAIT_SECONDS):
        before = _cpu_seconds(pid)
        time.sleep(1)
        if _cpu_seconds(pid) - before <= IDLE_CPU_SHARE:
            return
    raise BenchmarkError("A server stays busy although it has no work.")


def peak_resident_bytes(pid: int) -> int:
    """The most that one process has ever held. Linux keeps this itself, so no brief peak is missed."""
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def _cpu_seconds(pid: int) -> float:
    total = 0.0
    for process in process_tree(pid):
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            # The time of a child that has ended is kept by its parent.
            total += times.user + times.system + times.children_user + times.children_system
    return total


def _resident_bytes(pid: int) -> int:
    total = 0
    for process in process_tree(pid):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total
