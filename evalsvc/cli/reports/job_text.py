"""A completed job, or an estimate of one, as plain text."""

import sys
from collections.abc import Iterator
from itertools import islice

from evalsvc.cli.reports.plain import section
from evalsvc.cli.terminal import write_lines
from evalsvc.scoring.evidence import is_doubtful
from evalsvc.scoring.metrics import catalogue, lead_metric
from evalsvc.scoring.metrics.metric import Metric
from evalsvc_sdk import Client, Estimate, Job, Row
from evalsvc_sdk.text import excerpt, score_text

WORST_ROWS = 3
CLAIMS_SHOWN = 2
NAME_WIDTH = 19


def print_report(client: Client, job: Job) -> None:
    summary = job["summary"] or {}
    metric = lead_metric(list(summary), summary)
    lines = [
        *_heading(job),
        *_summary(job),
        *_analysis(job),
        *section("Skipped", skipped_lines(job["metrics_skipped"] or {})),
        *section("Warnings", job["warnings"]),
    ]
    if summary[metric]["count"]:
        lines += _worst_lines(worst_rows(client, job, metric, WORST_ROWS), metric)
    write_lines(lines, sys.stdout)


def print_estimate(estimate: Estimate) -> None:
    usage = estimate["usage"]
    counts = [f"{name.replace('_', ' '):<18}{count:>12,}" for name, count in usage.items() if name != "cells_reused"]
    lines = [
        f"The file is valid. Rows: {estimate['rows_total']:,}. Nothing was scored.",
        *section("Planned", estimate["metrics_planned"]),
        *section("Skipped", skipped_lines(estimate["metrics_skipped"])),
        *section("Estimated at an LLM judge, if no score is reused", counts),
        *section("Warnings", estimate["warnings"]),
    ]
    write_lines(lines, sys.stdout)


def worst_rows(client: Client, job: Job, metric: str, count: int) -> list[Row]:
    return list(islice(client.jobs.rows(job["eval_uid"], worst=metric, page_size=count), count))


def _heading(job: Job) -> Iterator[str]:
    yield f"Job    {job['eval_uid']}"
    yield f"Name   {excerpt(job['name'])}"
    if not any(metric.needs_models for metric in _metrics_of(job)):
        return
    if judge := job["judge"]:
        yield f"Judge  {judge['kind']}: {judge['model']}, with embeddings from {judge['embedding_model']}"
    usage = job["usage"]
    tokens = usage["prompt_tokens"] + usage["completion_tokens"] + usage["embedding_tokens"]
    yield f"Usage  {usage['judge_calls']:,} judge calls, {tokens:,} tokens, {usage['cells_reused']:,} scores reused"


def _metrics_of(job: Job) -> list[Metric]:
    return [metric for name, metric in catalogue(job.get("definitions", {})).items() if name in (job["summary"] or ())]


def lower_is_better(job: Job) -> set[str]:
    return {metric.name for metric in _metrics_of(job) if not metric.higher_is_better}


def _summary(job: Job) -> Iterator[str]:
    yield ""
    inverted = lower_is_better(job)
    width = max([NAME_WIDTH, *map(len, job["summary"] or ())])
    yield _table_line("Metric".ljust(width), ["mean", "p10", "p50", "p90"], "scored")
    for metric, summary in (job["summary"] or {}).items():
        scores = [score_text(summary[statistic]) for statistic in ("mean", "p10", "p50", "p90")]
        line = _table_line(metric.ljust(width), scores, f"{summary['count']}/{job['rows_evaluated']}")
        yield f"{line}  (lower is better)" if metric in inverted else line


def _analysis(job: Job) -> Iterator[str]:
    if analysis := job["analysis"]:
        yield from ("", diagnoses_line(job))
        for metric, found in analysis["metrics"].items():
            if found["nulls"]:
                yield f"Null {metric}: {_counts(found['nulls'])}"


def diagnoses_line(job: Job) -> str:
    analysis = job["analysis"]
    line = f"Diagnoses: {_counts(analysis['diagnoses'] if analysis else {})}"
    small_talk = analysis.get("small_talk") if analysis else None
    return f"{line} ({small_talk} of the ok: only small talk)" if small_talk else line


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{counts[name]} {name}" for name in sorted(counts, key=lambda name: -counts[name]))


def _table_line(metric: str, scores: list[str], count: str) -> str:
    return f"{metric}{''.join(f'{score:>7}' for score in scores)}{count:>11}"


def skipped_lines(reasons: dict[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for metric, reason in reasons.items():
        by_reason.setdefault(reason, []).append(metric)
    return [f"{', '.join(metrics)}: {reason}" for reason, metrics in by_reason.items()]


def _worst_lines(rows: list[Row], metric: str) -> Iterator[str]:
    yield from ("", f"Worst rows by {metric}")
    for row in rows:
        if (score := row["metrics"].get(metric)) is None:
            continue
        yield f"  {score_text(score)}  row_id {row['row_id']}  {row['diagnosis']}"
        yield f"    Q: {excerpt(row['user_input'])}"
        if row["response"] is not None:
            yield f"    A: {excerpt(row['response'])}"
        claims = row["evidence"].get(metric, {}).get("claims", [])
        unsupported = [claim for claim in claims if not claim["supported"]]
        for claim in sorted(unsupported, key=lambda claim: claim.get("confidence", 0))[:CLAIMS_SHOWN]:
            yield f"    {'In doubt' if is_doubtful(claim) else 'Unsupported'}: {excerpt(claim['text'])}"
