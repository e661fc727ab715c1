"""Sets the documents that were retrieved against those that were wanted."""

from dataclasses import dataclass

from evalsvc.core.models import ScoredSample
from tracking.models import Trace


@dataclass(frozen=True)
class Document:
    id: str
    wanted: bool
    # Counted from 1, as the metrics count it: a repeated id stands where it first came. None if it was missed.
    rank: int | None = None
    # The number of the first context that shows its text.
    context: int | None = None


@dataclass(frozen=True)
class Documents:
    retrieved: list[Document]
    missed: list[Document]
    # One for each context, and None for one that has no id.
    of_contexts: list[Document | None]

    @property
    def found(self) -> list[Document]:
        return [document for document in self.retrieved if document.wanted]

    @property
    def wanted(self) -> list[Document]:
        return self.missed + self.found


def documents_of(scored: ScoredSample) -> Documents:
    """Where the retrieved ids are not known, none is called missed."""
    sample = scored.sample
    ranked, wanted = sample.retrieved_context_ids, dict.fromkeys(sample.reference_context_ids or ())
    context_ids = _context_ids(scored, ranked or ())
    numbers = {id_: number for number, id_ in reversed(list(enumerate(context_ids, start=1)))}
    retrieved = {
        id_: Document(id_, id_ in wanted, rank, numbers.get(id_))
        for rank, id_ in enumerate(dict.fromkeys(ranked or ()), start=1)
    }
    missed = [] if ranked is None else [Document(id_, wanted=True) for id_ in wanted if id_ not in retrieved]
    return Documents(list(retrieved.values()), missed, [retrieved.get(id_) if id_ else None for id_ in context_ids])


def _context_ids(scored: ScoredSample, ranked: tuple[str, ...]) -> list[str]:
    """Lists of different lengths do not say which id is whose."""
    if isinstance(scored, Trace) and scored.document_ids and tuple(scored.document_ids["ranked"]) == ranked:
        return list(scored.document_ids["of_contexts"])
    count = len(scored.retrieved_contexts)
    return list(ranked) if len(ranked) == count else [""] * count
