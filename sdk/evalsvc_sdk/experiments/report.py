"""What a reader is told about one run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from evalsvc_sdk.experiments.answers import ERROR, LATENCY
from evalsvc_sdk.experiments.functions import SCORE_PREFIX
from evalsvc_sdk.experiments.tables import Section, cell
from evalsvc_sdk.replies.comparisons import ChangedRow, Comparison
from evalsvc_sdk.replies.jobs import Result, Row
from evalsvc_sdk.text import delta_text, excerpt, interval_text, moves_text, score_text

ROWS_SHOWN = 5
ERROR_WIDTH = 160
# Those that best find a run's bad rows.
LEAD_METRICS = ("faithfulness", "answer_correctness")


def sections(
    result: Result, warnings: Sequence[str], comparison: Comparison | None, focus: Sequence[str] = ()
) -> Iterator[Section]:
    """`focus` names the metrics whose worst rows to show."""
    yield _overview(result)
    yield from _app_failures(result["rows"])
    yield _scores(result)
    yield from _function_failures(result)
    if warnings:
        yield Section("Warnings", warnings)
    if comparison:
        yield from _comparison(comparison)
    scored = [name for name, summary in result["summary"].items() if summary["count"]]
    lead = sorted(scored, key=lambda name: name not in LEAD_METRICS)[:1]
    for metric in [name for name in focus if name in scored] or lead:
        yield from _worst_rows(result, metric)


def params_text(params: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())


def _overview(result: Result) -> Section:
    latencies = [row["metadata"][LATENCY] for row in result["rows"]]
    params = f" ({params_text(result['params'])})" if result["params"] else ""
    lines = [
        f"Job {result['eval_uid']}",
        f"Latency: median {median(latencies):,.0f} ms, slowest {max(latencies):,.0f} ms",
    ]
    if empty := result["analysis"].get("empty_answers"):
        lines.append(f"Empty answers: {empty}")
    return Section(f"{result['name']}{params}: {len(latencies):,} rows", lines)


def _app_failures(rows: Sequence[Row]) -> Iterator[Section]:
    if failed := [row for row in rows if ERROR in row["metadata"]]:
        table = [
            [str(row["row_id"]), cell(row["user_input"]), excerpt(row["metadata"][ERROR], ERROR_WIDTH)]
            for row in failed[:ROWS_SHOWN]
        ]
        heading = f"The app failed on {len(failed)} of {len(rows)} rows, which count as empty answers"
        yield Section(heading + _first_few(failed), table=[["row", "question", "error"], *table])


def _scores(result: Result) -> Section:
    table = [["metric", "mean", "95% interval", "scored", "nulls"]]
    for name, summary in result["summary"].items():
        analysis = result["analysis"]["metrics"][name]
        nulls = ", ".join(f"{count} {reason}" for reason, count in analysis["nulls"].items())
        label = name if _higher_is_better(result, name) else f"{name} (lower is better)"
        scored = f"{summary['count']}/{len(result['rows'])}"
        table.append([label, score_text(summary["mean"]), interval_text(analysis["ci95"]), scored, nulls or "-"])
    return Section("Scores", table=table)


def _function_failures(result: Result) -> Iterator[Section]:
    answered = [row["metadata"] for row in result["rows"] if ERROR not in row["metadata"]]
    for name in result["summary"]:
        reasons = Counter(score for row in answered if isinstance(score := row.get(SCORE_PREFIX + name), str))
        if reasons:
            table = [[str(count), excerpt(reason, ERROR_WIDTH)] for reason, count in reasons.most_common(ROWS_SHOWN)]
            heading = f"{name} gave no boolean or number from 0 to 1 on {reasons.total()} of {len(answered)} answers"
            yield Section(heading, table=[["rows", "the function"], *table])


def _comparison(comparison: Comparison) -> Iterator[Section]:
    table = [["metric", "baseline", "now", "change", "95% interval", "pairs", "verdict"]]
    for name, metric in comparison["metrics"].items():
        means = score_text(metric["baseline"]), score_text(metric["candidate"])
        change = delta_text(metric["delta"])
        verdict = metric["verdict"].replace("_", " ")
        table.append([name, *means, change, interval_text(metric["ci95"], "+"), str(metric["count"]), verdict])
    findings = comparison["regressions"] + comparison["doubts"] + comparison["warnings"]
    yield Section(f"Against the baseline: {comparison['outcome']}", findings, table)
    if losses := comparison["losses"]:
        header = ["row", "question", "change"]
        yield Section(f"Losses: {len(losses)}{_first_few(losses)}", table=[header, *map(_loss, losses[:ROWS_SHOWN])])


def _loss(change: ChangedRow) -> list[str]:
    return [str(change["candidate"]["row_id"]), cell(change["user_input"]), moves_text(change)]


def _worst_rows(result: Result, metric: str) -> Iterator[Section]:
    perfect = 1 if _higher_is_better(result, metric) else 0
    scored = [(score, row) for row in result["rows"] if (score := row["metrics"].get(metric)) is not None]
    worst = sorted((each for each in scored if each[0] != perfect), key=lambda each: -abs(each[0] - perfect))
    table = [
        [str(row["row_id"]), score_text(score), cell(row["user_input"]), cell(row["response"] or "-")]
        for score, row in worst[:ROWS_SHOWN]
    ]
    if table:
        yield Section(f"Worst rows by {metric}", table=[["row", "score", "question", "answer"], *table])


def _higher_is_better(result: Result, metric: str) -> bool:
    return result["definitions"].get(metric, {}).get("higher_is_better", metric != "noise_sensitivity")


def _first_few(items: Sequence[object]) -> str:
    return f" (the first {ROWS_SHOWN})" if len(items) > ROWS_SHOWN else ""
