"""The report of `evalsvc compare`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalsvc.cli import comparison_report as plain
from evalsvc.cli.reports import markdown, verdicts
from evalsvc.cli.reports.formats import Format, print_json
from evalsvc.cli.reports.junit import print_junit
from evalsvc.cli.reports.markdown import SIGNS, text
from evalsvc.cli.reports.verdicts import Verdict
from evalsvc.cli.terminal import excerpt, write_lines
from evalsvc_sdk import ChangedRow, Comparison, Ranking

LOSSES_SHOWN = 10
# With several candidates, so that the first does not use up the room.
SHOWN_OF_EACH = 3


@dataclass(frozen=True)
class Trial:
    """One candidate against the baseline."""

    comparison: Comparison
    verdict: Verdict


def print_trials(trials: Sequence[Trial], ranking: Ranking | None, report_format: Format, every_row: bool) -> None:
    """There is a ranking when there are several candidates."""
    match report_format:
        case Format.TEXT:
            write_lines(_text(trials, ranking, every_row), sys.stdout)
        case Format.JSON:
            comparisons = [trial.comparison for trial in trials]
            print_json({"ranking": ranking, "comparisons": comparisons} if ranking else comparisons[0])
        case Format.MARKDOWN:
            markdown.print_markdown(list(_markdown_of_several(trials, ranking) if ranking else _markdown(trials[0])))
        case Format.JUNIT:
            cases = [(trial.verdict, plain.brief_lines(trial.comparison, LOSSES_SHOWN)) for trial in trials]
            print_junit("evalsvc.compare", cases)


def _text(trials: Sequence[Trial], ranking: Ranking | None, every_row: bool) -> Iterator[str]:
    if ranking:
        yield from plain.ranking_lines(ranking)
    for trial in trials:
        if ranking:
            yield from ("", f"== {excerpt(trial.verdict.subject)} against the baseline", "")
        yield from plain.comparison_lines(trial.comparison, every_row)


def _markdown(trial: Trial) -> Iterator[str]:
    yield f"## {SIGNS[trial.verdict.status]} {trial.verdict.headline}"
    yield from markdown.bullets(trial.verdict.reasons)
    yield from _findings(trial.comparison, level=3, shown=LOSSES_SHOWN)


def _markdown_of_several(trials: Sequence[Trial], ranking: Ranking) -> Iterator[str]:
    found = [trial.verdict for trial in trials]
    overall = verdicts.worst(found)
    alike = sum(each.headline == overall.headline for each in found)
    yield f"## {SIGNS[overall.status]} {overall.headline} ({alike} of {len(trials)} candidates)"
    standing = [[each.subject, f"{SIGNS[each.status]} {each.headline}"] for each in found]
    yield from markdown.table([["Candidate", "Against the baseline"], *standing])
    yield from markdown.heading(3, "Ranking")
    yield from markdown.paragraph(text(plain.ranking_caption(ranking), 600))
    yield from markdown.table(plain.ranking_table(ranking))
    yield from markdown.bullets(ranking["warnings"])
    for trial in sorted(trials, key=lambda trial: trial.verdict.status.value):
        yield from markdown.heading(3, f"{SIGNS[trial.verdict.status]} {text(trial.verdict.subject)}")
        yield from markdown.bullets(trial.verdict.reasons)
        yield from _findings(trial.comparison, level=4, shown=SHOWN_OF_EACH)


def _findings(comparison: Comparison, level: int, shown: int) -> Iterator[str]:
    losses, groups = comparison["losses"], comparison.get("groups", [])
    yield from markdown.paragraph(plain.row_counts(comparison))
    yield from markdown.table(plain.metrics_table(comparison))
    if losses:
        yield from markdown.heading(level, "Worst losses")
        yield from markdown.table([["Row", "Question", "Change", "Was", "Now"], *map(_loss, losses[:shown])])
        yield from markdown.more(len(losses), shown)
    if groups:
        yield from markdown.heading(level, f"By {text(comparison['by'])}, worst first")
        yield from markdown.table(plain.groups_table(groups[:shown]))
        yield from markdown.more(len(groups), shown)
    if comparison["warnings"]:
        yield from markdown.heading(level, "Warnings")
        yield from markdown.bullets(comparison["warnings"])


def _loss(change: ChangedRow) -> list[str]:
    before, after = (change[side]["response"] for side in ("baseline", "candidate"))
    was = before.strip() or "(empty)"
    now = "(the same)" if after == before else after.strip() or "(empty)"
    return [str(change["candidate"]["row_id"]), change["user_input"], plain.moves(change), was, now]
