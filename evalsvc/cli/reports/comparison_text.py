"""Comparisons and rankings as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evalsvc.cli.reports.plain import section, with_interval
from evalsvc.params import param_text
from evalsvc_sdk import (
    Agreement,
    ChangedRow,
    ComparedGroup,
    Comparison,
    MetricComparison,
    RankedRun,
    RankedScore,
    Ranking,
)
from evalsvc_sdk.text import aligned, delta_text, excerpt, interval_text, moves_text, score_text

ROWS_SHOWN = 20
NAME_CHARS = 60

# A header, and then the rows.
Table = list[list[str]]


def comparison_lines(comparison: Comparison, every_row: bool) -> Iterator[str]:
    limit = None if every_row else ROWS_SHOWN
    yield f"Questions paired: {comparison['paired_rows']}"
    yield ""
    yield from aligned(metrics_table(comparison))
    yield from _groups(comparison, limit)
    yield from section("Warnings", comparison["warnings"])
    if agreement := comparison.get("agreement"):
        yield from section("Two judges on the same answers", list(_agreement(agreement, limit)))
    yield from _changes("Losses", comparison["losses"], limit)
    yield from _changes("Gains", comparison["gains"], limit)
    for side, row_ids in comparison["unpaired_rows"].items():
        lines = [f"row_id {', '.join(map(str, row_ids[:limit]))}"] if row_ids else []
        yield from section(f"Only in the {side}: {len(row_ids)}", lines + _more(len(row_ids), limit))
    yield from ("", f"Outcome: {comparison['outcome']}")
    if comparison["outcome"] == "holds":
        yield f"  No metric is worse by {comparison['tolerance']:g} or more."
    yield from (f"  {reason}" for reason in comparison["regressions"] + comparison["doubts"])


def brief_lines(comparison: Comparison, limit: int) -> Iterator[str]:
    """What follows a verdict that has been given already."""
    yield from ("", row_counts(comparison))
    yield from _changes("Losses", comparison["losses"], limit)
    yield from ("", *aligned(metrics_table(comparison)))
    yield from _groups(comparison, limit)
    yield from section("Warnings", comparison["warnings"])


def ranking_lines(ranking: Ranking) -> Iterator[str]:
    """A block for each run, since a column for each metric would be wider than a terminal."""
    names = run_names(ranking)
    yield ranking_caption(ranking)
    for place, run in enumerate(ranking["runs"], 1):
        lost = f"{run['lost_rows']} of {run['rows']} rows lost"
        about = [f"{place}. {names[run['position']]}", _params(run["params"]), lost]
        scores = [[name, _ranked(score)] for name, score in run["metrics"].items()]
        yield from section("  ".join(filter(None, about)), aligned(scores))
    yield from section("Warnings", ranking["warnings"])


def row_counts(comparison: Comparison) -> str:
    losses, gains = len(comparison["losses"]), len(comparison["gains"])
    return f"Questions paired: {comparison['paired_rows']:,}. Rows that got worse: {losses:,}. Better: {gains:,}."


def metrics_table(comparison: Comparison) -> Table:
    def cells(metric: MetricComparison) -> list[str]:
        means = [score_text(metric["baseline"]), score_text(metric["candidate"])]
        interval = interval_text(metric["ci95"], "+")
        return [*means, delta_text(metric["delta"]), interval, str(metric["count"]), metric["verdict"]]

    header = ["Metric", "baseline", "candidate", "delta", "95% interval", "pairs", "verdict"]
    return [header, *([name, *cells(metric)] for name, metric in comparison["metrics"].items())]


def groups_table(groups: Sequence[ComparedGroup]) -> Table:
    def cells(group: ComparedGroup) -> list[str]:
        value = "(without the key)" if group["value"] is None else excerpt(group["value"], NAME_CHARS) or "(empty)"
        clear = [
            f"{name} {metric['verdict']} ({delta_text(metric['delta'])})"
            for name, metric in group["metrics"].items()
            if metric["verdict"] != "no_clear_difference"
        ]
        # Lost rows move no metric.
        found = ", ".join(clear) or " ".join(group["regressions"] + group["doubts"]) or "no clear change"
        return [group["outcome"], value, f"{group['paired_rows']:,}", excerpt(found)]

    return [["Outcome", "group", "pairs", "finding"], *map(cells, groups)]


def ranking_caption(ranking: Ranking) -> str:
    order = f", best first by {ranking['sorted_by']}" if ranking["sorted_by"] else ""
    lower = [name for name, metric in ranking["metrics"].items() if not metric["higher_is_better"]]
    directions = f" Lower is better for {', '.join(lower)}." if lower else ""
    return f"{len(ranking['runs'])} runs on {ranking['questions']:,} questions{order}.{directions}"


def ranking_table(ranking: Ranking) -> Table:
    names = run_names(ranking)

    def cells(run: RankedRun) -> list[str]:
        scores = [_ranked(run["metrics"][name]) if name in run["metrics"] else "-" for name in ranking["metrics"]]
        return [names[run["position"]], _params(run["params"]), f"{run['lost_rows']} of {run['rows']}", *scores]

    return [["Run", "params", "rows lost", *ranking["metrics"]], *map(cells, ranking["runs"])]


def run_names(ranking: Ranking) -> dict[int, str]:
    """By position. Runs that share a name are numbered as the ranking's warnings number them."""
    names = {run["position"]: excerpt(run["name"], NAME_CHARS) for run in ranking["runs"]}
    if len(set(names.values())) < len(names):
        names |= {position: f"{name} (run {position + 1})" for position, name in names.items() if position}
    return names | {0: f"{names[0]} (baseline)"}


