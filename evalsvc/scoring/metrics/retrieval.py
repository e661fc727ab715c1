"""How well the retriever found the documents that are known to be right. These are trec_eval's, and need no judge."""

import math
from collections.abc import Callable, Sequence

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.columns import ID_COLUMNS
from evalsvc.scoring.metrics.metric import Metric

MOST_MISSED_SHOWN = 20

# It takes whether each retrieved document is a right one, in ranked order, and how many right ones there are.
Measure = Callable[[Sequence[bool], int], float]


def recall(hits: Sequence[bool], right: int) -> float:
    return sum(hits) / right


def precision(hits: Sequence[bool], _: int) -> float:
    return sum(hits) / len(hits) if hits else 0


def reciprocal_rank(hits: Sequence[bool], _: int) -> float:
    return 1 / (hits.index(True) + 1) if any(hits) else 0


def ndcg(hits: Sequence[bool], right: int) -> float:
    return _discounted_gain(hits) / _discounted_gain([True] * right)


def _discounted_gain(hits: Sequence[bool]) -> float:
    return sum(hit / math.log2(rank + 1) for rank, hit in enumerate(hits, start=1))


def _metric(name: str, measure: Measure, meaning: str) -> Metric:
    async def score(*_: object, retrieved_context_ids: Sequence[str], reference_context_ids: Sequence[str]) -> Cell:
        # A repeated id counts once, where it first stands.
        retrieved, right = dict.fromkeys(retrieved_context_ids), dict.fromkeys(reference_context_ids)
        missed = [each for each in right if each not in retrieved]
        evidence = {"missed": missed[:MOST_MISSED_SHOWN]} if missed and measure is recall else {}
        return Cell(measure([each in right for each in retrieved], len(right)), evidence=evidence)

    return Metric(name, ID_COLUMNS, meaning, score)


METRICS = (
    _metric("retrieval_recall", recall, "The share of the right documents that were retrieved."),
    _metric("retrieval_precision", precision, "The share of the retrieved documents that are right."),
    _metric("retrieval_mrr", reciprocal_rank, "One over the rank of the first right document."),
    _metric("retrieval_ndcg", ndcg, "How near the top the right documents are, against the best possible order."),
)
