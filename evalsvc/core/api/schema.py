"""Teaches drf-spectacular the conventions that every route follows."""

from pathlib import Path
from typing import Any

import yaml
from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension

from evalsvc.core.api.auth import KeyAuthentication
from evalsvc.core.api.schema_errors import error_reply
from evalsvc.core.api.serializers import Error

EXAMPLES = Path(__file__).with_name("schema_examples.yaml")
VERBS = {"list": "list", "create": "create", "retrieve": "get", "partial_update": "update", "destroy": "delete"}


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "apiKey"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A key from `evalsvc key create`, or from `/keys`."}


class AutoSchema(openapi.AutoSchema):
    """A view names its reply, and only those errors that do not follow from its path, query and body."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            replies = operation["responses"]
            replies["200"]["description"] = replies["200"]["description"] or "Done."
            if not getattr(self.view, "has_own_errors", False):
                self.resolve_serializer(Error(), "response")
                statuses = {*map(int, replies), *_usual_errors(operation)} - {200}
                replies.update({str(status): error_reply(status) for status in statuses})
            operation["responses"] = dict(sorted(replies.items()))
        return operation

    def get_operation_id(self) -> str:
        """Generated clients name their methods after these. An extra action's path already ends in its name."""
        verb = VERBS.get(getattr(self.view, "action", ""))
        return "_".join([*self._tokenize_path(), *filter(None, [verb])])

    def _is_list_view(self, serializer: Any = None) -> bool:
        """A page is an object, never a bare array."""
        return False

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        """Creation and deletion answer 200 too."""
        reply = self.get_response_serializers()
        if isinstance(reply, dict):
            return super()._get_response_bodies(direction)
        return {"200": self._get_response_for_code(reply, "200")}  # type: ignore[no-untyped-call]


def _usual_errors(operation: dict[str, Any]) -> set[int]:
    places = {parameter["in"] for parameter in operation.get("parameters", [])}
    has_body = "requestBody" in operation
    applies = {404: "path" in places, 413: has_body, 422: has_body or "query" in places}
    return {401, 403, 503, *(status for status in applies if applies[status])}


def drop_aliases(endpoints: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    return [endpoint for endpoint in endpoints if endpoint[0].startswith("/api/")]


def add_examples(result: dict[str, Any], **context: object) -> dict[str, Any]:
    operations = {each["operationId"]: each for path in result["paths"].values() for each in path.values()}
    for name, examples in yaml.safe_load(EXAMPLES.read_text()).items():
        places = {"request": operations[name].get("requestBody"), "reply": operations[name]["responses"]["200"]}
        for place, example in examples.items():
            content = places[place]["content"]
            (content.get("application/json") or next(iter(content.values())))["example"] = example
    return result
