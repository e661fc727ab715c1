"""Gives the disk back what was deleted from SQLite. Each step is a transaction, so a kill loses nothing."""

import logging
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection

from evalsvc.core.data.db import writing
from evalsvc.logs import describe

logger = logging.getLogger(__name__)

INCREMENTAL = 2
STEP_BYTES = 512 * 1024
# The log is used again from its start, so under a steady load it stays below this.
USUAL_LOG_PAGES = 2000
READER_WAIT_SECONDS = 0.2
WIPE_TRIES = 8
# A rewrite holds up every writer, so while the service runs only a database this small gets one.
QUICK_REWRITE_BYTES = 128 * 1024 * 1024


@dataclass(frozen=True)
class Size:
    used: int
    spare: int
    page: int


def measure() -> Size:
    page, spare = _pragma("page_size"), _pragma("freelist_count")
    return Size(used=(_pragma("page_count") - spare) * page, spare=spare * page, page=page)


def make_shrinkable() -> None:
    """Rewrite, once, a file that was made without `auto_vacuum`: a new one, or one from 0.1.0."""
    if not _is_shrinkable():
        _rewrite()


def wipe_deleted() -> bool:
    """Take what was deleted out of SQLite's files. Returns False if a reader still needs it, so try again later."""
    if connection.vendor != "sqlite" or connection.is_in_memory_db():  # type: ignore[attr-defined]
        return True
    # First, since a rewrite would only lengthen a log that cannot be emptied.
    if not _empty_log(WIPE_TRIES):
        return False
    # Only a rewrite also reaches the scraps that moving rows about leaves in pages that are in use.
    if measure().used > QUICK_REWRITE_BYTES or not _rewrite():
        logger.warning("The database was not rewritten, so scraps of erased text may stay in it until a VACUUM.")
        if _is_shrinkable():
            shrink()
        else:
            _blank_free_pages()
    return _empty_log(WIPE_TRIES)


def _blank_free_pages() -> None:
    """For a file that cannot give them back. `secure_delete=FAST` leaves their text, so fill them and free them."""
    with connection.cursor() as cursor:
        with writing():
            cursor.execute("CREATE TABLE IF NOT EXISTS blanks (zeros BLOB)")
        for _ in range(0, measure().spare, STEP_BYTES):
            with writing():
                cursor.execute("INSERT INTO blanks VALUES (zeroblob(%s))", [STEP_BYTES])
            _empty_log()
        with writing():
            cursor.execute("DROP TABLE IF EXISTS blanks")


def _rewrite() -> bool:
    used = measure().used
    # SQLite makes a temporary copy, which may be on this disk, and then passes that through the log.
    if shutil.disk_usage(settings.DATA_DIR).free < 2 * used + STEP_BYTES:
        return False
    if used > QUICK_REWRITE_BYTES:
        logger.warning("The database is being rewritten, once, so that it can shrink. megabytes=%d", used >> 20)
    try:
        _pragma(f"auto_vacuum = {INCREMENTAL}")
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
    except OperationalError as error:
        logger.warning("The database could not be rewritten, and is as it was. error=%s", describe(error))
        return False
    finally:
        _empty_log()
    return True


def shrink() -> None:
    size = measure()
    if _log().stat().st_size > USUAL_LOG_PAGES * size.page:
        _empty_log()
    if not _is_shrinkable():
        if size.used <= QUICK_REWRITE_BYTES and size.spare > size.used / 4:
            make_shrinkable()
        return
    for _ in range(0, size.spare, STEP_BYTES):
        with writing():
            # One at a time, because Python's driver runs this statement only as far as its first page.
            for _ in range(STEP_BYTES // size.page):
                connection.connection.execute("PRAGMA incremental_vacuum(1)").close()
        _empty_log()


def _is_shrinkable() -> bool:
    return _pragma("auto_vacuum") == INCREMENTAL


def _empty_log(tries: int = 1) -> bool:
    """This also cuts the file to its new size. Writers wait while it waits for readers, so it soon gives up."""
    with (
        connection.wrap_database_errors,
        closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=READER_WAIT_SECONDS)) as database,
    ):
        for number in range(tries):
            time.sleep(READER_WAIT_SECONDS if number else 0)
            busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not busy:
                return True
    return False


def _log() -> Path:
    return Path(f"{connection.settings_dict['NAME']}-wal")


def _pragma(text: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {text}")
        row = cursor.fetchone()
    return int(row[0]) if row else 0
