"""Works out the ids of the documents that the model was given.

A ranking with a gap would show a document as missed that may have been found. So it is whole, or there is none.
"""

from collections.abc import Iterable

from evalsvc.scoring.text import storable
from tracking.extraction.overrides import CONTEXTS, stated_documents, stated_ids
from tracking.extraction.query import DocumentIds
from tracking.extraction.steps import SEARCHES, Batch, Kind, Step, documents_of
from tracking.extraction.tree import Tree


def document_ids(tree: Tree, found: list[str] | None, contexts: Iterable[str]) -> DocumentIds | None:
    """What the app states wins over the ranking that was found."""
    stated = stated_ids(tree)
    ranked = found if stated is None else stated
    if ranked is None:
        return None
    by_text = {storable(text): storable(id_) for text, id_ in _ids_by_text(tree).items()} if ranked else {}
    return DocumentIds(ranked=list(map(storable, ranked)), of_contexts=[by_text.get(text, "") for text in contexts])


def ranking_of(tree: Tree, batches: list[Batch]) -> list[str] | None:
    """The ids of the batches that were chosen as contexts."""
    searches = tree.outermost(tree.outside_checks(tree.of_kind(*SEARCHES)))
    is_stated = any(batch.attribute == CONTEXTS for batch in batches)
    if not is_stated and any(step.ids and not step.documents for step in searches):
        return _without_texts(searches)
    by_text = _ids_by_text(tree)
    by_search = {} if is_stated else {step.span.span_id: step.ids for step in searches}
    ranked: list[str] = []
    for batch in batches:
        ids = by_search.get(batch.span.span_id) or [by_text.get(text, "") for text in batch.value]
        if all(ids):
            ranked += ids
        # What another tool said, such as the state of an order, is no document of the index, and leaves no gap.
        elif any(ids) or is_stated or batch.span.span_id in by_search:
            return None
    return ranked or None


def _ids_by_text(tree: Tree) -> dict[str, str]:
    """A reranker or the app may pass a text on without its id. The first to name a text wins."""
    found = [document for step in tree.steps for document in documents_of(step)]
    return {document.text: document.id for document in reversed([*stated_documents(tree), *found]) if document.id}


def _without_texts(searches: list[Step]) -> list[str] | None:
    """For a sender that hides its documents' text, or records none."""
    ranked: list[str] = []
    for step in searches:
        result = step.documents or step.no_hits
        if not step.ids and (not result or result.value):
            return None
        ranked = [*(() if step.kind is Kind.RERANKER else ranked), *(step.ids or ())]
    return ranked
