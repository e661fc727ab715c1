"""`evalsvc doctor`."""

import sys
from collections.abc import Iterator

from evalsvc.cli.connection import is_embedded
from evalsvc.cli.errors import CommandError
from evalsvc.cli.terminal import note, write_lines


def doctor() -> None:
    """Try the database, broker, storage and judge, and name the setting to change."""
    from evalsvc.cli.startup import load_settings

    load_settings()
    from evalsvc.core.operations.checkup import CheckFailedError, checks

    for warning in _warnings():
        note(f"Warning: {warning}")
    failed = []
    for name, check in checks().items():
        try:
            write_lines([f"ok      {name}: {check()}"], sys.stdout)
        except CheckFailedError as error:
            write_lines([f"FAILED  {name}: {error}"], sys.stdout)
            failed.append(name)
    if failed:
        raise CommandError(f"Not working: {', '.join(failed)}.")


def _warnings() -> Iterator[str]:
    from evalsvc.environment import read_environment, unknown_variables

    yield from unknown_variables()
    yield from read_environment().unused_settings()
    if not is_embedded():
        yield "These checks use this shell's settings, which the server at EVALSVC_URL may not share."
