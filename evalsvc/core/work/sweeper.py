"""Repeats the chores that no message asks for. Any number of processes may run the same ones."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils.module_loading import import_string

from evalsvc.core.data.db import DATABASE_DOWN, release_connection
from evalsvc.core.work.presence import this_worker
from evalsvc.logs import describe

logger = logging.getLogger(__name__)

CHORE_SECONDS = 10.0


def start_chores(names: Iterable[str]) -> None:
    for name in names:
        repeat(import_string(name), min(CHORE_SECONDS, settings.LEASE_SECONDS / 2))


def repeat(chore: Callable[[], None], seconds: float) -> None:
    """Each chore has a thread of its own, so that a slow one holds up no other."""

    def loop() -> None:
        while not this_worker.stopping.is_set():
            with surviving(chore.__name__):
                chore()
            this_worker.stopping.wait(seconds)

    threading.Thread(target=loop, name=chore.__name__, daemon=True).start()


@contextmanager
def surviving(activity: str) -> Iterator[None]:
    try:
        yield
    except DATABASE_DOWN as error:
        logger.warning("%s needs the database, and will be tried again. error=%s", activity, describe(error))
    except Exception:
        logger.exception("%s failed, and will be tried again.", activity)
    finally:
        release_connection()
