"""Reads a compressed format in a process of its own, with limited memory and time.

A file states its own sizes, and may lie. The libraries believe it and allocate before anyone can check, so only the
operating system can hold the limit. This also keeps those libraries, and their crashes, out of the server.
"""

import io
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from importlib import import_module
from typing import IO

from evalsvc.core.files.limits import MAX_ROWS
from oneshot.datasets.columns import ColumnMap
from oneshot.datasets.formats.records import INFLATES, Entry, Remark
from oneshot.datasets.problems import FileFault

MAX_MEMORY = 640 << 20
MAX_CPU_SECONDS = 60
# Thread pools and Arrow's own allocator reserve memory that would count against the limit.
FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}

_running = threading.BoundedSemaphore(2)


def unpack(module: str, file: IO[bytes], columns: ColumnMap) -> bytes:
    """What `read` of that module yields, for `entries`. Its length says how much the file really holds."""
    command = [sys.executable, "-P", "-m", __name__, module]
    environment = os.environ | FRUGAL | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with _running:
        file.seek(0)
        request = pickle.dumps((file.read(), dict(columns)))
        child = subprocess.run(command, input=request, capture_output=True, env=environment)
    if child.returncode < 0:
        raise FileFault("takes too much time or memory to unpack; split it, or save it as CSV")
    if child.returncode:
        raise RuntimeError(f"The reader failed: {child.stderr.decode(errors='replace')[-2000:]}")
    return child.stdout


def entries(unpacked: bytes) -> Iterator[Entry]:
    outcome = pickle.loads(unpacked)
    if isinstance(outcome, FileFault):
        raise outcome
    yield from outcome


def _serve(module: str) -> list[Entry] | FileFault:
    content, columns = pickle.load(sys.stdin.buffer)
    reader = import_module(module)
    _limit_this_process()
    entries: list[Entry] = []
    rows = 0
    try:
        for entry in reader.read(io.BytesIO(content), columns):
            entries.append(entry)
            rows += not isinstance(entry, Remark)
            if rows > MAX_ROWS:  # One too many is enough for the validator to refuse the file.
                break
    except FileFault as fault:
        return fault
    except MemoryError:
        return FileFault(INFLATES)
    except Exception:  # The libraries have no one error for a damaged file.
        return FileFault(reader.UNREADABLE)
    return entries


def _limit_this_process() -> None:
    import resource

    limits = {resource.RLIMIT_CPU: MAX_CPU_SECONDS, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":  # macOS does not enforce it.
        limits[resource.RLIMIT_DATA] = MAX_MEMORY
    for kind, wanted in limits.items():
        allowed, _ = resource.getrlimit(kind)
        limit = wanted if allowed == resource.RLIM_INFINITY else min(wanted, allowed)
        resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    pickle.dump(_serve(sys.argv[1]), sys.stdout.buffer)
