"""Says what a completed job's means leave out."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from evalsvc.scoring.samples import JUDGE_FAULTS, NullReason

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
    if unscored := [name for name, metric in summary.items() if not metric["count"]]:
        yield f"No row has a score for {', '.join(unscored)}."
    if empty := analysis.get("empty_answers"):
        yield f"The answer is empty on {empty:,} of {rows:,} rows, which the metrics that read it leave out."
