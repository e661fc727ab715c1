"""`evalsvc worker`."""

from contextlib import suppress

from evalsvc.cli.errors import CommandError


def worker() -> None:
    """Score jobs and traces. Any number may run, and SIGTERM hands their work back."""
    from django.conf import settings

    from evalsvc.cli.startup import run_until_stopped, start_django

    start_django()
    if not settings.HAS_BROKER:
        raise CommandError("A worker needs EVALSVC_BROKER_URL. Without a broker, `evalsvc serve` does the work itself.")
    from evalsvc.core.operations.checkup import CheckFailedError, check_broker
    from evalsvc.core.work.worker import running_worker

    try:
        check_broker()
    except CheckFailedError as error:
        raise CommandError(f"The broker cannot be used. {error}") from None
    with suppress(KeyboardInterrupt), running_worker():
        print("evalsvc worker is running", flush=True)
        run_until_stopped()
