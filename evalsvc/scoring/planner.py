"""Decides which metrics a dataset allows, and which cells need no judge."""

from collections.abc import Collection
from dataclasses import dataclass

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.columns import COLUMNS, META, is_blank
from evalsvc.scoring.metrics import METRICS, STANDARD
from evalsvc.scoring.metrics.metric import Catalogue, Metric
from evalsvc.scoring.samples import Sample

NOT_ASKED_FOR = "It is not among the metrics that were asked for."
NEEDS_LLM = "A rubric needs an LLM judge: the embedded one checks facts, and cannot follow instructions."
# A user's own metric, such as one of politeness, may well be meant for small talk too.
ABOUT_QUESTIONS = frozenset(name for name, metric in METRICS.items() if metric.needs_models)


@dataclass(frozen=True)
class Plan:
    metrics: tuple[str, ...]
    skipped: dict[str, str]


def plan(
    columns: Collection[str], wanted: Collection[str] | None = None, catalogue: Catalogue = METRICS, llm: bool = True
) -> Plan:
    """Choose the wanted metrics whose columns are all there, and say why each other one is left out."""
    skipped = {}
    for name, metric in catalogue.items():
        missing = [column.removeprefix(META) for column in metric.inputs if column not in columns]
        if wanted is not None and name not in wanted:
            skipped[name] = NOT_ASKED_FOR
        elif metric.needs_llm and not llm:
            skipped[name] = NEEDS_LLM
        elif missing:
            skipped[name] = f"It needs {' and '.join(missing)}, which no row has."
    asked_for = catalogue.keys() - METRICS.keys() if wanted is None else wanted
    explained = {name: reason for name, reason in skipped.items() if name in STANDARD or name in asked_for}
    return Plan(tuple(name for name in catalogue if name not in skipped), explained)


def obstacle_in_turn(sample: Sample, metric: Metric) -> NullReason | None:
    """Why there is no question to judge the answer by: none was asked, or the judge failed to write it."""
    if metric.name in ABOUT_QUESTIONS and sample.is_small_talk:
        return NullReason.SMALL_TALK
    return sample.rewrite.null_reason if sample.rewrite and "user_input" in metric.inputs else None


def reason_not_to_judge(sample: Sample, metric: Metric) -> NullReason | None:
    if obstacle := obstacle_in_turn(sample, metric):
        return obstacle
    if not all(map(sample.has, metric.inputs)):
        return NullReason.MISSING_INPUT
    if any(is_blank(sample.value(column)) for column in metric.inputs if column in COLUMNS):
        return NullReason.EMPTY_INPUT
    return None
