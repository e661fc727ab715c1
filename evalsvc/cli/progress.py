"""Shows on stderr how far a job has come."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from evalsvc.cli.terminal import note
from evalsvc.pace import time_left
from evalsvc_sdk import Client, Job


def wait_with_progress(client: Client, eval_uid: str) -> Job:
    display = _Display()
    try:
        return client.jobs.wait(eval_uid, on_progress=display.update)
    finally:
        display.close()


class _Display:
    """A bar on a terminal. A log gets a line for each tenth of the rows instead."""

    def __init__(self) -> None:
        columns = TextColumn("Scoring"), BarColumn(), MofNCompleteColumn(), TextColumn("rows"), TimeElapsedColumn()
        # Redirected, a model download's own bar would print a new line for every step.
        self.bar = Progress(
            *columns,
            TextColumn("{task.description}"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self.task = self.bar.add_task("", total=None)
        self.tenths = 0
        self.waiting_reason: str | None = None

    def update(self, job: Job) -> None:
        if job["waiting_reason"] not in (None, self.waiting_reason):
            self.close()
            note(f"Waiting: {job['waiting_reason']}")
        self.waiting_reason = job["waiting_reason"]

        done, total = job["progress"]["rows_done"], job["progress"]["rows_total"]
        # A server of release 0.1.0 gives no estimate.
        left = time_left(seconds) if (seconds := job.get("seconds_left")) else ""
        if self.bar.console.is_interactive:
            self.bar.update(self.task, completed=done, total=total, description=left)
            self.bar.start()
        elif (tenths := 10 * done // total) > self.tenths:
            self.tenths = tenths
            note(f"Scored {done} of {total} rows" + (f", {left}" if left else ""))

    def close(self) -> None:
        if self.bar.live.is_started:
            self.bar.stop()
