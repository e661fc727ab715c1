"""The report of `evalsvc compare`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalsvc.cli.reports import comparison_text as plain
from evalsvc.cli.reports import markdown, verdicts
from evalsvc.cli.reports.formats import Format, print_json
from evalsvc.cli.reports.junit import print_junit
from evalsvc.cli.reports.markdown import SIGNS, text
from evalsvc.cli.reports.verdicts import Verdict
from evalsvc.cli.terminal import write_lines
from evalsvc_sdk import ChangedRow, Comparison, Ranking
from evalsvc_sdk.text import excerpt, moves_text

LOSSES_SHOWN = 10
# With several candidates, so that the first does not use up the room.
SHOWN_OF_EACH = 3


@dataclass(frozen=True)
class Candidate:
    """One candidate against the baseline."""

    comparison: Comparison
    verdict: Verdict


def print_candidates(
    compared: Sequence[Candidate], ranking: Ranking | None, report_format: Format, every_row: bool
) -> None:
    """There is a ranking when there are several candidates."""
    match report_format:
        case Format.TEXT:
            write_lines(_text(compared, ranking, every_row), sys.stdout)
        case Format.JSON:
            comparisons = [candidate.comparison for candidate in compared]
            print_json({"ranking": ranking, "comparisons": comparisons} if ranking else comparisons[0])
        case Format.MARKDOWN:
            lines = _markdown_of_several(compared, ranking) if ranking else _markdown(compared[0])
            markdown.print_markdown(list(lines))
        case Format.JUNIT:
            cases = [(each.verdict, plain.brief_lines(each.comparison, LOSSES_SHOWN)) for each in compared]
            print_junit("evalsvc.compare", cases)


def _text(compared: Sequence[Candidate], ranking: Ranking | None, every_row: bool) -> Iterator[str]:
    if ranking:
        yield from plain.ranking_lines(ranking)
    for candidate in compared:
        if ranking:
            yield from ("", f"== {excerpt(candidate.verdict.subject)} against the baseline", "")
        yield from plain.comparison_lines(candidate.comparison, every_row)


def _markdown(candidate: Candidate) -> Iterator[str]:
    yield f"## {SIGNS[candidate.verdict.status]} {candidate.verdict.headline}"
    yield from markdown.bullets(candidate.verdict.reasons)
    yield from _findings(candidate.comparison, level=3, shown=LOSSES_SHOWN)


def _markdown_of_several(compared: Sequence[Candidate], ranking: Ranking) -> Iterator[str]:
    found = [candidate.verdict for candidate in compared]
    overall = verdicts.worst(found)
    alike = sum(each.headline == overall.headline for each in found)
    yield f"## {SIGNS[overall.status]} {overall.headline} ({alike} of {len(compared)} candidates)"
    standing = [[each.subject, f"{SIGNS[each.status]} {each.headline}"] for each in found]
    yield from markdown.table([["Candidate", "Against the baseline"], *standing])
    yield from markdown.heading(3, "Ranking")
    yield from markdown.paragraph(text(plain.ranking_caption(ranking), 600))
    yield from markdown.table(plain.ranking_table(ranking))
    yield from markdown.bullets(ranking["warnings"])
    for candidate in sorted(compared, key=lambda candidate: candidate.verdict.status.value):
        yield from markdown.heading(3, f"{SIGNS[candidate.verdict.status]} {text(candidate.verdict.subject)}")
        yield from markdown.bullets(candidate.verdict.reasons)
        yield from _findings(candidate.comparison, level=4, shown=SHOWN_OF_EACH)


def _findings(comparison: Comparison, level: int, shown: int) -> Iterator[str]:
    losses, groups = comparison["losses"], comparison.get("groups", [])
    yield from markdown.paragraph(plain.row_counts(comparison))
    yield from markdown.table(plain.metrics_table(comparison))
    if losses:
        yield from markdown.heading(level, "Worst losses")
        yield from markdown.table(_losses(losses[:shown]))
        yield from markdown.more(len(losses), shown)
    if groups:
        yield from markdown.heading(level, f"By {text(comparison['by'])}, worst first")
        yield from markdown.table(plain.groups_table(groups[:shown]))
        yield from markdown.more(len(groups), shown)
    if comparison["warnings"]:
        yield from markdown.heading(level, "Warnings")
        yield from markdown.bullets(comparison["warnings"])


def _losses(changes: Sequence[ChangedRow]) -> plain.Table:
    """Runs of a retriever alone have no answers to show."""
    table = [["Row", "Question", "Change", "Was", "Now"], *map(_loss, changes)]
    answered = any(change["baseline"]["response"] or change["candidate"]["response"] for change in changes)
    return table if answered else [cells[:-2] for cells in table]


def _loss(change: ChangedRow) -> list[str]:
    before, after = (change[side]["response"] for side in ("baseline", "candidate"))
    was = before.strip() or "(empty)"
    now = "(the same)" if after == before else after.strip() or "(empty)"
    return [str(change["candidate"]["row_id"]), change["user_input"], moves_text(change), was, now]
