"""The catalogue of metrics."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evalsvc.scoring.metrics import own, ragas, refusal, retrieval
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from evalsvc.scoring.metrics.metric import Metric

# A new metric's module is listed here, and nowhere else. The order only decides how they are shown.
METRICS = {metric.name: metric for module in (ragas, retrieval, refusal) for metric in module.METRICS}
# A job accounts for each of these, as computed or skipped. Others appear only when computed or asked for.
STANDARD = tuple(metric.name for metric in ragas.METRICS)


def catalogue(definitions: Mapping[str, own.Definition]) -> dict[str, Metric]:
    """The built-in metrics, and then these."""
    return METRICS | {name: own.defined(name, definitions[name]) for name in sorted(definitions)}


def in_order(names: Iterable[str]) -> list[str]:
    """Users' own come last."""
    given = set(names)
    return [name for name in METRICS if name in given] + sorted(given.difference(METRICS))


def lead_metric(metrics: Sequence[str], summary: Mapping[str, Any] | None) -> str:
    """The metric that best finds a job's bad rows, of those that have scores."""
    scored = [name for name in metrics if summary and summary[name]["count"]] or metrics
    # Most queries have no thumb.
    first = next((name for name in scored if name != USER_FEEDBACK), STANDARD[0])
    return next((name for name in ("faithfulness", "answer_correctness") if name in scored), first)
