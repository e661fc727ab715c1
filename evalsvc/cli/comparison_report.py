"""A comparison as plain text."""

from collections.abc import Iterator

from evalsvc.cli.report import score_text, section
from evalsvc.cli.terminal import excerpt
from evalsvc_sdk import Agreement, ChangedRow, Comparison

ROWS_SHOWN = 20


def comparison_lines(comparison: Comparison, every_row: bool) -> Iterator[str]:
    limit = None if every_row else ROWS_SHOWN
    yield f"Questions paired: {comparison['paired_rows']}"
    yield ""
    yield from _metrics(comparison)
    yield from section("Warnings", comparison["warnings"])
    if agreement := comparison.get("agreement"):
        yield from section("Two judges on the same answers", list(_agreement(agreement, limit)))
    for heading, rows in (("Losses", comparison["losses"]), ("Gains", comparison["gains"])):
        lines = [line for row in rows[:limit] for line in _changed(row)]
        yield from section(f"{heading}: {len(rows)}", lines + _more(len(rows), limit))
    for side, row_ids in comparison["unpaired_rows"].items():
        lines = [f"row_id {', '.join(map(str, row_ids[:limit]))}"] if row_ids else []
        yield from section(f"Only in the {side}: {len(row_ids)}", lines + _more(len(row_ids), limit))
    yield from ("", f"Outcome: {comparison['outcome']}")
    if comparison["outcome"] == "holds":
        yield f"  No metric is worse by {comparison['tolerance']:g} or more."
    yield from (f"  {reason}" for reason in comparison["regressions"] + comparison["doubts"])


def _metrics(comparison: Comparison) -> Iterator[str]:
    yield f"{'Metric':<19}{'baseline':>10}{'candidate':>11}{'delta':>8}  {'95% interval':<18}{'pairs':>5}  verdict"
    for name, metric in comparison["metrics"].items():
        delta = "-" if metric["delta"] is None else f"{metric['delta']:+.3f}"
        interval = "[{:+.3f}, {:+.3f}]".format(*metric["ci95"]) if metric["ci95"] else "-"
        means = f"{score_text(metric['baseline']):>10}{score_text(metric['candidate']):>11}"
        yield f"{name:<19}{means}{delta:>8}  {interval:<18}{metric['count']:>5}  {metric['verdict']}"


def _agreement(agreement: Agreement, limit: int | None) -> Iterator[str]:
    same, differing, unknown = agreement["same_diagnosis"], agreement["disagreements"], agreement["undiagnosed"]
    yield f"Diagnoses: {same} the same, {len(differing)} different, {unknown} unknown."
    for row in differing[:limit]:
        yield f"row_id {row['candidate_row_id']}  {excerpt(row['user_input'])}"
        yield f"  {row['baseline']} in the baseline, {row['candidate']} in the candidate"
    yield from _more(len(differing), limit)


def _changed(change: ChangedRow) -> Iterator[str]:
    before, after = change["baseline"], change["candidate"]
    moved = f" (was {before['row_id']})" if before["row_id"] != after["row_id"] else ""
    lost = [f"lost: {change['reason']}"] if change["reason"] else []
    deltas = [f"{name} {delta:+.2f}" for name, delta in change["deltas"].items()]
    yield f"row_id {after['row_id']}{moved}  {excerpt(change['user_input'])}"
    yield f"  {', '.join(lost + deltas) or 'won back'}"
    if before["response"] == after["response"]:
        yield "  The answer is the same."
    else:
        yield f"  Was: {excerpt(before['response']) or '(empty)'}"
        yield f"  Now: {excerpt(after['response']) or '(empty)'}"


def _more(total: int, limit: int | None) -> list[str]:
    return [f"... and {total - limit} more, which --all shows."] if limit and total > limit else []
