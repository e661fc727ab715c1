"""Makes Django, its database and the judge's models ready for a command."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
from filelock import FileLock

from evalsvc.cli.errors import CommandError
from evalsvc.cli.upgrading import Migrate
from evalsvc.core.data import compaction
from evalsvc.core.data.db import connect_directly, release_connection
from evalsvc.core.files import disk
from evalsvc.logs import describe
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.errors import JudgeRefusedError

MIGRATION_LOCK = int.from_bytes(b"evalsvc")
MIGRATION_POLL_SECONDS = 0.2


def load_settings() -> None:
    # Not `setdefault`: the user's shell may well name the settings of a Django project of their own.
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsvc.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise CommandError(str(error)) from error


def start_django() -> None:
    load_settings()
    try:
        with _sole_migrator():
            if connection.vendor == "sqlite":
                disk.make_room()
                compaction.make_shrinkable()
            call_command(Migrate(), verbosity=0, skip_checks=True)
    except DatabaseError as error:
        setting = "EVALSVC_DATA_DIR" if connection.vendor == "sqlite" else "EVALSVC_DATABASE_URL"
        advice = disk.blame(error) or f"Check {setting}."
        raise CommandError(f"The database cannot be used ({describe(error)}). {advice}") from error
    release_connection()


@contextmanager
def _sole_migrator() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
    else:
        # Other machines cannot see a file's lock. This one ends with its transaction, so it suits a pooler too.
        with connection.wrap_database_errors, closing(connect_directly()) as session:
            while not session.execute("SELECT pg_try_advisory_xact_lock(%s)", [MIGRATION_LOCK]).fetchone()[0]:
                session.rollback()  # Those who wait must not use up the pooler's connections.
                time.sleep(MIGRATION_POLL_SECONDS)
            session.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield
            session.rollback()


def run_until_stopped() -> NoReturn:
    """Wait for Ctrl-C or SIGTERM, which raise `KeyboardInterrupt`."""
    from evalsvc.core.work.presence import this_worker

    this_worker.stopping.wait()
    raise CommandError("Celery has stopped; the log above has the cause.")


def fetch_models(judge: str = DEFAULT) -> None:
    """Download what the judge needs before a job starts, so that two progress bars do not share a line."""
    from evalsvc.core.work.presence import this_worker
    from evalsvc.scoring.judges.embedded.download import ensure_models

    try:
        # An unknown name is for the upload to refuse.
        if config := this_worker.judges.get(judge.lower()):
            ensure_models(config)
    except JudgeRefusedError as error:
        raise CommandError(str(error)) from None
