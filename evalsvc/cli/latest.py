"""`evalsvc latest`."""

from typing import Annotated

import typer

from evalsvc.cli.connection import connect
from evalsvc.cli.options import pairs
from evalsvc.cli.terminal import note

# Neither an error's 2 nor a crash's 1, so that a script can tell the very first run from a server that is down.
NO_SUCH_JOB = 3


def latest(
    param: Annotated[
        list[str] | None, typer.Option(help="Only a job with this, as in 'branch=main'.", metavar="NAME=VALUE")
    ] = None,
) -> None:
    """Print the id of the newest completed job. Exit with 3 if there is none."""
    params = pairs("--param", param)
    with connect(scoring=False) as client:
        job = next(client.jobs.list(params=params, status="completed", page_size=1), None)
    if job is None:
        note(f"No completed job has {' and '.join(param)}." if param else "No job has completed.")
        raise typer.Exit(NO_SUCH_JOB)
    print(job["eval_uid"])
