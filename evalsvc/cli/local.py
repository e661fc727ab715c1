"""The embedded service, run for the length of one command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings

from evalsvc.cli.startup import fetch_models, start_django
from evalsvc.cli.web import start_web_server
from evalsvc_sdk import Client

LOCAL_USER = "local"


@contextmanager
def local_client(scoring: bool, judge: str | None) -> Iterator[Client]:
    with local_service(scoring, judge) as (url, key), Client(url, key) as client:
        yield client


@contextmanager
def local_service(scoring: bool, judge: str | None) -> Iterator[tuple[str, str]]:
    """Gives its URL and a key."""
    # Its messages must reach the worker in this process, and it must take no other worker's.
    os.environ.pop("EVALSVC_BROKER_URL", None)
    start_django()
    if scoring and judge:
        fetch_models(judge)
    from evalsvc.core import accounts
    from evalsvc.core.work.presence import this_worker
    from evalsvc.core.work.worker import running_worker

    this_worker.private = True
    # Links must lead to this process, not to a standing server.
    settings.PUBLIC_URL, settings.BEHIND_TLS = None, False
    url = start_web_server("127.0.0.1", 0)
    user = accounts.ensure_user(LOCAL_USER)
    with accounts.temporary_key(user) as key, running_worker(warm_up=judge is not None) if scoring else nullcontext():
        yield url, key
