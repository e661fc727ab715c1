"""The report of `evalsvc eval`."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evalsvc.cli.errors import CommandError
from evalsvc.cli.reports import markdown, verdicts
from evalsvc.cli.reports.agreement_text import agreement_lines
from evalsvc.cli.reports.formats import Format, print_json
from evalsvc.cli.reports.job_text import (
    diagnoses_line,
    lower_is_better,
    print_estimate,
    print_report,
    skipped_lines,
    worst_rows,
)
from evalsvc.cli.reports.junit import print_junit
from evalsvc.cli.reports.markdown import SIGNS, text
from evalsvc.cli.reports.plain import section
from evalsvc.cli.reports.verdicts import Status, Verdict
from evalsvc.cli.terminal import write_lines
from evalsvc.scoring.metrics import lead_metric
from evalsvc.scoring.planner import NOT_ASKED_FOR
from evalsvc_sdk import Client, Estimate, Job, Row
from evalsvc_sdk.text import excerpt, score_text

WORST_ROWS = 5


def print_job(
    client: Client, job: Job, report_format: Format, checks: Mapping[str, str | None], rated: Iterable[str] = ()
) -> None:
    """`checks` has the name of each of the gate's checks with its failure, or with None. It is empty with no gate."""
    found = verdicts.of_checks(checks)
    agreements = [client.jobs.reviews(job["eval_uid"]).agreement(metric) for metric in rated]
    match report_format:
        case Format.TEXT:
            print_report(client, job)
            if agreements:
                write_lines(agreement_lines(agreements), sys.stdout)
        case Format.JSON:
            report = {**job, "checks": [{"name": name, "failure": failure} for name, failure in checks.items()]}
            print_json(report | ({"agreement": agreements} if agreements else {}))
        case Format.MARKDOWN:
            markdown.print_markdown(list(_markdown(job, found, *_rows_to_show(client, job, found))))
        case Format.JUNIT:
            details = list(_details(job, *_rows_to_show(client, job, found)))
            print_junit("evalsvc.eval", [(verdict, details) for verdict in found])


def print_dry_run(estimate: Estimate, report_format: Format) -> None:
    match report_format:
        case Format.TEXT:
            print_estimate(estimate)
        case Format.JSON:
            print_json(estimate)
        case _:
            raise CommandError("A dry run has no verdict to report, so its --format is text or json.")


def _rows_to_show(client: Client, job: Job, found: Sequence[Verdict]) -> tuple[str, list[Row]]:
    """The worst, by a metric that failed the gate if one did. A check's name starts with its metric."""
    summary = job["summary"] or {}
    failed = [verdict.subject.split()[0] for verdict in found if verdict.status == Status.FAILED]
    metric = lead_metric([name for name in failed if name in summary] or list(summary), summary)
    rows = worst_rows(client, job, metric, WORST_ROWS)
    perfect = 0 if metric in lower_is_better(job) else 1
    return metric, [row for row in rows if row["metrics"].get(metric) != perfect]


def _skipped(job: Job) -> list[str]:
    """Only what the user may have expected to see."""
    reasons = job["metrics_skipped"] or {}
    return skipped_lines({name: reason for name, reason in reasons.items() if reason != NOT_ASKED_FOR})


def _markdown(job: Job, found: Sequence[Verdict], metric: str, rows: Sequence[Row]) -> Iterator[str]:
    overall = verdicts.worst(found)
    yield f"## {SIGNS[overall.status]} {overall.headline}"
    yield from markdown.bullets([reason for verdict in found for reason in verdict.reasons])
    if passed := [verdict.subject for verdict in found if verdict.status == Status.PASSED]:
        yield from markdown.paragraph(f"Passed: {'; '.join(map(text, passed))}.")
    yield from markdown.paragraph(f"Job {text(job['eval_uid'])}: {text(job['name'])}")
    yield from markdown.table([["Metric", "Mean", "95% interval", "Rows scored"], *_metrics(job)])
    yield from markdown.paragraph(text(_diagnoses(job)))
    if rows:
        yield from markdown.heading(3, f"Worst rows by {text(metric)}")
        yield from markdown.table(
            [["Row", "Score", "Diagnosis", "Question", "Answer"], *(_row(row, metric) for row in rows)]
        )
    for title, sentences in (("Warnings", job["warnings"]), ("Skipped", _skipped(job))):
        if sentences:
            yield from markdown.heading(3, title)
            yield from markdown.bullets(sentences)


def _details(job: Job, metric: str, rows: Sequence[Row]) -> Iterator[str]:
    yield from ("", f"Job {job['eval_uid']}: {excerpt(job['name'])}", _diagnoses(job))
    lines = ["row_id {}  {}  {}  Q: {}  A: {}".format(*_row(row, metric)) for row in rows]
    yield from section(f"Worst rows by {metric}", lines)
    yield from section("Metrics", ["{}: {} ({}), scored on {}".format(*cells) for cells in _metrics(job)])
    yield from section("Warnings", job["warnings"])
    yield from section("Skipped", _skipped(job))


def _metrics(job: Job) -> Iterator[list[str]]:
    inverted = lower_is_better(job)
    for name, summary in (job["summary"] or {}).items():
        ci95 = job["analysis"]["metrics"][name]["ci95"] if job["analysis"] else None
        yield [
            f"{name} (lower is better)" if name in inverted else name,
            score_text(summary["mean"]),
            "{:.3f} to {:.3f}".format(*ci95) if ci95 else "-",
            f"{summary['count']:,} of {job['progress']['rows_total']:,}",
        ]


def _diagnoses(job: Job) -> str:
    return f"{diagnoses_line(job)}."


def _row(row: Row, metric: str) -> list[str]:
    score = row["metrics"].get(metric)
    answer = "(none)" if row["response"] is None else excerpt(row["response"]) or "(empty)"
    shown = row["null_reasons"].get(metric, "none") if score is None else score_text(score)
    return [str(row["row_id"]), shown, row["diagnosis"], excerpt(row["user_input"]), answer]
