"""What one span says, in terms that no convention owns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from evalsvc.scoring.text import storable
from tracking.extraction.messages import SpanMessage
from tracking.extraction.query import Source, Tokens
from tracking.otlp.spans import Span

T = TypeVar("T")


class Kind(Enum):
    CHAIN = auto()  # Anything that takes the user's input and runs other steps: a workflow, a task, an agent.
    LLM = auto()
    RETRIEVER = auto()
    RERANKER = auto()
    TOOL = auto()
    EMBEDDING = auto()
    CHECK = auto()  # A guardrail or an evaluator.
    OTHER = auto()  # Known to be none of these, such as a template or a parser, whatever else its attributes suggest.


# What happens inside these serves the query, and is not addressed to the user.
ASIDES = (Kind.RETRIEVER, Kind.RERANKER, Kind.TOOL, Kind.EMBEDDING, Kind.CHECK)
SEARCHES = (Kind.RETRIEVER, Kind.RERANKER)


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T
    span: Span
    attribute: str

    @property
    def source(self) -> Source:
        return Source(span_id=self.span.span_id, span=storable(self.span.name), attribute=self.attribute)


# The texts that one step found.
Batch = Found[list[str]]


@dataclass(frozen=True)
class Document:
    """A reranker may give only the id."""

    text: str = ""
    id: str = ""


@dataclass(frozen=True)
class Step:
    span: Span
    kind: Kind | None = None
    # The text that the step was given, and the text that it returned.
    question: Found[str] | None = None
    answer: Found[str] | None = None
    # All that a model was given.
    prompt: Found[list[SpanMessage]] | None = None
    # The output is the frames of a stream, and this is the text in them.
    streamed: Found[str] | None = None
    # A tool's or a search's output as it stands.
    result: Found[str] | None = None
    # An empty list means that the step returned no documents, and None that it does not say.
    documents: Found[list[Document]] | None = None
    # Those of a search's documents, with or without a text, if each has one.
    ids: list[str] | None = None
    # The sender writes something for each document that is found, and this span has none of it.
    no_hits: Found[list[Document]] | None = None
    model: Found[str] | None = None
    tokens: Found[Tokens] | None = None
    # The question is a message to a model, so it may be a template around the user's words.
    prompted: bool = False
    # Input and output are bare text, which is how an app reports a query by hand.
    plain: bool = False
    # The input is a batch of documents.
    takes_documents: bool = False
    # Its kind or its name says that it looks for documents.
    searches: bool = False
    # The placeholder that stood where its question, its answer or a document should be.
    hidden: str = ""
    masks_documents: bool = False


def find(span: Span, read: Callable[[Any], T | None], *attributes: str) -> Found[T] | None:
    """Read the first of these attributes that `read` can make sense of."""
    for attribute in attributes:
        if attribute in span.attributes and (value := read(span.attributes[attribute])) is not None:
            return Found(value, span, attribute)
    return None


def found(value: T | None, span: Span, attribute: str) -> Found[T] | None:
    return None if value is None else Found(value, span, attribute)


def span_ids(steps: Iterable[Step]) -> set[str]:
    return {step.span.span_id for step in steps}


def documents_of(step: Step) -> list[Document]:
    return step.documents.value if step.documents else []
