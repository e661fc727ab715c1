"""Filters rows and queries by their metadata."""

from collections.abc import Mapping
from typing import Any, TypeVar

from django.db.models import Func, JSONField, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast
from django.db.models.lookups import Exact

from evalsvc.core.models import ScoredSample
from evalsvc.params import typed_param

S = TypeVar("S", bound=ScoredSample)

# The longest key or value that a `meta.` filter takes.
MAX_FILTER_CHARS = 1000


class MetadataText(Func):
    """The value under a key, as text. Django's own lookup takes a key such as "7" for an array index."""

    template = "(%(expressions)s)"
    arg_joiner = " ->> "
    output_field = TextField()

    def __init__(self, key: str, field: str | Value = "metadata") -> None:
        super().__init__(field, Cast(Value(key), TextField()))

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        # SQLite would give a boolean as 1 or 0.
        text = "CASE WHEN type IN ('true', 'false') THEN type ELSE CAST(value AS TEXT) END"
        template = f"(SELECT {text} FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ")


def holds(key: str, text: str, field: str = "metadata") -> Q:
    """A database has its own spelling of a number such as 1e-05, so it is asked for that too."""
    stored = MetadataText(key, field)
    if isinstance(number := typed_param(text), float):
        return Q(Exact(stored, text)) | Q(Exact(stored, MetadataText("n", Value({"n": number}, JSONField()))))
    return Q(Exact(stored, text))


def with_metadata(samples: QuerySet[S], wanted: Mapping[str, str]) -> QuerySet[S]:
    return samples.filter(*(holds(key, value) for key, value in wanted.items()))
