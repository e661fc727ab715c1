"""Decides which metrics a dataset allows, and which cells need no judge."""

from collections.abc import Collection
from dataclasses import dataclass

from evalsvc.scoring.metrics import METRICS, STANDARD
from evalsvc.scoring.samples import ID_COLUMNS, NullReason, Sample, is_blank


@dataclass(frozen=True)
class Plan:
    metrics: tuple[str, ...]
    skipped: dict[str, str]


def plan(columns: Collection[str], wanted: Collection[str] | None = None) -> Plan:
    """Choose the wanted metrics whose columns are all there, and say why each other one is left out."""
    skipped = {}
    for name, metric in METRICS.items():
        missing = [column for column in metric.inputs if column not in columns]
        if wanted is not None and name not in wanted:
            skipped[name] = "It is not among the metrics that were asked for."
        elif missing:
            skipped[name] = f"It needs {' and '.join(missing)}, which no row has."
    explained = {name: reason for name, reason in skipped.items() if name in STANDARD or name in (wanted or ())}
    return Plan(tuple(name for name in METRICS if name not in skipped), explained)


def reason_not_to_judge(sample: Sample, metric: str) -> NullReason | None:
    inputs = METRICS[metric].inputs
    if not sample.columns.issuperset(inputs):
        return NullReason.MISSING_INPUT
    if any(is_blank(getattr(sample, column)) for column in inputs if column not in ID_COLUMNS):
        return NullReason.EMPTY_INPUT
    return None
