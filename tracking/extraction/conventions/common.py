"""What the conventions share: they differ in the names of attributes more than in what these hold."""

import re
from collections.abc import Sequence
from typing import Any

from tracking.extraction import values
from tracking.extraction.payloads import answer_in, documents_in, is_batch, passage_in, question_in
from tracking.extraction.query import Tokens
from tracking.extraction.steps import Document, Found, Kind, Step, find, found
from tracking.otlp.spans import Span

# No attribute marks a tool or a function as a search, so its name has to.
SEARCH = re.compile(r"search|retriev|rerank|look_?up|knowledge|(get|fetch|find|query)_?(relevant|doc|context)")
PASSAGE_WORDS = 6


def read_payloads(span: Span, kind: Kind, inputs: Sequence[str], outputs: Sequence[str]) -> Step:
    """Read a span whose input and output are each one attribute, of any shape."""
    return Step(
        span,
        kind,
        question=find(span, question_in, *inputs),
        answer=find(span, answer_in, *outputs) if kind in (Kind.CHAIN, Kind.LLM) else None,
        documents=find(span, lambda output: _documents(span, kind, output), *outputs),
        takes_documents=kind is Kind.CHAIN and any(is_batch(span.attributes.get(name)) for name in inputs),
    )


def read_tokens(
    span: Span, prompt: Sequence[str], completion: Sequence[str], total: Sequence[str]
) -> Found[Tokens] | None:
    counts = [find(span, values.count, *names) for names in (prompt, completion, total)]
    first = next(filter(None, counts), None)
    tokens = values.tokens(*(count.value if count else None for count in counts))
    return found(tokens, span, first.attribute) if first else None


def _documents(span: Span, kind: Kind, output: Any) -> list[Document] | None:
    if kind is Kind.RERANKER:
        return documents_in(output)
    tool = span.attributes.get("ai.toolCall.name") or span.attributes.get("gen_ai.tool.name")
    searches = SEARCH.search(f"{span.name.lower()} {values.label(tool)}")
    if kind is Kind.RETRIEVER or (kind is Kind.TOOL and searches):
        # A search that joins its hits into one text gives an empty one for none.
        documents = [] if values.decoded(output) == "" else documents_in(output)
        return passage_in(output) if documents is None else documents
    if kind is Kind.TOOL:
        documents = documents_in(output) or []
        return documents if any(len(document.text.split()) >= PASSAGE_WORDS for document in documents) else None
    return documents_in(output) if kind is Kind.CHAIN and searches else None
