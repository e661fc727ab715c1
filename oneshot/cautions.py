"""Says what a completed job's means leave out, and what drags them down unfairly."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from evalsvc.scoring.cells import JUDGE_FAULTS, NullReason
from evalsvc.scoring.metrics import METRICS

CAUSES = {
    NullReason.JUDGE_ERROR: "the judge failed on {:,}",
    NullReason.INVALID_REPLY: "the judge's reply was unusable for {:,}",
    NullReason.TOO_LONG: "the text was too long for the judge in {:,}",
    NullReason.UNREADABLE_LANGUAGE: "the judge could not read the language of {:,}",
}


def cautions(summary: dict[str, Any], analysis: dict[str, Any], rows: int) -> Iterator[str]:
    nulls = sum((Counter(metric["nulls"]) for metric in analysis["metrics"].values()), Counter())
    if unjudged := sum(nulls[reason] for reason in JUDGE_FAULTS):
        asked = unjudged + sum(metric["count"] for metric in summary.values())
        causes = "; ".join(CAUSES[reason].format(nulls[reason]) for reason in JUDGE_FAULTS if nulls[reason])
        yield f"{unjudged:,} of {asked:,} scores are missing, and the means leave them out: {causes}."
    if invalid := [name for name, metric in analysis["metrics"].items() if NullReason.INVALID_VALUE in metric["nulls"]]:
        values = f"{nulls[NullReason.INVALID_VALUE]:,} of the values for {', '.join(invalid)}"
        yield f"The means leave out {values}. Each must be a boolean or a number from 0 to 1."
    if unscored := [name for name, metric in summary.items() if not metric["count"]]:
        yield f"No row has a score for {', '.join(unscored)}."
    if empty := analysis.get("empty_answers"):
        yield f"The answer is empty on {empty:,} of {rows:,} rows, which the metrics that read it leave out."
    small_talk_by_metric = [metric["nulls"].get(NullReason.SMALL_TALK, 0) for metric in analysis["metrics"].values()]
    if small_talk := max(small_talk_by_metric, default=0):
        yield (
            f"The user only makes small talk on {small_talk:,} of {rows:,} rows, which the judged metrics leave out. "
            f"The app returned the courtesy on {analysis.get('small_talk', 0):,}: those are OK, and any others unknown."
        )
    if costs := "; ".join(_costs_of_refusals(summary, analysis)):
        yield f"Right refusals are scored like any answer, and worsen these means: {costs}."


def _costs_of_refusals(summary: dict[str, Any], analysis: dict[str, Any]) -> Iterator[str]:
    for name, metric in analysis["metrics"].items():
        if not (count := metric.get("scored_refusals")):
            continue
        mean, without = summary[name]["mean"], metric.get("mean_without_refusals")
        if without is None:
            if mean != (1 if METRICS[name].higher_is_better else 0):
                yield f"{name} is {mean:.3f}, on nothing but {count:,} of them"
        elif round(without - mean if METRICS[name].higher_is_better else mean - without, 3) > 0:
            yield f"{name} is {mean:.3f} with {count:,} of them, and {without:.3f} without"
