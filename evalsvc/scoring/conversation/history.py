"""The earlier turns of a conversation, in the shapes that chat libraries write them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

HISTORY = "history"
# The stored cell that holds a standalone question. No metric can have this name.
REWRITE = "(question)"
USER, ASSISTANT = "user", "assistant"
ROLES = {
    **dict.fromkeys(("user", "human", "customer"), USER),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "chatbot", "agent", "gpt"), ASSISTANT),
}
# The user neither wrote nor saw these.
BEHIND_THE_SCENES = ("system", "developer", "tool", "function")
# OpenAI's and Anthropic's name first, then those of LangChain, Ragas, Gemini, Cohere and ShareGPT.
ROLE_KEYS = ("role", "type", "from", "speaker")
CONTENT_KEYS = ("content", "parts", "text", "message", "value")
TEXT_PARTS = ("text", "input_text", "output_text")


class Message(NamedTuple):
    role: str
    content: str


History = tuple[Message, ...]


class FollowUp(NamedTuple):
    """The user's own words, where the metrics read a standalone question in their place."""

    message: str
    # Empty if the user had asked nothing.
    asked_before: str


def history_in(metadata: Mapping[str, Any]) -> History:
    """Its name matches as the other columns' do, in any case and with outer spaces."""
    return as_history(next((value for name, value in metadata.items() if name.strip().lower() == HISTORY), None)) or ()


def as_history(value: object) -> History | None:
    """What the user and the app said. None for anything but a list of messages."""
    if not isinstance(value, list):
        return None
    messages = [message for message in map(_as_message, value) if message]
    if len(messages) < len(value):
        return None
    return tuple(each for each in messages if each.role not in BEHIND_THE_SCENES and each.content.strip())


def before_turn(history: History, user_input: str, response: str | None) -> History:
    """Many apps log their list of messages after adding the turn itself to it."""
    if not history:
        return history
    asked, answered = Message(USER, user_input), Message(ASSISTANT, response or "")
    if history[-2:] == (asked, answered):
        return history[:-2]
    return history[:-1] if history[-1:] == (asked,) else history


def _as_message(item: object) -> Message | None:
    match item:
        case [str(role), str() | list() as content]:
            item = {"role": role, "content": content}
        case {"type": str(role), "data": dict(fields)}:  # LangChain's `messages_to_dict`.
            item = {"role": role, "content": fields.get("content")}
    if not isinstance(item, dict):
        return None
    role = str(next((item[key] for key in ROLE_KEYS if item.get(key)), "")).strip().lower()
    if role in BEHIND_THE_SCENES:
        return Message(role, "")
    contents = [item[key] for key in CONTENT_KEYS if key in item]
    if role not in ROLES or not (contents or "tool_calls" in item):
        return None
    text = _text_of(contents[0] if contents else None)
    return None if text is None else Message(ROLES[role], text)


def _text_of(content: object) -> str | None:
    """A message that only calls a tool or shows an image has no text."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text_of_part, content)))
    if content is None:
        return ""
    return content if isinstance(content, str) else None


def _text_of_part(part: object) -> str:
    if isinstance(part, dict) and part.get("type", "text") in TEXT_PARTS:
        part = part.get("text", part.get("content"))
    return part if isinstance(part, str) else ""
