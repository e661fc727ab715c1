"""The `topic` and `meta.KEY=VALUE` filters of rows and queries, and the `param.KEY=VALUE` ones of jobs."""

from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError
from rest_framework.fields import UUIDField

from evalsvc.core.api.requests import Text
from evalsvc.core.data.metadata import MAX_FILTER_CHARS
from evalsvc.scoring.columns import META

PARAM = "param."
MAX_META_FILTERS = 10


def _filters_parameter(prefix: str, example: str) -> OpenApiParameter:
    return OpenApiParameter(
        prefix.removesuffix("."),
        {"type": "object", "additionalProperties": {"type": "string"}},
        style="form",
        explode=True,
        description=f"Up to {MAX_META_FILTERS} parameters `{prefix}KEY=VALUE`, such as `{prefix}{example}`.",
    )


META_FILTERS = _filters_parameter(META, "user.id=42")
PARAM_FILTERS = _filters_parameter(PARAM, "branch=main")


class TopicId(UUIDField):
    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="Only those in the topic with this `topic_id`.", **options)


def meta_filters(query: Mapping[str, Any], prefix: str = META) -> dict[str, str]:
    text = Text(max_length=MAX_FILTER_CHARS, allow_blank=True, trim_whitespace=False).run_validation
    meta = {text(name.removeprefix(prefix)): text(value) for name, value in query.items() if name.startswith(prefix)}
    if len(meta) > MAX_META_FILTERS:
        raise ValidationError(f"At most {MAX_META_FILTERS} `{prefix}` filters may be given.")
    return meta
