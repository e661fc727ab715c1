"""Reads that both modes share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import FloatField, Func, Model, Q, QuerySet, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import Http404

from evalsvc.core.models import StoredCell

M = TypeVar("M", bound=Model)
Evidence = dict[str, dict[str, Any]]


def one_or_404(owned: QuerySet[M], **lookup: object) -> M:
    """A missing, malformed or foreign id all give the same 404."""
    if any("\0" in str(value) for value in lookup.values()):  # PostgreSQL would refuse the query.
        raise Http404
    try:
        return owned.get(**lookup)
    except (owned.model.DoesNotExist, ValidationError):  # type: ignore[attr-defined]
        raise Http404 from None


def mentioning(text: str) -> Q:
    """Matches a `ScoredSample` whose question or answer holds the text."""
    return Q(user_input__mentions=text) | Q(response__mentions=text)


def score_of(metric: str) -> Cast:
    """A `ScoredSample`'s value for a metric, to filter or sort by."""
    return Cast(KT(f"scores__{metric}"), FloatField())


class MetadataValue(Func):
    """A `ScoredSample`'s metadata under a key. Django's own lookup takes a key such as "7" for an array index."""

    template = "(%(expressions)s)"
    arg_joiner = " ->> "
    output_field = TextField()

    def __init__(self, key: str) -> None:
        super().__init__("metadata", Cast(Value(key), TextField()))

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "(SELECT value FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ")


def evidence_of(collection: UUID, items: Iterable[int]) -> defaultdict[int, Evidence]:
    found: defaultdict[int, Evidence] = defaultdict(dict)
    cells = StoredCell.objects.filter(collection=collection, item__in=items).order_by("item", "metric")
    for item, metric, evidence in cells.values_list("item", "metric", "evidence"):
        if evidence:
            found[item][metric] = evidence
    return found
