"""Finds the model that wrote the answer, and adds up the tokens of all calls."""

from collections import Counter
from collections.abc import Iterable

from tracking.extraction.query import Tokens
from tracking.extraction.steps import Found, Kind
from tracking.extraction.tree import Tree


def model_of(tree: Tree, response: str | None) -> Found[str] | None:
    """The last call whose output holds the response, or else the last that was not part of a search or a check."""
    calls = sorted((step for step in tree.of_kind(Kind.LLM) if step.model), key=lambda step: step.span.start_ns)
    writers = [step for step in calls if response and step.answer and response in step.answer.value]
    main = tree.outside(calls, tree.of_kind(Kind.RETRIEVER, Kind.RERANKER, Kind.TOOL, Kind.CHECK))
    agents = tree.outermost(step for step in tree.of_kind(Kind.CHAIN) if step.model)
    candidates = tree.outside_checks(writers) or main or agents or calls
    return candidates[-1].model if candidates else None


def token_reports(tree: Tree) -> list[Found[Tokens]]:
    """One report for each real call to a model."""
    calls = [step for step in tree.of_kind(Kind.LLM) if step.tokens]
    # A wrapper repeats the usage of the call inside it, and an agent's own figure serves only when there is no other.
    calls = tree.not_holding(calls, calls)
    calls = calls or tree.outermost(step for step in tree.of_kind(Kind.CHAIN) if step.tokens)

    # Equal totals from one reporter are separate calls. From two reporters, they are one call seen twice.
    reported: Counter[tuple[str, bool, int | None]] = Counter()
    counted: Counter[int | None] = Counter()
    reports = []
    for step in calls:
        if step.tokens:
            total = step.tokens.value["total"]
            reported[key := (step.span.scope, bool(step.question or step.answer), total)] += 1
            if reported[key] > counted[total]:
                counted[total] += 1
                reports.append(step.tokens)
    return reports


def sum_of(reports: list[Found[Tokens]]) -> Tokens | None:
    if not reports:
        return None
    return Tokens(
        prompt=_sum(report.value["prompt"] for report in reports),
        completion=_sum(report.value["completion"] for report in reports),
        total=_sum(report.value["total"] for report in reports),
    )


def _sum(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
