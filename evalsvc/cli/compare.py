"""`evalsvc compare`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from evalsvc.cli.connection import connect
from evalsvc.cli.errors import CommandError
from evalsvc.cli.gates import enforce
from evalsvc.cli.options import names
from evalsvc.cli.reports import verdicts
from evalsvc.cli.reports.comparison import Candidate, print_candidates
from evalsvc.cli.reports.comparison_text import run_names
from evalsvc.cli.reports.formats import Format, FormatOption
from evalsvc.cli.reports.verdicts import Status, Verdict
from evalsvc.cli.terminal import note
from evalsvc.scoring.text import storable
from evalsvc_sdk import Comparison, Ranking
from evalsvc_sdk.text import harmless

if TYPE_CHECKING:
    from evalsvc.scoring.comparison import Run

JOB_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


@dataclass(frozen=True)
class Findings:
    # Of each candidate against the baseline.
    comparisons: list[Comparison]
    # Only with several candidates.
    ranking: Ranking | None


def compare(
    baseline: Annotated[str, typer.Argument(help="A job's id, or the path of a result.json.")],
    candidates: Annotated[list[str], typer.Argument(help="The same for each run on trial.", metavar="CANDIDATE...")],
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 if a candidate is clearly worse.")
    ] = False,
    tolerance: Annotated[
        float | None, typer.Option(help="Exit with 1 unless every metric is shown to fall by less than this.")
    ] = None,
    metrics: Annotated[str | None, typer.Option(help="Compare only these metrics, with commas between.")] = None,
    pair_by: Annotated[str | None, typer.Option(help="Pair rows by this column, not by their question.")] = None,
    by: Annotated[str | None, typer.Option(help="Also test each group of rows with one value in this column.")] = None,
    report_format: FormatOption = Format.TEXT,
    every_row: Annotated[bool, typer.Option("--all", help="Show every row that changed, in the text format.")] = False,
) -> None:
    """Compare runs with a baseline, question by question. Several candidates are ranked too."""
    if tolerance is not None and not 0 <= tolerance <= 1:
        raise CommandError("--tolerance is a fall in a score, from 0 to 1, such as 0.05.")
    shared = {"metrics": names(metrics), "pair_by": pair_by and storable(pair_by)}
    sides = [baseline, *candidates]
    examine = _of_jobs if _are_job_ids(sides) else _of_files
    found = examine(sides, shared, tolerance=tolerance, by=by and storable(by))
    failing = _failing_outcomes(fail_on_regression, tolerance)
    compared = [
        Candidate(comparison, verdicts.of_comparison(name, comparison, failing))
        for name, comparison in zip(_candidate_names(found.ranking), found.comparisons, strict=True)
    ]
    print_candidates(compared, found.ranking, report_format, every_row)
    if failing:
        _enforce([candidate.verdict for candidate in compared])


def _failing_outcomes(fail_on_regression: bool, tolerance: float | None) -> list[str]:
    if tolerance is not None:
        return ["regressed", "inconclusive"]
    return ["regressed"] if fail_on_regression else []


def _are_job_ids(sides: Sequence[str]) -> bool:
    if not all(sides):
        raise CommandError(
            "A run's name is empty. If it came from `evalsvc latest`, no job matched: there is no baseline yet."
        )
    ids = {bool(JOB_ID.fullmatch(side)) and not Path(side).is_file() for side in sides}
    if len(ids) > 1:
        raise CommandError("Give only job ids or only result.json files, not one of each.")
    return ids.pop()


def _of_jobs(uids: Sequence[str], shared: dict[str, Any], **options: Any) -> Findings:
    with connect(scoring=False) as client:
        ranking = client.jobs.rank(uids, **shared) if len(uids) > 2 else None
        return Findings([client.jobs.compare(uids[0], uid, **shared, **options) for uid in uids[1:]], ranking)


def _of_files(paths: Sequence[str], shared: dict[str, Any], **options: Any) -> Findings:
    from evalsvc.scoring import comparison

    if len(paths) > comparison.MAX_RUNS:
        raise CommandError(f"At most {comparison.MAX_RUNS} runs can be compared at once.")
    runs = [_read(Path(path)) for path in paths]
    try:
        ranking = comparison.rank(runs, **shared) if len(runs) > 2 else None
        comparisons = [comparison.compare(runs[0], run, **shared, **options) for run in runs[1:]]
    except comparison.ComparisonError as error:
        raise CommandError(harmless(str(error))) from None
    return Findings(cast(list[Comparison], comparisons), cast(Ranking | None, ranking))


def _read(path: Path) -> "Run":
    """It goes by its path, since runs of one dataset tend to share a name."""
    from evalsvc.scoring.comparison import Run

    try:
        return Run.model_validate(json.loads(path.read_bytes())).model_copy(update={"name": storable(str(path))})
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise CommandError(f"{path} is not a result.json. `evalsvc eval FILE --out PATH` saves one.") from None


def _candidate_names(ranking: Ranking | None) -> list[str]:
    """A lone one needs none of its own, and CI can then follow its test case from run to run."""
    if ranking is None:
        return ["candidate"]
    by_position = run_names(ranking)
    return [by_position[position] for position in range(1, len(by_position))]


def _enforce(found: Sequence[Verdict]) -> None:
    def named(verdict: Verdict, sentence: str) -> str:
        return f"{verdict.subject}: {sentence}" if len(found) > 1 else sentence

    inconclusive = [verdict for verdict in found if verdict.status == Status.NOT_SHOWN]
    for verdict in inconclusive:
        note(named(verdict, f"{verdict.headline}. With --tolerance, this would fail."))
    failures = [named(each, reason) for each in found if each.status == Status.FAILED for reason in each.reasons]
    if failures or not inconclusive:
        enforce(failures)
