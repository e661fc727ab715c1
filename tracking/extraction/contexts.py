"""Works out which documents the model was given."""

from tracking.extraction.steps import Document, Found, Kind, Step
from tracking.extraction.tree import Tree

Batch = Found[list[str]]


def contexts_of(tree: Tree) -> list[Batch]:
    """The texts of each retrieval, or of the reranking that took its place, in order."""
    batches: list[Batch] = []
    # The batches from here on have not been through a reranker.
    reranked = 0
    texts_by_id = {document.id: document.text for step in tree.of_kind(Kind.RETRIEVER) for document in _documents(step)}
    for step in _retrievals(tree):
        texts = [document.text or texts_by_id.get(document.id, "") for document in _documents(step)]
        if not step.documents or not all(texts):
            continue
        batch = Found(texts, step.span, step.documents.attribute)
        if step.kind is not Kind.RERANKER:
            batches.append(batch)
            continue
        if batches and reranked == len(batches) and set(texts) <= set(batches[-1].value):
            # Rerankers in a row narrow the same documents further.
            reranked -= 1
        batches[reranked:] = [batch]
        reranked = len(batches)
    return batches


def empty_searches(tree: Tree) -> list[Batch]:
    """The searches that left the model with no document. Empty unless every search is known to have given none."""
    steps = tree.outside(tree.steps, tree.of_kind(Kind.CHECK))
    searches = [
        step for step in steps if step.kind is Kind.RETRIEVER or (step.kind is Kind.RERANKER and step.documents)
    ]
    stand_ins = [step for step in steps if step.documents and step.kind not in (Kind.RETRIEVER, Kind.RERANKER)]
    # A tool around a retriever only puts its result into words, such as "Nothing found".
    wrappers = {step.span.span_id for step in tree.holding(stand_ins, searches)}
    outcomes: list[Batch | None] = []
    for step in tree.outermost(searches + [step for step in stand_ins if step.span.span_id not in wrappers]):
        outcome = _empty_result(tree, step)
        if outcome and step.kind is Kind.RERANKER:
            # It kept none of what had been found.
            outcomes.clear()
        outcomes.append(outcome)
    return list(filter(None, outcomes)) if all(outcomes) else []


def _empty_result(tree: Tree, search: Step) -> Batch | None:
    if search.documents:
        return None if search.documents.value else Found([], search.span, search.documents.attribute)
    if search.span.failed:
        return Found([], search.span, "status")
    # A retriever that records nothing itself may have passed on what one inside it found.
    inner = [step.documents or step.no_hits for step in tree.within(search) if step.kind is Kind.RETRIEVER]
    if search.no_hits and all(result and not result.value for result in inner):
        return Found([], search.span, search.no_hits.attribute)
    return None


def _retrievals(tree: Tree) -> list[Step]:
    """An outer retriever has merged and filtered what the inner ones found, so only the outermost count."""
    steps = [step for step in tree.outside(tree.steps, tree.of_kind(Kind.CHECK)) if step.documents]
    if any(step.kind is Kind.RETRIEVER for step in steps):
        return tree.outermost(step for step in steps if step.kind in (Kind.RETRIEVER, Kind.RERANKER))
    # With no retriever, the tools and functions that look like a search stand in.
    return tree.outermost(steps)


def _documents(step: Step) -> list[Document]:
    return step.documents.value if step.documents else []