def _params(params: Mapping[str, Any]) -> str:
    return excerpt(", ".join(f"{key}={excerpt(param_text(value), NAME_CHARS)}" for key, value in params.items()))


def _ranked(score: RankedScore) -> str:
    missing = f", {score['missing']} missing" if score["missing"] else ""
    return f"{with_interval(score['mean'], score['ci95'])} {score['verdict']}{missing}"


def _groups(comparison: Comparison, limit: int | None) -> list[str]:
    if not (groups := comparison.get("groups")):
        return []
    lines = aligned(groups_table(groups[:limit])) + _more(len(groups), limit)
    return section(f"By {excerpt(comparison['by'])}, worst first", lines)


def _agreement(agreement: Agreement, limit: int | None) -> Iterator[str]:
    same, differing, unknown = agreement["same_diagnosis"], agreement["disagreements"], agreement["undiagnosed"]
    yield f"Diagnoses: {same} the same, {len(differing)} different, {unknown} unknown."
    for row in differing[:limit]:
        yield f"row_id {row['candidate_row_id']}  {excerpt(row['user_input'])}"
        yield f"  {row['baseline']} in the baseline, {row['candidate']} in the candidate"
    yield from _more(len(differing), limit)


def _changes(heading: str, rows: Sequence[ChangedRow], limit: int | None) -> list[str]:
    lines = [line for row in rows[:limit] for line in _changed(row)]
    return section(f"{heading}: {len(rows)}", lines + _more(len(rows), limit))


def _changed(change: ChangedRow) -> Iterator[str]:
    before, after = change["baseline"], change["candidate"]
    moved = f" (was {before['row_id']})" if before["row_id"] != after["row_id"] else ""
    yield f"row_id {after['row_id']}{moved}  {excerpt(change['user_input'])}"
    yield f"  {moves_text(change)}"
    if before["response"] == after["response"]:
        yield "  The answer is the same."
    else:
        yield f"  Was: {excerpt(before['response']) or '(empty)'}"
        yield f"  Now: {excerpt(after['response']) or '(empty)'}"


def _more(total: int, limit: int | None) -> list[str]:
    return [f"... and {total - limit} more, which --all shows as text."] if limit and total > limit else []
