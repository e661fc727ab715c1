"""Reads chat messages, in the shapes that providers and frameworks give them."""

from typing import Any, NamedTuple

from tracking.extraction.values import MAX_DEPTH, decoded, json_text, label, text

USER, ASSISTANT, OTHER = "user", "assistant", "other"
TOOL_ROLES = ("tool", "function", "toolmessage")
ROLES = {
    **dict.fromkeys(("user", "human", "humanmessage"), USER),
    **dict.fromkeys(("assistant", "ai", "model", "chatbot", "aimessage", "aimessagechunk"), ASSISTANT),
    **dict.fromkeys(("system", "developer", "tool", "function", "systemmessage", "toolmessage"), OTHER),
}
# Images, reasoning, tool calls and tool results are parts too, but nobody's words.
TEXT_PARTS = ("", "text", "input_text", "output_text", "refusal")
RESULT_PARTS = ("tool_result", "tool-result", "tool_call_response")
RESULT_KEYS = ("result", "response", "content", "output", "value", "text")
# Where a request to a model keeps its instructions, and where its messages.
SYSTEM_KEYS = ("system", "instructions", "system_instruction", "system_prompt")
PROMPT_KEYS = ("messages", "contents", "input", "prompt", "prompts", "args", "kwargs")


class SpanMessage(NamedTuple):
    """As a span records it, whoever spoke. `history.py` keeps only what the user and the app said."""

    role: str
    text: str | None
    # What tools gave the model in this message.
    results: str = ""
    # It is marked as a few-shot example, which nobody said.
    example: bool = False


def messages_in(value: Any) -> list[SpanMessage]:
    """The messages of a list, or a single one. Empty if the value is something else."""
    if message := _message(value):
        return [message]
    return [message for item in value if (message := _message(item))] if isinstance(value, list) else []


def message(role: Any, content: Any, default_role: str, example: bool = False) -> SpanMessage:
    if label(role) in TOOL_ROLES:
        return SpanMessage(OTHER, None, _results(content) or content_text(content) or "")
    speaker = ROLES.get(label(role), OTHER) if role else default_role
    return SpanMessage(speaker, content_text(content), _results(content), example)


def is_example(fields: dict[str, Any], name_key: str = "name") -> bool:
    """LangChain has a flag for it, and OpenAI's guides name the speakers `example_user` and `example_assistant`."""
    return fields.get("example") is True or label(fields.get(name_key)).startswith("example")


def prompt_in(value: Any, depth: int = 0) -> list[SpanMessage]:
    """All the messages of a request to a model. A bare text is the user's."""
    if depth > MAX_DEPTH:
        return []
    if messages := messages_in(value):
        return messages
    if isinstance(value, list):
        return [message for item in value for message in prompt_in(item, depth + 1)]
    if not isinstance(value, dict):
        return [SpanMessage(USER, value)] if text(value) else []
    system = [SpanMessage(OTHER, said) for key in SYSTEM_KEYS if (said := content_text(value.get(key)))]
    if named := [message for key in PROMPT_KEYS for message in prompt_in(value.get(key), depth + 1)]:
        return system + named
    # The arguments of an app's own function, such as `context` and `question`.
    return [SpanMessage(OTHER, said) for item in value.values() if " " in (said := content_text(item) or "")]


def last_question(messages: list[SpanMessage]) -> str | None:
    """What the user said this turn. Tool results sent in the user's role have no text and are passed over."""
    return next((message.text for message in reversed(messages) if message.role == USER and message.text), None)


def last_answer(messages: list[SpanMessage]) -> str | None:
    """What the assistant said last, unless that belongs to an earlier turn."""
    last = next((message for message in reversed(messages) if message.text and message.role != OTHER), None)
    return last.text if last and last.role == ASSISTANT else None


def content_text(content: Any) -> str | None:
    """The words of a message, whose content is a string, a list of parts or the JSON of one."""
    parts = decoded(content)
    if isinstance(content, list) or (isinstance(parts, list) and parts and all(map(_is_typed_part, parts))):
        return "\n".join(filter(None, map(_part_text, parts))) or None
    return _part_text(content)


def _results(content: Any) -> str:
    parts = content if isinstance(content, list) else []
    results = [
        part.get("tool_call_result") or part.get("function_response") or (part.get("type") in RESULT_PARTS and part)
        for part in parts
        if isinstance(part, dict)
    ]
    return "\n".join(_result_text(result) for result in results if result)


def _result_text(result: Any, depth: int = 0) -> str:
    if depth > MAX_DEPTH:
        return ""
    if isinstance(result, list):
        return "\n".join(_result_text(item, depth + 1) for item in result)
    if not isinstance(result, dict):
        return "" if result is None else str(result)
    key = next((key for key in RESULT_KEYS if key in result), None)
    return _result_text(result[key], depth + 1) if key else json_text(result)


def _is_typed_part(part: Any) -> bool:
    return isinstance(part, dict) and "type" in part


def _part_text(part: Any) -> str | None:
    if not isinstance(part, dict):
        return text(part)
    if part.get("thought") or label(part.get("type")) not in TEXT_PARTS:
        return None
    return text(part.get("text")) or text(part.get("content")) or text(part.get("refusal"))


def _message(value: Any) -> SpanMessage | None:
    match value:
        case [str(role), content] if role in ROLES:
            return message(role, content, OTHER)
        # LangChain's two ways to serialize a message.
        case {"lc": _, "id": [*_, str(role)], "kwargs": dict(body)} | {"type": str(role), "data": dict(body)}:
            return message(role, body.get("content"), OTHER, is_example(body)) if label(role) in ROLES else None
        # Haystack's, before it named its fields without underscores.
        case {"_role": str(role), "_content": content}:
            return message(role, content, OTHER)
        case {"type": "function_call_output", "output": content}:
            return message("tool", content, OTHER)
        case {"role": str(role)} | {"type": str(role)} if label(role) in ROLES:
            content = value.get("content") or value.get("parts") or value.get("blocks") or value.get("text")
            return message(role, content, OTHER, is_example(value))
    return None
