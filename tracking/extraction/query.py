"""What extraction gives."""

from dataclasses import dataclass
from typing import TypedDict

from evalsvc.scoring.samples import Sample


class Tokens(TypedDict):
    prompt: int | None
    completion: int | None
    total: int | None


class Source(TypedDict):
    span_id: str
    span: str
    attribute: str


class Said(TypedDict):
    role: str
    content: str


# The earlier turns of a conversation, oldest first.
History = list[Said]


class DocumentIds(TypedDict):
    # In the order of retrieval. It may name documents whose text was hidden, or was the same as another's.
    ranked: list[str]
    # One for each of the query's contexts, and empty for one that has none.
    of_contexts: list[str]


@dataclass(frozen=True)
class Query:
    """Every text in it can be stored in either database, and every count fits 63 bits."""

    sample: Sample
    start_ns: int
    latency_ms: float
    failed: bool
    error: str | None
    model: str | None
    tokens: Tokens | None
    metadata: dict[str, str]
    # For each field that was found, where it came from. Contexts and tokens can come from several spans.
    sources: dict[str, list[Source]]
    # What the sender's limits or masks took from it, and what to set.
    loss: str | None = None
    document_ids: DocumentIds | None = None
    history: History | None = None


class NotAQueryError(Exception):
    """The message tells the user, in a sentence, why the trace holds nothing to score."""
