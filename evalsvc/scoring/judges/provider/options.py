"""The optional parameters of a chat request."""

from enum import IntEnum
from functools import cache
from typing import Any

from pydantic import BaseModel

from evalsvc.scoring.judges.provider.dialect import Option, Parameters
from evalsvc.scoring.judges.provider.replies import ALLOWED

LIMIT_NAMES = ("max_tokens", "max_completion_tokens")

# What stock Ragas sends. Claude takes only one of the two, and the later is the one that is kept.
SAMPLING = [
    Option("top_p", {"top_p": {"top_p": 0.1}}, affects_scores=True),
    Option("temperature", {"temperature": {"temperature": 0.01}}, affects_scores=True),
]
# Ragas's limit of 1,024 cuts off the verdicts on a long answer.
FIRST_LIMIT = Option("first limit", {f"{name}=4096": {name: 4096} for name in LIMIT_NAMES})
LAST_LIMIT = Option("last limit", {f"{name}={size}": {name: size} for size in (16384, 8192) for name in LIMIT_NAMES})


class Format(IntEnum):
    """From the strictest to the plainest."""

    SCHEMA = 0
    JSON = 1
    NONE = 2


def samples(count: int) -> Option:
    return Option("samples", {"n": {"n": count}})


@cache
def reply_format(reply_type: type[BaseModel], strictest: Format = Format.SCHEMA) -> Option:
    schema = reply_type.model_json_schema()
    described = {"name": reply_type.__name__, "strict": True, "schema": _strict(schema, schema.get("$defs", {}))}
    formats: list[Parameters] = [{"type": "json_schema", "json_schema": described}, {"type": "json_object"}]
    forms = {f"response_format={each['type']}": {"response_format": each} for each in formats[strictest:]}
    return Option(f"format from {strictest.name}", forms)


def _strict(schema: dict[str, Any], definitions: dict[str, Any], name: str = "") -> dict[str, Any]:
    """Keep to what every server that enforces schemas knows: no references, and objects with exactly their fields."""
    match schema:
        case {"$ref": reference}:
            return _strict(definitions[reference.rpartition("/")[2]], definitions)
        case {"properties": fields}:
            properties = {field: _strict(each, definitions, field) for field, each in fields.items()}
            return {"type": "object", "properties": properties, "required": list(fields), "additionalProperties": False}
        case {"items": item}:
            return {"type": "array", "items": _strict(item, definitions)}
    kept = {key: value for key, value in schema.items() if key not in ("title", "description", "default")}
    return kept | {"enum": list(ALLOWED[name])} if name in ALLOWED else kept
