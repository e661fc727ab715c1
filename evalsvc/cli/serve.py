"""`evalsvc serve`."""

import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from evalsvc.cli.errors import CommandError


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Create a demo user and score the example data.")] = False,
) -> None:
    """Migrate the database and serve the API. Without a broker, this process does the scoring too."""
    if demo and not _is_loopback(host):
        raise CommandError("--demo prints a password, so it only runs on a loopback address.")
    from evalsvc.cli.startup import run_until_stopped, start_django
    from evalsvc.cli.web import start_web_server

    start_django()
    from django.conf import settings

    with suppress(KeyboardInterrupt), _watching() if settings.HAS_BROKER else _embedded_worker():
        url = start_web_server(host, port)
        print(f"evalsvc is serving at {url}", flush=True)
        if demo:
            from evalsvc.cli.demo.run import run_demo

            run_demo(url)
        run_until_stopped()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextmanager
def _watching() -> Iterator[None]:
    from django.conf import settings

    from evalsvc.core.work.sweeper import start_chores

    start_chores(settings.WATCH_CHORES)
    yield


@contextmanager
def _embedded_worker() -> Iterator[None]:
    """No other process can reach the in-memory broker, so a second server would not hear of this one's work."""
    from django.conf import settings

    from evalsvc.core.work.worker import running_worker

    try:
        held = FileLock(settings.DATA_DIR / "serve.lock").acquire(timeout=0)
    except Timeout:
        message = f"Another `evalsvc serve` is using {settings.DATA_DIR}. Stop it, or set EVALSVC_DATA_DIR."
        raise CommandError(message) from None
    with held, running_worker():
        yield
