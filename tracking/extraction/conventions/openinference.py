"""OpenInference: Arize's instrumentors, and the SDKs that record a query by hand."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tracking.extraction.conventions import genai
from tracking.extraction.conventions.common import read_payloads, read_tokens
from tracking.extraction.documents import all_or_none, document_id, document_text, is_batch
from tracking.extraction.messages import ASSISTANT, USER, SpanMessage, is_example, last_answer, last_question, message
from tracking.extraction.payloads import PYTHON_REPR, named_answer, named_question
from tracking.extraction.steps import Document, Found, Kind, Step, find, found
from tracking.extraction.values import decoded, indexed, label, listed, string, text
from tracking.otlp.spans import Span

KINDS = {
    "chain": Kind.CHAIN,
    "agent": Kind.CHAIN,
    "llm": Kind.LLM,
    "retriever": Kind.RETRIEVER,
    "reranker": Kind.RERANKER,
    "tool": Kind.TOOL,
    "embedding": Kind.EMBEDDING,
    "guardrail": Kind.CHECK,
    "evaluator": Kind.CHECK,
}
# A span that overflows the limit on attributes may lose its kind, but what fills it gives the kind away.
KINDS_BY_PREFIX = {
    "retrieval.documents": Kind.RETRIEVER,
    "reranker.": Kind.RERANKER,
    "embedding.": Kind.EMBEDDING,
    "llm.input_messages": Kind.LLM,
    "llm.output_messages": Kind.LLM,
}
# This SDK records the app's own strings and nothing else, even when they look like JSON.
VERBATIM_SCOPE = "neurolinker"
DOCUMENTS = "retrieval.documents"
NODE_ID = re.compile(r"""(?:\bid_['"]?[=:] ?['"]?|Node ID: )([^\s,'")\\]+)""")


def kind_of(span: Span) -> Kind | None:
    if name := label(span.attributes.get("openinference.span.kind")):
        return Kind.RERANKER if name == "chain" and _is_postprocessor(span) else KINDS.get(name)
    for prefix, kind in KINDS_BY_PREFIX.items():
        if any(attribute.startswith(prefix) for attribute in span.attributes):
            return kind
    return Kind.CHAIN if "input.value" in span.attributes and not _has_genai_operation(span) else None


def _has_genai_operation(span: Span) -> bool:
    return "gen_ai.operation.name" in span.attributes and genai.kind_of(span) is not None


def read(span: Span, kind: Kind) -> Step:
    step = replace(
        read_payloads(span, kind, ["input.value"], ["output.value"]),
        model=find(span, text, "llm.response.model_name", "llm.model_name", "llm.request.model_name"),
        tokens=read_tokens(span, ["llm.token_count.prompt"], ["llm.token_count.completion"], ["llm.token_count.total"]),
    )
    match kind:
        case Kind.CHAIN:
            return _with_plain_text(step)
        case Kind.LLM:
            return _with_messages(step)
        case Kind.RETRIEVER:
            return _with_documents(replace(step, no_hits=_no_hits(span)), DOCUMENTS)
        case Kind.RERANKER:
            return _with_documents(
                replace(step, documents=_kept_nodes(span) or step.documents), "reranker.output_documents"
            )
    return step


def _with_plain_text(step: Step) -> Step:
    """Take input and output as they stand, unless they are JSON wrappers."""
    span = step.span
    question, answer = find(span, string, "input.value"), find(span, string, "output.value")
    if span.scope.lstrip("@").startswith(VERBATIM_SCOPE):
        return replace(step, question=question, answer=answer, streamed=None, plain=True, takes_documents=False)
    plain_question = question is not None and _is_plain(question, named_question)
    plain_answer = answer is not None and _is_plain(answer, named_answer)
    return replace(
        step,
        question=question if plain_question else step.question,
        answer=answer if plain_answer else step.answer,
        plain=plain_question and (plain_answer or not answer),
    )


def _is_plain(payload: Found[str], unwrap: Callable[[Any], str | None]) -> bool:
    """Text is plain by default, but apps that write JSON by hand often leave out the MIME type."""
    mime_type = payload.span.attributes.get(payload.attribute.replace("value", "mime_type"))
    if mime_type == "application/json" or not text(payload.value) or PYTHON_REPR.fullmatch(payload.value):
        return False
    content = decoded(payload.value)
    return mime_type == "text/plain" or isinstance(content, str) or not (unwrap(content) or is_batch(content))


def _with_messages(step: Step) -> Step:
    span = step.span
    inputs, outputs = _messages(span, "llm.input_messages", USER), _messages(span, "llm.output_messages", ASSISTANT)
    prompt = next((text(item.get("prompt.text")) for item in indexed(span.attributes, "llm.prompts")), None)
    choice = next((text(item.get("completion.text")) for item in indexed(span.attributes, "llm.choices")), None)
    question = found(last_question(inputs), span, "llm.input_messages") or found(prompt, span, "llm.prompts")
    answer = found(last_answer(outputs), span, "llm.output_messages") or found(choice, span, "llm.choices")
    # A long history overflows the limit on attributes, which costs the newest messages. The raw input is whole.
    if span.dropped_attributes and step.question:
        question = step.question
    given = found(inputs or None, span, "llm.input_messages")
    given = given or found([SpanMessage(USER, prompt)] if prompt else None, span, "llm.prompts")
    return replace(
        step,
        question=question or step.question,
        answer=answer if outputs else (answer or step.answer),
        prompt=(step.prompt or given) if span.dropped_attributes else (given or step.prompt),
    )


def _messages(span: Span, prefix: str, default_role: str) -> list[SpanMessage]:
    messages = []
    for item in listed(span.attributes, prefix):
        parts = [
            {"type": part.get("message_content.type"), "text": part.get("message_content.text")}
            for part in indexed(item, "message.contents")
        ]
        role, content = (item.get(f"message.{key}") or item.get(key) for key in ("role", "content"))
        messages.append(message(role, content or parts, default_role, is_example(item, "message.name")))
    return messages


def _with_documents(step: Step, prefix: str) -> Step:
    items = listed(step.span.attributes, prefix)
    documents = [
        Document(content, document_id(item)) for item in items if (content := document_text(item) or text(item.get("")))
    ]
    if not step.span.dropped_attributes:
        step = replace(step, ids=all_or_none(list(map(document_id, items))) or step.ids)
    if not (documents or step.documents) and (one_piece := find(step.span, text, prefix)):
        # A list in one piece that gave nothing may have been cut short.
        return replace(step, result=one_piece, searches=True)
    # The raw output may still hold documents that the limit on attributes cut from the list.
    cut = step.span.dropped_attributes and step.documents and len(step.documents.value) > len(documents)
    return replace(step, documents=Found(documents, step.span, prefix)) if documents and not cut else step


def _no_hits(span: Span) -> Found[list[Document]] | None:
    """A flattened list leaves no attribute when it is empty. Output that is hidden, cut or only ids leaves some."""
    if "openinference.span.kind" not in span.attributes or span.dropped_attributes or span.events:
        return None
    outputs = (value for name, value in span.attributes.items() if "output" in name or "document" in name)
    return Found([], span, DOCUMENTS) if all(decoded(value) == [] for value in outputs) else None


def _is_postprocessor(span: Span) -> bool:
    """LlamaIndex records the filtering and reranking of nodes as a chain."""
    return span.name.endswith("postprocess_nodes")


def _kept_nodes(span: Span) -> Found[list[Document]] | None:
    """A postprocessor's output names its nodes by id, with their text missing or cut short."""
    nodes = decoded(span.attributes.get("output.value"))
    if not _is_postprocessor(span) or not isinstance(nodes, list):
        return None
    ids = [match[1] for node in nodes if isinstance(node, str) and (match := NODE_ID.search(node))]
    return Found([Document(id=id_) for id_ in ids], span, "output.value") if ids else None
