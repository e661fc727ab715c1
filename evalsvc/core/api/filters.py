"""The `meta.KEY=VALUE` filters that lists of rows and of queries take."""

from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError

from evalsvc.core.api.requests import Text

META = "meta."
MAX_META_FILTERS = 10

META_FILTERS = OpenApiParameter(
    "meta",
    {"type": "object", "additionalProperties": {"type": "string"}},
    style="form",
    explode=True,
    description=f"Up to {MAX_META_FILTERS} parameters `meta.KEY=VALUE`, such as `meta.user.id=42`.",
)


def meta_filters(query: Mapping[str, Any]) -> dict[str, str]:
    text = Text(max_length=1000, allow_blank=True, trim_whitespace=False).run_validation
    meta = {text(name.removeprefix(META)): text(value) for name, value in query.items() if name.startswith(META)}
    if len(meta) > MAX_META_FILTERS:
        raise ValidationError(f"At most {MAX_META_FILTERS} `meta.` filters may be given.")
    return meta
