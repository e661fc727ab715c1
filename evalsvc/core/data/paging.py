"""Cuts lists into pages. Cursors are signed, so what they hold needs no checking."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.signing import BadSignature, Signer
from django.db.models import Model, Q, QuerySet
from rest_framework.exceptions import ValidationError

DEFAULT_LIMIT = 100
MAX_LIMIT = 500

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[M]):
    items: list[M]
    next: str | None


def newest_first(rows: QuerySet[M], time_field: str, limit: int, cursor: str | None) -> Page[M]:
    """A page that costs the same however deep it lies, and that new rows do not shift."""
    items = list(after_cursor(rows, time_field, cursor)[: limit + 1])
    return Page(items[:limit], cursor_after(items[limit - 1], time_field) if len(items) > limit else None)


def after_cursor(rows: QuerySet[M], time_field: str, cursor: str | None, id_field: str = "pk") -> QuerySet[M]:
    if cursor:
        time, pk = _read_cursor(cursor, time_field)
        later_in_list = Q(**{f"{time_field}__lt": time}) | Q(**{f"{id_field}__lt": pk})
        rows = rows.filter(Q(**{f"{time_field}__lte": time}), later_in_list)
    return rows.order_by(f"-{time_field}", f"-{id_field}")


def cursor_after(row: Model, time_field: str) -> str:
    return _signer(time_field).sign_object([getattr(row, time_field).isoformat(), row.pk])


def in_given_order(rows: QuerySet[M], limit: int, cursor: str | None) -> Page[M]:
    """A page by offset, for short lists in any order."""
    start = _read_cursor(cursor, "offset") if cursor else 0
    items = list(rows[start : start + limit + 1])
    return Page(items[:limit], _signer("offset").sign_object(start + limit) if len(items) > limit else None)


def _read_cursor(cursor: str, kind: str) -> Any:
    try:
        return _signer(kind).unsign_object(cursor)
    except BadSignature:
        raise ValidationError({"cursor": "This is not a cursor from this list."}) from None


def _signer(kind: str) -> Signer:
    return Signer(sep=".", salt=f"evalsvc.cursor.{kind}")
