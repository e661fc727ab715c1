import atexit
import gc
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from evalsvc.cli import accounts
from evalsvc.cli.attach import attach
from evalsvc.cli.compare import compare
from evalsvc.cli.doctor import doctor
from evalsvc.cli.errors import CommandError
from evalsvc.cli.evaluate import evaluate
from evalsvc.cli.latest import latest
from evalsvc.cli.projects import projects
from evalsvc.cli.serve import serve
from evalsvc.cli.terminal import write_lines
from evalsvc.cli.unused_imports import skip_unused_libraries
from evalsvc.cli.worker import worker
from evalsvc_sdk import EvalsvcError

# The status with which typer ends a command on Ctrl-C.
INTERRUPTED = 130

app = typer.Typer(
    help="Score RAG answers with Ragas.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.command("serve")(serve)
app.command("worker")(worker)
app.command("eval")(evaluate)
app.command("compare")(compare)
app.command("latest")(latest)
app.command("doctor")(doctor)
app.command("attach", hidden=True)(attach)
app.add_typer(accounts.keys, name="key")
app.add_typer(accounts.users, name="user")
app.add_typer(projects, name="project")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("evalsvc"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Collecting garbage among freshly imported modules, at the start and again at exit, took 40% of a short command.
    gc.freeze()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    skip_unused_libraries()
    # SIGTERM gets the same orderly stop as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app()
    except SystemExit as ending:
        if ending.code != INTERRUPTED:
            raise
        _fail("Interrupted.")
    except (CommandError, EvalsvcError, OSError) as error:
        _fail(str(error))


def _fail(message: str) -> None:
    write_lines(f"Error: {message}".split("\n"), sys.stderr)
    sys.exit(2)
