"""`--require`: conditions that a job must meet."""

from collections.abc import Iterable
from typing import Self

import typer

from evalsvc.cli.errors import CommandError
from evalsvc.cli.terminal import note
from evalsvc.scoring.metrics import METRICS
from evalsvc_sdk import Job, gates

GATE_FAILED = 1


class Requirement(gates.Requirement):
    """In the words of the command."""

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return super().parse(text)
        except ValueError:
            wanted = "--require takes METRIC>=X or METRIC<=X with X from 0 to 1"
            raise CommandError(f"{wanted}, not {text!r}. Quote it in the shell.") from None

    def failure(self, job: Job, max_nulls: float, **_: str) -> str | None:
        needs = f"It needs {' and '.join(METRICS[self.metric].inputs)}." if self.metric in METRICS else ""
        return super().failure(job, max_nulls, option="--max-nulls", needs=needs)


def enforce(failures: Iterable[str | None]) -> None:
    failed = [failure for failure in failures if failure]
    for failure in failed:
        note(f"Gate failed: {failure}")
    if failed:
        raise typer.Exit(GATE_FAILED)
    note("Gate passed.")
