"""Reads requests more strictly, and answers them more plainly, than DRF does by default."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import IO, Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from evalsvc.core.api.errors import TooLarge
from evalsvc.scoring.text import storable

MAX_JSON_BYTES = 1024 * 1024


class SmallJsonParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        if parser_context and body_size(parser_context["request"]) > MAX_JSON_BYTES:
            raise TooLarge("A JSON body may be at most 1 MiB.")
        try:
            return super().parse(stream, media_type, {"encoding": "utf-8-sig"})
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


class IgnoreAccept(DefaultContentNegotiation):
    """Each route has one kind of reply, so an unusual Accept header is no reason for a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class Text(serializers.CharField):
    """A string, and not a number that could pass for one."""

    def to_internal_value(self, data: object) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Id(Text):
    """Any string at all, since a malformed id gets the same 404 as an unknown one."""

    def __init__(self) -> None:
        super().__init__(allow_blank=True)
        self.validators = []


class Flag(serializers.BooleanField):
    """JSON's `true` or `false`, and nothing that could pass for one."""

    def to_internal_value(self, data: object) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class Integer(serializers.IntegerField):
    """A JSON integer."""

    def to_internal_value(self, data: object) -> int:
        if type(data) is not int:
            self.fail("invalid")
        return data


class Finite(serializers.FloatField):
    """A finite number, which a query string gives as text."""

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool) or not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class Number(Finite):
    """A JSON number."""

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


@extend_schema_field(str)
class JsonObject(serializers.Field[dict[str, Any], str, Any, Any]):
    """A field of a form that holds a JSON object as text."""

    def to_internal_value(self, data: object) -> dict[str, Any]:
        try:
            value = json.loads(data or "{}") if isinstance(data, str) else None
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise serializers.ValidationError('Give a JSON object, such as {"name": "value"}.')
        if any(isinstance(text, str) and text != storable(text) for text in (*value, *value.values())):
            raise serializers.ValidationError("It holds a NUL or half of a surrogate pair.")
        return value


def body_size(request: Request) -> int:
    return int(request.headers.get("Content-Length") or 0)


def validated(form: type[serializers.Serializer[Any]], data: object, changing: object = None) -> dict[str, Any]:
    serializer = form(changing, data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
