"""The groups as the API and the pages show them."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Case, Expression, Q, QuerySet, When

from evalsvc.core.data.metadata import MetadataText
from evalsvc.core.data.selectors import score_of
from evalsvc.core.groups.tallies import MAX_GROUPS, Tally, tally
from evalsvc.core.means import interval_of_mean
from evalsvc.scoring.metrics import in_order
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.statistics.groups import Sums, clearly_lower

# Empty answers have no scores to be low, so the diagnoses are tested too. No metric can have this name.
PASSES = "diagnosed ok"


def break_down(
    samples: QuerySet[Any], key: str, catalogue: Mapping[str, Metric], only: Mapping[str, Q] | None = None
) -> dict[str, Any]:
    tallies = tally(samples, MetadataText(key), score_columns(catalogue, only or {}), most=MAX_GROUPS)
    shown = sum(group.count for group in tallies.groups.values())
    named = sum(value is not None for value in tallies.groups)
    scored = with_scores(catalogue, tallies.whole)
    return {
        "by": key,
        "groups": worst_first(tallies.groups, tallies.whole, scored),
        "overall": figures(tallies.whole, scored),
        "left_out": {"groups": tallies.values - named, "count": tallies.whole.count - shown},
    }


def score_columns(catalogue: Mapping[str, Metric], only: Mapping[str, Q]) -> dict[str, Expression]:
    """`only` says which samples' scores count, for any metric on which not all do."""
    scores: dict[str, Expression] = {name: score_of(name) for name in in_order(catalogue)}
    return scores | {name: Case(When(counted, then=scores[name])) for name, counted in only.items() if name in scores}


def with_scores(catalogue: Mapping[str, Metric], whole: Tally) -> dict[str, Metric]:
    return {name: catalogue[name] for name, sums in whole.scores.items() if sums.count}


def worst_first(
    groups: Mapping[str | None, Tally], overall: Tally, metrics: Mapping[str, Metric]
) -> list[dict[str, Any]]:
    whole = _measures(overall, metrics)
    measures = {value: _measures(group, metrics) for value, group in groups.items()}
    lower = dict(zip(measures, clearly_lower(list(measures.values()), whole), strict=True))

    def badness(value: str | None) -> tuple[bool, float, float]:
        shortfalls = {name: whole[name].mean - sums.mean for name, sums in measures[value].items()}
        return bool(lower[value]), shortfalls.get(PASSES, 0), sum(shortfalls.values())

    return [
        {
            "value": value,
            **figures(groups[value], metrics),
            "worse_on": [name for name in lower[value] if name != PASSES],
            "more_problems": PASSES in lower[value],
        }
        for value in sorted(measures, key=badness, reverse=True)
    ]


def _measures(group: Tally, metrics: Mapping[str, Metric]) -> dict[str, Sums]:
    """All that a group is tested on, turned so that higher is better."""
    measures = {PASSES: group.passes}
    for name, metric in metrics.items():
        measures[name] = group.scores[name] if metric.higher_is_better else group.scores[name].negated()
    return {name: sums for name, sums in measures.items() if sums.count}


def figures(group: Tally, metrics: Mapping[str, Metric]) -> dict[str, Any]:
    return {
        "count": group.count,
        "metrics": {name: _mean(name, group.scores[name]) for name in metrics},
        "diagnoses": dict(sorted(group.diagnoses.items(), key=lambda counted: -counted[1])),
        "problems": round(1 - group.passes.mean, 6) if group.diagnoses else None,
        **({"small_talk": group.small_talk} if group.small_talk else {}),
    }


def _mean(metric: str, sums: Sums) -> dict[str, Any]:
    if not sums.count:
        return {"mean": None, "ci95": None, "count": 0}
    variance = sums.spread * sums.count / max(sums.count - 1, 1)
    ci95 = interval_of_mean(metric, sums.count, sums.mean, variance)
    return {"mean": round(sums.mean, 6), "ci95": ci95, "count": sums.count}
