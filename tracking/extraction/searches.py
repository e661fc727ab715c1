"""Finds the steps that looked for documents, and tells whether they found none."""

from tracking.extraction.steps import SEARCHES, Batch, Found, Kind, Step
from tracking.extraction.tree import Tree


def empty_searches(tree: Tree) -> list[Batch]:
    """The searches that left the model with no document. Empty unless every search is known to have given none."""
    steps = tree.outside_checks(tree.steps)
    searches = [
        step for step in steps if step.kind is Kind.RETRIEVER or (step.kind is Kind.RERANKER and step.documents)
    ]
    stand_ins = [step for step in steps if step.documents and step.kind not in SEARCHES]
    # A tool around a retriever only puts its result into words, such as "Nothing found".
    stand_ins = tree.not_holding(stand_ins, searches)
    outcomes: list[Batch | None] = []
    for step in tree.outermost(searches + stand_ins):
        outcome = _empty_result(tree, step)
        if outcome and step.kind is Kind.RERANKER:
            # It kept none of what had been found.
            outcomes.clear()
        outcomes.append(outcome)
    return list(filter(None, outcomes)) if all(outcomes) else []


def _empty_result(tree: Tree, search: Step) -> Batch | None:
    if search.documents:
        return None if search.documents.value else Found([], search.span, search.documents.attribute)
    if search.masks_documents:
        return None
    if search.span.failed:
        return Found([], search.span, "status")
    # A retriever that records nothing itself may have passed on what one inside it found.
    inner = [step.documents or step.no_hits for step in tree.within(search) if step.kind is Kind.RETRIEVER]
    if search.no_hits and all(result and not result.value for result in inner):
        return Found([], search.span, search.no_hits.attribute)
    return None


def searches_of(tree: Tree) -> list[Step]:
    """The outermost steps that looked for documents, or that gave some."""
    steps = tree.outside_checks(tree.steps)
    steps = [step for step in steps if step.documents or _may_have_found(step)]
    # A function around a retriever may only pass its documents on.
    wrappers = {step.span.span_id for step in tree.holding(steps, steps) if step.kind not in SEARCHES}
    return tree.outermost(step for step in steps if step.span.span_id not in wrappers)


def _may_have_found(step: Step) -> bool:
    if step.searches:
        return bool(step.result or step.hidden)
    return step.kind is Kind.TOOL and bool(step.hidden) and not step.result
