"""Transactions and connections."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import Any, TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Model, QuerySet

DELETE_BATCH = 500
KEYS_AT_ONCE = 500
# Errors that say nothing about the query: it may well succeed in a moment.
DATABASE_DOWN = (OperationalError, InterfaceError)

T = TypeVar("T")

_sqlite_writer = threading.RLock()


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction. SQLite's busy timeout starves some threads for seconds, so there they queue on a lock."""
    outermost = not connection.in_atomic_block
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        if outermost and connection.vendor == "postgresql":
            _limit_idling()
        yield


def _limit_idling() -> None:
    """A process that freezes inside a transaction must lose its row locks as it loses its leases."""
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = {max(settings.LEASE_SECONDS, 5) * 1000:.0f}")


def lock(rows: QuerySet[Any]) -> list[int]:
    """Lock the rows and return their ids. Everyone locks in this order, so no two transactions wait for each other."""
    return list(rows.select_for_update(of=("self",), no_key=True).order_by("pk").values_list("pk", flat=True))


def stored_form(model: type[Model], name: str, value: object) -> Any:
    """A field's value as a parameter for SQL."""
    return model._meta.get_field(name).get_db_prep_save(value, connection)  # type: ignore[union-attr]


def release_connection() -> None:
    """Give a pooled connection back before a long wait, or drop a broken one. The next query takes another."""
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()


def connect_directly() -> Any:
    """A driver's connection outside the pool, which would hide why connecting fails."""
    with connection.wrap_database_errors:
        return connection.Database.connect(**connection.get_connection_params())  # type: ignore[attr-defined]


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Delete in short transactions, so that other writers get their turn."""
    while batch := list(rows.values_list("pk", flat=True)[:DELETE_BATCH]):
        with writing():
            rows.model._base_manager.filter(pk__in=batch).only("pk").delete()


def in_parts(keys: Iterable[T], size: int = KEYS_AT_ONCE) -> Iterator[list[T]]:
    """Few enough for one query each."""
    remaining = iter(keys)
    while some := list(islice(remaining, size)):
        yield some


def in_batches(rows: QuerySet[Any], size: int) -> Iterator[QuerySet[Any]]:
    """For more rows than memory should hold: without a cursor on the server, `iterator` would fetch them all at once.

    The batches follow the rows' order, but each must be sorted again.
    """
    for pks in in_parts(list(rows.values_list("pk", flat=True)), size):
        yield rows.model._base_manager.filter(pk__in=pks)
