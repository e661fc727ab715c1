"""`evalsvc eval`."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from evalsvc.cli import options
from evalsvc.cli.connection import connect, is_embedded, where_to_read
from evalsvc.cli.errors import CommandError
from evalsvc.cli.gates import Requirement, enforce
from evalsvc.cli.progress import wait_with_progress
from evalsvc.cli.ratings import import_ratings
from evalsvc.cli.reports.formats import Format, FormatOption
from evalsvc.cli.reports.job import print_dry_run, print_job
from evalsvc.cli.terminal import note
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.masking import KINDS
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.text import storable
from evalsvc_sdk import ApiError, Client, Job, JobFailedError, NetworkError, Problem
from evalsvc_sdk.gates import MAX_NULLS, empty_answers
from evalsvc_sdk.text import harmless

MAX_PROBLEMS_LISTED = 20


def evaluate(
    file: Annotated[Path, typer.Argument(help="A dataset: JSONL, JSON, CSV, Excel or Parquet.", metavar="FILE")],
    out: Annotated[Path | None, typer.Option(help="Save result.json here.", readable=False)] = None,
    name: Annotated[str | None, typer.Option(help="The job's name; the file's by default.")] = None,
    metrics: Annotated[str | None, typer.Option(help="Score only these metrics, with commas between.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="Read a column as ours, as in user_input=Question.")] = None,
    param: Annotated[list[str] | None, typer.Option(help="A setting of the app that answered, as in k=3.")] = None,
    define: Annotated[Path | None, typer.Option(help="A TOML file of your own metrics.", readable=False)] = None,
    mask: Annotated[
        list[str] | None, typer.Option(help=f"Hide personal data, with commas between: {', '.join(KINDS)}.")
    ] = None,
    ratings: Annotated[
        list[str] | None, typer.Option(help="Take a column as reviews, as in faithfulness=Correct.")
    ] = None,
    judge: Annotated[str | None, typer.Option(help="One of the service's judges, such as embedded.")] = None,
    reuse: Annotated[bool, typer.Option(help="Copy the scores that you have paid for before.")] = True,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check the file and estimate its cost.")] = False,
    require: Annotated[
        list[str] | None, typer.Option(help="Exit with 1 unless the mean meets this, as in 'faithfulness>=0.8'.")
    ] = None,
    max_nulls: Annotated[
        float, typer.Option(help="The share of a required metric's rows that may be null.")
    ] = MAX_NULLS,
    report_format: FormatOption = Format.TEXT,
) -> None:
    """Score a dataset on the server at EVALSVC_URL, or in this process if that is not set."""
    wanted = options.names(metrics)
    judge = storable(judge) if judge else None
    definitions = options.definitions(define)
    requirements = _requirements(require or [], wanted, [*METRICS, *definitions], max_nulls)
    rated = options.pairs("--ratings", ratings)
    if rated and dry_run:
        raise CommandError("A dry run stores nothing, so it cannot take --ratings.")
    upload: dict[str, Any] = {
        "format": "auto",
        "columns": options.pairs("--column", column) or None,
        "params": options.params(param) or None,
        "define": definitions or None,
        "mask": [storable(kinds) for kinds in mask or ()],
        "metrics": wanted,
        "judge": judge,
    }
    if not file.is_file():
        raise CommandError(harmless(f"There is no file at {file}. It must be a regular file, not a folder or a pipe."))
    if dry_run:
        with connect(scoring=False) as client, _explaining_refusal(file):
            print_dry_run(client.jobs.estimate(file, **upload), report_format)
        return
    if out:
        _check_output(out, file)
    needs_models = any(metric.needs_models for metric in METRICS.values() if not wanted or metric.name in wanted)
    with connect(scoring=True, judge=(judge or DEFAULT) if needs_models else None) as client:
        eval_uid = _upload(client, file, name=storable(name) if name else None, reuse=reuse, **upload)
        import_ratings(client, eval_uid, rated)
        job = _wait(client, eval_uid)
        if out:
            _save_result(client, job, out)
        checks = {str(requirement): requirement.failure(job, max_nulls) for requirement in requirements}
        if checks:
            checks["Most answers are not empty"] = empty_answers(job, max_nulls)
        print_job(client, job, report_format, checks, rated)
        note(where_to_read(eval_uid))
        if checks:
            enforce(checks.values())


def _requirements(texts: list[str], wanted: list[str] | None, known: list[str], max_nulls: float) -> list[Requirement]:
    if not 0 <= max_nulls <= 1:
        raise CommandError("--max-nulls is a share from 0 to 1, such as 0.2.")
    requirements = [Requirement.parse(text) for text in texts]
    for requirement in requirements:
        if wanted and requirement.metric not in wanted:
            raise CommandError(f"--require names {requirement.metric}, which --metrics leaves out.")
        if not wanted and requirement.metric not in known:
            choices = f"choose from {', '.join(known)}, or name one of the project's in --metrics too"
            raise CommandError(harmless(f"{requirement.metric!r} is not a metric; {choices}."))
    return requirements


def _check_output(out: Path, dataset: Path) -> None:
    """Find out before any judge is paid that the result could not be saved."""
    existed = out.exists()
    if existed and out.samefile(dataset):
        raise CommandError("--out names the dataset itself; choose another path.")
    try:
        out.open("ab").close()
    except OSError as error:
        raise CommandError(harmless(f"Cannot write --out {out}: {error.strerror}.")) from error
    if not existed:
        out.resolve().unlink()


@contextmanager
def _explaining_refusal(file: Path) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        lines = [error.detail]
        if len(error.errors) > 1:
            lines = [f"{file} was refused:", *map(_problem_line, error.errors)]
        if len(error.errors) >= MAX_PROBLEMS_LISTED:
            lines.append(error.detail)  # It counts those that the list leaves out.
        raise CommandError("\n".join(map(harmless, lines))) from error


def _upload(client: Client, file: Path, **upload: Any) -> str:
    with _explaining_refusal(file):
        created = client.jobs.create(file, **upload)
    # Said now as well as in the report, while there is still time to stop a costly job.
    for warning in created["warnings"]:
        note(f"Warning: {warning}")
    return created["eval_uid"]


def _problem_line(problem: Problem) -> str:
    place = f"line {problem['line']}" if problem.get("line") else problem.get("field") or "file"
    return f"  {place}: {problem['message']}"


def _wait(client: Client, eval_uid: str) -> Job:
    try:
        note(f"Started job {eval_uid}")
        return wait_with_progress(client, eval_uid)
    except KeyboardInterrupt:
        if not is_embedded():
            raise CommandError(f"Interrupted. Job {eval_uid} is still running on the server.") from None
        client.jobs.cancel(eval_uid)
        raise CommandError(f"Interrupted. Job {eval_uid} was cancelled.") from None
    except NetworkError as error:
        raise CommandError(f"Lost touch with job {eval_uid}, which may still be running. {error}") from error
    except JobFailedError as error:
        raise CommandError(harmless(str(error))) from error


def _save_result(client: Client, job: Job, out: Path) -> None:
    """A download that breaks off must not cost the user the file that was there before."""
    with tempfile.TemporaryFile() as download:
        client.jobs.download(job["eval_uid"], download)
        download.seek(0)
        with out.open("wb") as saved:
            shutil.copyfileobj(download, saved)
    note(f"Saved {out}")
