"""The nine metrics, and the columns that each one reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metric:
    name: str
    inputs: tuple[str, ...]
    meaning: str
    higher_is_better: bool = True


METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "faithfulness",
            ("user_input", "response", "retrieved_contexts"),
            "The share of the answer's claims that the contexts support.",
        ),
        Metric(
            "response_relevancy",
            ("user_input", "response"),
            "How directly the answer addresses the question.",
        ),
        Metric(
            "context_relevance",
            ("user_input", "retrieved_contexts"),
            "Whether the contexts hold what the question needs.",
        ),
        Metric(
            "noise_sensitivity",
            ("user_input", "response", "retrieved_contexts", "reference"),
            "The share of the answer's claims that are wrong and were taken from a relevant context.",
            higher_is_better=False,
        ),
        Metric(
            "answer_correctness",
            ("user_input", "response", "reference"),
            "Agreement with the reference: three parts facts, one part meaning.",
        ),
        Metric(
            "semantic_similarity",
            ("response", "reference"),
            "How close the answer is to the reference in meaning.",
        ),
        Metric(
            "factual_correctness",
            ("response", "reference"),
            "How well the claims of the answer and the reference match, as an F1 score.",
        ),
        Metric(
            "context_precision",
            ("user_input", "retrieved_contexts", "reference"),
            "Whether the useful contexts are ranked first.",
        ),
        Metric(
            "context_recall",
            ("user_input", "retrieved_contexts", "reference"),
            "The share of the reference's claims that the contexts support.",
        ),
    )
}


def lead_metric(metrics: Sequence[str], summary: Mapping[str, Any] | None) -> str:
    """The metric that best finds a job's bad rows, of those that have scores."""
    scored = [name for name in metrics if summary and summary[name]["count"]] or metrics
    return next((name for name in ("faithfulness", "answer_correctness") if name in scored), scored[0])
