"""OpenTelemetry's GenAI conventions, with the events of their earlier versions and Pydantic AI's additions."""

from dataclasses import replace
from typing import Any

from tracking.extraction.conventions.common import read_payloads, read_tokens
from tracking.extraction.messages import (
    ASSISTANT,
    OTHER,
    USER,
    SpanMessage,
    content_text,
    last_answer,
    last_question,
    message,
)
from tracking.extraction.steps import Found, Kind, Step, find, found
from tracking.extraction.values import decoded, label, text
from tracking.otlp.spans import Attributes, Span

KINDS = {
    **dict.fromkeys(("chat", "text_completion", "generate_content"), Kind.LLM),
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "execute_task"), Kind.CHAIN),
    **dict.fromkeys(("retrieval", "retriever", "vector_db_retrieve"), Kind.RETRIEVER),
    **dict.fromkeys(("embeddings", "embedding"), Kind.EMBEDDING),
    "rerank": Kind.RERANKER,
    "execute_tool": Kind.TOOL,
    "create_agent": Kind.OTHER,
}
INPUTS = (
    "gen_ai.input.messages",
    "gen_ai.prompt",
    "gen_ai.retrieval.query.text",
    "gen_ai.task.input",
    "pydantic_ai.all_messages",
    "all_messages_events",
)
OUTPUTS = (
    "gen_ai.output.messages",
    "gen_ai.completion",
    "gen_ai.retrieval.documents",
    "gen_ai.tool.call.result",
    "gen_ai.task.output",
    "final_result",
    "pydantic_ai.all_messages",
    "tool_response",
)
# Events that carry the same attributes that a span can.
DETAIL_EVENTS = ("gen_ai.client.inference.operation.details", "gen_ai.content.prompt", "gen_ai.content.completion")
CHOICE = "gen_ai.choice"
MESSAGE_EVENTS = {
    "gen_ai.system.message": OTHER,
    "gen_ai.tool.message": OTHER,
    "gen_ai.user.message": USER,
    "gen_ai.assistant.message": ASSISTANT,
    CHOICE: ASSISTANT,
}


def kind_of(span: Span) -> Kind | None:
    operation = label(span.attributes.get("gen_ai.operation.name"))
    if operation in KINDS:
        return KINDS[operation]
    # Earlier versions name no operation, and some senders have names of their own, such as `chat.completions`.
    if "embed" in operation:
        return Kind.EMBEDDING
    if "gen_ai.retrieval.documents" in span.attributes:
        return Kind.RETRIEVER
    if "gen_ai.tool.name" in span.attributes:
        return Kind.TOOL
    if "final_result" in span.attributes or "pydantic_ai.all_messages" in span.attributes:
        return Kind.CHAIN
    if model := label(span.attributes.get("gen_ai.request.model") or span.attributes.get("gen_ai.response.model")):
        return Kind.EMBEDDING if "embed" in model else Kind.LLM
    has_messages = "gen_ai.input.messages" in span.attributes or "gen_ai.prompt" in span.attributes
    return Kind.LLM if has_messages or "chat" in operation or "completion" in operation else None


def read(span: Span, kind: Kind) -> Step:
    details = [event.attributes for event in span.events if event.name in DETAIL_EVENTS]
    if details:
        from_events = {name: value for attributes in details for name, value in attributes.items()}
        span = replace(span, attributes=from_events | span.attributes)
    step = read_payloads(span, kind, INPUTS, OUTPUTS)
    messages = [_event_message(event.name, event.attributes) for event in span.events if event.name in MESSAGE_EVENTS]
    return replace(
        step,
        question=step.question or found(last_question(messages), span, "gen_ai.user.message"),
        answer=step.answer or found(last_answer(messages), span, CHOICE),
        prompt=_prompt(step) if kind is Kind.LLM else None,
        model=find(span, text, "gen_ai.response.model", "gen_ai.request.model"),
        tokens=read_tokens(
            span,
            ["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "gen_ai.aggregated_usage.input_tokens"],
            ["gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "gen_ai.aggregated_usage.output_tokens"],
            ["gen_ai.usage.total_tokens", "llm.usage.total_tokens"],
        ),
        prompted=bool(step.question) and _is_agent(span),
    )


def _prompt(step: Step) -> Found[list[SpanMessage]] | None:
    span = step.span
    given = [event for event in span.events if event.name in MESSAGE_EVENTS and event.name != CHOICE]
    messages = [_event_message(event.name, event.attributes) for event in given]
    prompt = step.prompt or found(messages or None, span, "gen_ai.user.message")
    system = content_text(span.attributes.get("gen_ai.system_instructions"))
    return replace(prompt, value=[SpanMessage(OTHER, system), *prompt.value]) if prompt and system else prompt


def _event_message(name: str, attributes: Attributes) -> SpanMessage:
    """Span events have no body, so senders either spread it over attributes or put its JSON in one."""
    body = decoded(attributes.get("gen_ai.event.content"))
    fields = body if isinstance(body, dict) else attributes
    content: Any = fields.get("content") or fields.get("message.content") or fields.get("message")
    if isinstance(inner := decoded(content), dict) and "content" in inner:
        content = inner["content"]
    elif isinstance(inner, list) and all(isinstance(part, dict) for part in inner):
        content = inner
    return message(None, content, MESSAGE_EVENTS[name])


def _is_agent(span: Span) -> bool:
    """OpenLLMetry calls any LangChain chain an agent, but records its arguments and no messages."""
    return span.attributes.get("gen_ai.operation.name") == "invoke_agent" and "gen_ai.task.input" not in span.attributes
