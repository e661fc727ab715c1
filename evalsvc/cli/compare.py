"""`evalsvc compare`."""

import json
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from evalsvc.cli.comparison_report import comparison_lines
from evalsvc.cli.connection import connect
from evalsvc.cli.errors import CommandError
from evalsvc.cli.gates import check_metric, enforce
from evalsvc.cli.terminal import note, write_lines
from evalsvc_sdk import Comparison

if TYPE_CHECKING:
    from evalsvc.scoring.comparison import Run

JOB_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def compare(
    baseline: Annotated[str, typer.Argument(help="A job's id, or the path of a result.json.")],
    candidate: Annotated[str, typer.Argument(help="The same for the run that is on trial.")],
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 if the candidate is clearly worse.")
    ] = False,
    tolerance: Annotated[
        float | None, typer.Option(help="Exit with 1 unless every metric is shown to fall by less than this.")
    ] = None,
    metrics: Annotated[str | None, typer.Option(help="Compare only these metrics, with commas between.")] = None,
    pair_by: Annotated[str | None, typer.Option(help="Pair rows by this column, not by their question.")] = None,
    every_row: Annotated[bool, typer.Option("--all", help="Show every row that changed, however many.")] = False,
) -> None:
    """Compare two runs, question by question."""
    if tolerance is not None and not 0 <= tolerance <= 1:
        raise CommandError("--tolerance is a fall in a score, from 0 to 1, such as 0.05.")
    names = [check_metric(name.strip()) for name in (metrics or "").split(",") if name.strip()]
    comparison = _compare(baseline, candidate, tolerance=tolerance, metrics=names or None, pair_by=pair_by)
    write_lines(comparison_lines(comparison, every_row), sys.stdout)
    if tolerance is not None:
        enforce(comparison["regressions"] + comparison["doubts"])
    elif fail_on_regression and comparison["outcome"] == "inconclusive":
        note("Inconclusive: no regression is shown, and none is ruled out. With --tolerance, this would fail.")
    elif fail_on_regression:
        enforce(comparison["regressions"])


def _compare(baseline: str, candidate: str, **options: Any) -> Comparison:
    ids = [bool(JOB_ID.fullmatch(side)) and not Path(side).is_file() for side in (baseline, candidate)]
    if all(ids):
        with connect(scoring=False) as client:
            return client.jobs.compare(baseline, candidate, **options)
    if any(ids):
        raise CommandError("Give two job ids or two result.json files, not one of each.")
    from evalsvc.scoring import comparison

    try:
        return cast(Comparison, comparison.compare(_read(Path(baseline)), _read(Path(candidate)), **options))
    except comparison.PairingError as error:
        raise CommandError(str(error)) from None


def _read(path: Path) -> "Run":
    from evalsvc.scoring.comparison import Run

    try:
        return Run.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise CommandError(f"{path} is not a result.json. `evalsvc eval FILE --out PATH` saves one.") from None
