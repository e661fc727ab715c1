"""Ragas's nine metrics."""

from collections.abc import Awaitable, Callable
from typing import Any

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.metrics import ragas_costs as costs
from evalsvc.scoring.metrics.metric import Metric


def _scorer(name: str) -> Callable[..., Awaitable[Cell]]:
    async def score(*models: Any, **inputs: Any) -> Cell:
        # Imported here so that web processes never load Ragas.
        from evalsvc.scoring.metrics import ragas_scorers

        cell: Cell = await getattr(ragas_scorers, name)(*models, **inputs)
        return cell

    return score


METRICS = (
    Metric(
        "faithfulness",
        ("user_input", "response", "retrieved_contexts"),
        "The share of the answer's claims that the contexts support.",
        _scorer("faithfulness"),
        calls=costs.faithfulness,
    ),
    Metric(
        "response_relevancy",
        ("user_input", "response"),
        "How directly the answer addresses the question.",
        _scorer("response_relevancy"),
        calls=costs.response_relevancy,
        embeds=costs.question_and_its_echo,
    ),
    Metric(
        "context_relevance",
        ("user_input", "retrieved_contexts"),
        "Whether the contexts hold what the question needs.",
        _scorer("context_relevance"),
        calls=costs.context_relevance,
    ),
    Metric(
        "noise_sensitivity",
        ("user_input", "response", "retrieved_contexts", "reference"),
        "The share of the answer's claims that are wrong and were taken from a relevant context.",
        _scorer("noise_sensitivity"),
        higher_is_better=False,
        calls=costs.noise_sensitivity,
    ),
    Metric(
        "answer_correctness",
        ("user_input", "response", "reference"),
        "Agreement with the reference: three parts facts, one part meaning.",
        _scorer("answer_correctness"),
        calls=costs.answer_correctness,
        embeds=costs.answer_and_reference,
    ),
    Metric(
        "semantic_similarity",
        ("response", "reference"),
        "How close the answer is to the reference in meaning.",
        _scorer("semantic_similarity"),
        embeds=costs.answer_and_reference,
    ),
    Metric(
        "factual_correctness",
        ("response", "reference"),
        "How well the claims of the answer and the reference match, as an F1 score.",
        _scorer("factual_correctness"),
        calls=costs.factual_correctness,
    ),
    Metric(
        "context_precision",
        ("user_input", "retrieved_contexts", "reference"),
        "Whether the useful contexts are ranked first.",
        _scorer("context_precision"),
        calls=costs.context_precision,
    ),
    Metric(
        "context_recall",
        ("user_input", "retrieved_contexts", "reference"),
        "The share of the reference's claims that the contexts support.",
        _scorer("context_recall"),
        calls=costs.context_recall,
    ),
)
