"""Metrics that users define. A definition is a plain mapping, as the API takes it and a job keeps it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.metrics.own import column, pattern, rubric

Definition = Mapping[str, Any]

KINDS: dict[str, Callable[..., Metric]] = {"pattern": pattern.metric, "column": column.metric, "rubric": rubric.metric}
# The fields of each kind. The first is required.
FIELDS = {"pattern": ("pattern",), "column": ("column",), "rubric": ("question", "levels")}


def rule_of(definition: Definition) -> dict[str, Any]:
    return {name: definition[name] for name in ("kind", *FIELDS[definition["kind"]]) if definition.get(name)}


def defined(name: str, definition: Definition) -> Metric:
    rule = rule_of(definition)
    kind = rule["kind"]
    metric = KINDS[kind](name, *map(rule.get, FIELDS[kind]))
    return replace(
        metric,
        rule=rule,
        meaning=definition.get("meaning") or metric.meaning,
        higher_is_better=definition.get("higher_is_better", True),
    )
