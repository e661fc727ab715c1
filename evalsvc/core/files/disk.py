"""Keeps room on the disk that holds SQLite, because signing in and deleting have to write too.

Work stops while a reserve is left. In case another program uses that up, a ballast file can be given up.
"""

import errno
import os
import random
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, HttpResponse

from evalsvc.core.api.errors import Unavailable
from evalsvc.core.data import compaction

MIB = 1 << 20
RESERVE_BYTES = 256 * MIB
RESERVE_SHARE = 1 / 8  # Of a disk that is too small for the above.
MOST_BALLAST_BYTES = 16 * MIB

LOW = (
    "The disk of the server's data folder is full or nearly so, and nothing is taken or scored until it has room. "
    "Delete jobs or tracks, or free some space on it."
)
TOO_SMALL = "The disk of the server's data folder has no room for this. Delete jobs or tracks, or free space on it."
FULL = "A disk that holds the server's database, files or temporary files is full. Free some space on it."
POSTGRES_DISK_FULL = "53100"


def problem() -> str:
    """Why work has to wait for the disk, if it has to."""
    return "" if _has_room(0) else LOW


def require_room(size: int) -> None:
    if not _has_room(size):
        raise Unavailable(problem() or TOO_SMALL)


def blame(error: BaseException | None) -> str:
    """What to say of an error if a full disk caused it. SQLite may call that an I/O error, so the disk is asked too."""
    if isinstance(error, OSError):
        return (problem() or FULL) if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
    if isinstance(error, DatabaseError):
        full = "disk is full" in str(error) or getattr(error.__cause__, "sqlstate", None) == POSTGRES_DISK_FULL
        return problem() or (FULL if full else "")
    return ""


def _has_room(size: int) -> bool:
    if connection.vendor != "sqlite":
        return True
    free, reserve = _free_and_reserve()
    # Some FUSE file systems give their size and their free space as 0.
    if not reserve or free >= reserve + size:
        return True
    # A file from 0.1.0 cannot shrink on a disk this full, but what was deleted from it is used again.
    with suppress(DatabaseError):
        return free >= reserve / 2 and free + compaction.measure().spare >= reserve + size
    return False


def _free_and_reserve() -> tuple[int, int]:
    total, _, free = shutil.disk_usage(settings.DATA_DIR)
    return free, min(RESERVE_BYTES, int(total * RESERVE_SHARE))


def _most_ballast() -> int:
    """Well below the reserve, so that giving it up does not start the work again."""
    return min(MOST_BALLAST_BYTES, _free_and_reserve()[1] // 2)


def tidy() -> None:
    """Give back the space of what was deleted, and keep the ballast in step with the database."""
    if connection.vendor != "sqlite":
        return
    compaction.shrink()
    wanted = min(_most_ballast(), MIB * (1 + compaction.measure().used // (2 * MIB)))
    with _ballast().open("ab") as ballast:
        missing = wanted - ballast.tell()
        if missing < 0:
            ballast.truncate(wanted)
        elif missing and _has_room(2 * missing):
            ballast.write(random.randbytes(missing))  # Zeros would take no room on a disk that compresses.


def make_room() -> None:
    if connection.vendor == "sqlite" and shutil.disk_usage(settings.DATA_DIR).free < _most_ballast():
        with suppress(FileNotFoundError):
            os.truncate(_ballast(), 0)


def _ballast() -> Path:
    return Path(settings.DATA_DIR, "ballast")


class BallastMiddleware:
    """Gives it up only when someone acts. Any sooner, and the program that filled the disk would take this too."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method in ("POST", "PATCH", "DELETE") and not request.path.endswith("/ingest/v1/traces"):
            make_room()
        return self.get_response(request)
