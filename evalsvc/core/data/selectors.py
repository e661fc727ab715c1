"""Reads that both modes share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import FloatField, Model, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import Http404

from evalsvc.core.models import StoredCell
from evalsvc.scoring.conversation import REWRITE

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


def evidence_of(collection: UUID, items: Iterable[int]) -> defaultdict[int, Evidence]:
    found: defaultdict[int, Evidence] = defaultdict(dict)
    cells = StoredCell.objects.filter(collection=collection, item__in=items).exclude(metric=REWRITE)
    for item, metric, evidence in cells.order_by("item", "metric").values_list("item", "metric", "evidence"):
        if evidence:
            found[item][metric] = evidence
    return found
