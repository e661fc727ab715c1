"""A chat completion, in the shapes that providers give it."""

import json
import re
from typing import Any

from pydantic import BaseModel, Field

CUT_OFF = re.compile(r"length|max_(output_)?tokens", re.IGNORECASE)
FILTERED = re.compile(r"content_filter|safety|sensitive|recitation|prohibited|blocklist|guardrail", re.IGNORECASE)
BROKEN_OFF = re.compile(r"error|abort|insufficient_system_resource", re.IGNORECASE)


class Choice(BaseModel):
    message: dict[str, Any] | None = None
    finish_reason: Any = None

    @property
    def text(self) -> str:
        message = self.message or {}
        if (text := _text(message.get("content"))).strip():
            return text
        match message:
            # Gateways enforce a schema by making it a tool's.
            case {"tool_calls": [{"function": {"arguments": arguments}}, *_]}:
                return _text(arguments)
            # A schema can keep a model from ending its thoughts, so that the server files the reply as one.
            case {"reasoning_content": str(thought)} | {"reasoning": str(thought)} if self.finish_reason == "stop":
                return thought if _is_json(thought) else ""
        return ""

    @property
    def is_refusal(self) -> bool:
        message = self.message or {}
        parts = content if isinstance(content := message.get("content"), list) else []
        in_parts = any(isinstance(part, dict) and part.get("type") == "refusal" for part in parts)
        return bool(message.get("refusal")) or in_parts or self.finish_reason == "refusal"

    def ended(self, way: re.Pattern[str]) -> bool:
        return bool(way.search(str(self.finish_reason)))


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)


def _text(content: Any) -> str:
    match content:
        case str():
            return content
        case list():
            return "".join(map(_part_text, content))
        case {"type": str()}:
            return _part_text(content)
        case dict():
            # The server has parsed the JSON for us.
            return json.dumps(content)
    return ""


def _part_text(part: Any) -> str:
    """Parts of other types hold thoughts, which may have a draft of the reply."""
    match part:
        case str():
            return part
        case {"text": str(text)} | {"text": {"value": str(text)}} if not part.get("thought"):
            return text if part.get("type", "text") in ("text", "output_text") else ""
    return ""


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
