"""What the conventions share: they differ in the names of attributes more than in what these hold."""

import re
from collections.abc import Sequence
from typing import Any

from tracking.extraction import values
from tracking.extraction.documents import documents_in, ids_in, is_batch, passage_in
from tracking.extraction.messages import SpanMessage, messages_in, prompt_in
from tracking.extraction.payloads import answer_in, prose, question_in
from tracking.extraction.query import Tokens
from tracking.extraction.steps import Document, Found, Kind, Step, find, found
from tracking.extraction.streams import streamed_text
from tracking.otlp.spans import Span

# No attribute marks a tool or a function as a search, so its name has to.
SEARCH = re.compile(r"search|retriev|rerank|look_?up|knowledge|(get|fetch|find|query)_?(relevant|doc|context)")
TOOL_NAMES = ("ai.toolCall.name", "gen_ai.tool.name", "tool.name", "haystack.tool.name")
PASSAGE_WORDS = 6


def read_payloads(span: Span, kind: Kind, inputs: Sequence[str], outputs: Sequence[str]) -> Step:
    """Read a span whose input and output are each one attribute, of any shape."""
    if not any(name in span.attributes for name in (*inputs, *outputs)):
        return Step(span, kind)
    answers, searches = kind in (Kind.CHAIN, Kind.LLM), _searches(span, kind)
    ids = find(span, ids_in, *outputs) if kind in (Kind.RETRIEVER, Kind.RERANKER) else None
    return Step(
        span,
        kind,
        question=find(span, question_in, *inputs),
        answer=find(span, answer_in, *outputs) if answers else None,
        prompt=find(span, _prompt, *inputs) if kind is Kind.LLM else None,
        streamed=find(span, streamed_text, *outputs) if answers else None,
        result=find(span, _result, *outputs) if searches or kind is Kind.TOOL else None,
        documents=find(span, lambda output: _documents(kind, searches, output), *outputs),
        ids=ids.value if ids else None,
        searches=searches,
        takes_documents=kind is Kind.CHAIN and any(is_batch(span.attributes.get(name)) for name in inputs),
    )


def read_tokens(
    span: Span, prompt: Sequence[str], completion: Sequence[str], total: Sequence[str]
) -> Found[Tokens] | None:
    counts = [find(span, values.count, *names) for names in (prompt, completion, total)]
    first = next(filter(None, counts), None)
    tokens = values.tokens(*(count.value if count else None for count in counts))
    return found(tokens, span, first.attribute) if first else None


def usage_in(value: Any) -> Tokens | None:
    """Counts of tokens that come as one object."""
    details = values.decoded(value)
    if not isinstance(details, dict):
        return None
    return values.tokens(
        _count(details, "input", "prompt_tokens", "input_tokens", "promptTokens"),
        _count(details, "output", "completion_tokens", "output_tokens", "completionTokens"),
        _count(details, "total", "total_tokens", "totalTokens"),
    )


def _count(details: dict[str, Any], bucket: str, *provider_keys: str) -> int | None:
    """A provider's figure is whole. Langfuse's own are split into buckets, such as `input` and `input_cache_read`."""
    keys = [key for key in provider_keys if key in details][:1]
    keys = keys or [key for key in details if bucket in key.split("_")]
    counts = [number for key in keys if (number := values.count(details[key])) is not None]
    return values.count(sum(counts)) if counts else None


def _searches(span: Span, kind: Kind) -> bool:
    if kind not in (Kind.CHAIN, Kind.TOOL):
        return kind in (Kind.RETRIEVER, Kind.RERANKER)
    names = [span.name, *(span.attributes.get(name) for name in TOOL_NAMES)]
    return SEARCH.search(" ".join(map(values.label, names))) is not None


def _prompt(payload: Any) -> list[SpanMessage] | None:
    payload = values.decoded(payload)
    return (prompt_in(payload) or None) if not isinstance(payload, str) or prose(payload) else None


def _result(output: Any) -> str | None:
    content = values.decoded(output)
    if messages := messages_in(content):
        return values.text(messages[-1].results or messages[-1].text)
    return values.text(content if isinstance(content, str) else values.json_text(output))


def _documents(kind: Kind, searches: bool, output: Any) -> list[Document] | None:
    if kind is Kind.RERANKER:
        return documents_in(output)
    if kind is Kind.RETRIEVER or (kind is Kind.TOOL and searches):
        # A search that joins its hits into one text gives an empty one for none.
        documents = [] if values.decoded(output) == "" else documents_in(output)
        return passage_in(output) if documents is None else documents
    if kind is Kind.TOOL:
        documents = documents_in(output) or []
        return documents if any(len(document.text.split()) >= PASSAGE_WORDS for document in documents) else None
    return documents_in(output) if kind is Kind.CHAIN and searches else None
