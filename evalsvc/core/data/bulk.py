"""A faster `bulk_create` and `bulk_update`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db import connections
from django.db.models import Model

from evalsvc.core.data.db import in_parts

ROWS_AT_ONCE = 500
# Drivers take the values of other fields as they are.
PREPARED_FIELDS = ("DateTimeField", "JSONField", "UUIDField")


def insert_many(blank: Model, rows: Sequence[Mapping[str, Any]]) -> list[int]:
    """Insert a row like `blank` for each mapping, and return their ids. All the mappings must name the same fields.

    Django would build a model and prepare thirty fields for every new trace, which was half the cost of ingest.
    """
    if not rows:
        return []
    db, meta = connections["default"], blank._meta
    own = [field for field in meta.concrete_fields if field.attname in rows[0]]
    rest = [field for field in meta.concrete_fields if field.attname not in rows[0] and not field.primary_key]
    common = {field.column: field.get_db_prep_save(getattr(blank, field.attname), db) for field in rest}
    common = {column: value for column, value in common.items() if value is not None}
    readers = [(field.attname, field if field.get_internal_type() in PREPARED_FIELDS else None) for field in own]

    def values(some: Sequence[Mapping[str, Any]]) -> Iterator[Any]:
        for row in some:
            yield from [field.get_db_prep_save(row[name], db) if field else row[name] for name, field in readers]
            yield from common.values()

    columns = [db.ops.quote_name(str(column)) for column in (*(field.column for field in own), *common)]
    statement = f"INSERT INTO {db.ops.quote_name(meta.db_table)} ({', '.join(columns)}) VALUES"
    placeholders = f"({', '.join(['%s'] * len(columns))})"
    pks: list[int] = []
    with db.cursor() as cursor:
        for some in in_parts(rows, ROWS_AT_ONCE):
            cursor.execute(f"{statement} {', '.join([placeholders] * len(some))} RETURNING id", list(values(some)))
            # Ids rise in the order of insertion, whatever order they are returned in.
            pks += sorted(pk for (pk,) in cursor.fetchall())
    return pks


def update_many(records: Sequence[Model], names: Sequence[str]) -> None:
    """Save these fields of each record. Django's `bulk_update` builds an expression for every value."""
    if not records:
        return
    db, meta = connections["default"], records[0]._meta
    fields = [field for field in meta.concrete_fields if field.name in names]
    changes = ", ".join(f"{db.ops.quote_name(str(field.column))} = %s" for field in fields)
    values = [
        [*(field.get_db_prep_save(getattr(record, field.attname), db) for field in fields), record.pk]
        for record in records
    ]
    with db.cursor() as cursor:
        cursor.executemany(f"UPDATE {db.ops.quote_name(meta.db_table)} SET {changes} WHERE id = %s", values)
