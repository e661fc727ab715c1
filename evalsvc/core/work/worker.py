"""A Celery worker and its sweeper, on threads of this process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from celery.worker import WorkController
from django.conf import settings

from evalsvc.celery import app
from evalsvc.core.data.db import DATABASE_DOWN, release_connection
from evalsvc.core.work import judging, presence, sweeper
from evalsvc.core.work.backlog import backlogs
from evalsvc.core.work.presence import this_worker
from evalsvc.core.work.wakeups import SWEEP_SECONDS, WORK_TASK

# Threads beyond the backlogs' own, to turn away messages while all of those are busy.
SPARE_THREADS = 2


@app.task(name=WORK_TASK)
def work(queue: str) -> None:
    with sweeper.surviving(f"Working on {queue}"):
        backlogs()[queue].drain()


@contextmanager
def running_worker(warm_up: bool = True) -> Iterator[None]:
    """On leaving, work in hand is saved as far as it got and handed back."""
    presence.announce()
    release_connection()
    controller = app.WorkController(
        pool_cls="threads",
        concurrency=sum(backlog.threads for backlog in backlogs().values()) + SPARE_THREADS,
        queues=list(backlogs()),
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    threading.Thread(target=_consume, args=[controller], name="celery", daemon=True).start()
    if warm_up:
        threading.Thread(target=judging.warm_up, name="warm-up", daemon=True).start()
    _start_sweeper()
    try:
        yield
    finally:
        this_worker.stopping.set()
        for backlog in backlogs().values():
            backlog.wait_until_idle()
        judging.close()
        with suppress(*DATABASE_DOWN):
            presence.sign_off()


def _consume(controller: WorkController) -> None:
    try:
        controller.start()
    finally:
        # Celery rides out a broker that is down, so this is something worse. Better to end than to look alive.
        this_worker.stopping.set()


def _start_sweeper() -> None:
    sweeper.start_chores(["evalsvc.core.work.presence.announce"])
    for backlog in backlogs().values():
        sweeper.repeat(backlog.wake_if_needed, SWEEP_SECONDS)
    if not this_worker.private:
        sweeper.start_chores(settings.CHORES)
