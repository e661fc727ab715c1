"""Goes straight to a service's SQLite file, to check what it holds or to fill it faster than scoring could."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from uuid import UUID

import django
from django.apps import apps
from django.db import connection
from django.db.models import Model

from tracking.otlp.spans import read_spans

DATABASE_FILE = "evalsvc.sqlite3"
DAYS_FILLED = 30


def stored_spans(data_dir: Path) -> int:
    """Decodes the stored bytes, so that no counter is taken on trust."""
    with _connect(data_dir) as database:
        return sum(len(read_spans(chunk)) for chunk in database.execute("SELECT data FROM tracking_spanchunk"))


def stored_rows(data_dir: Path, eval_uid: str) -> int:
    query = "SELECT count(*) FROM oneshot_row WHERE job_id = (SELECT id FROM oneshot_job WHERE uid = ?)"
    with _connect(data_dir) as database:
        return int(database.execute(query, [UUID(eval_uid).hex]).fetchone()[0])


def scored_trace_ids(data_dir: Path) -> list[str]:
    with _connect(data_dir) as database:
        return [
            trace_id for (trace_id,) in database.execute("SELECT trace_id FROM tracking_trace WHERE state = 'scored'")
        ]


def multiply_queries(data_dir: Path, times: int, cells: bool) -> None:
    """Copy every trace, and if asked its cells, evenly over the last thirty days. The server must be stopped.

    Raw spans are not copied: they have a table of their own, which the read endpoints never open.
    """
    trace, cell = _models(data_dir, "tracking.Trace", "core.StoredCell")
    with _connect(data_dir) as database, database:
        # A scratch file needs no journal, which would double the writing.
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000")
        (last_id,) = database.execute("SELECT max(id) FROM tracking_trace").fetchone()
        step = DAYS_FILLED * 24 * 3600 / (times * last_id)
        new_id = f"(id + round * {last_id})"
        new_trace = {
            "id": new_id,
            "trace_id": "lower(hex(randomblob(16)))",
            "started_at": f"datetime(started_at, ((id + (round - {times}) * {last_id}) * {step}) || ' seconds')",
            # An hour's stored totals grow with the variety of its latencies, so copies must not share them.
            "latency_ms": "latency_ms * (0.25 + abs(random() % 4000) / 1000.0)",
            # Filters need values that are common, old and rare. Faithfulness is spread evenly.
            "scores": f"json_set(scores, '$.faithfulness', {new_id} * 7919 % 10000 / 10000.0)",
            "metadata": f"""json_object(
                'service.name', 'bot', 'service.version', iif(round * 2 < {times}, '1.3', '1.4'),
                'tenant', '' || ({new_id} % 100), 'user.id', '' || ({new_id} % 5000), 'session.id', '' || ({new_id} / 3)
            )""",
        }
        _copy_rows(database, trace, times, new_trace)
        if cells:
            _copy_rows(database, cell, times, {"id": "NULL", "item": f"item + round * {last_id}"})
    _count_into_hours(data_dir, after_id=last_id)


def _count_into_hours(data_dir: Path, after_id: int) -> None:
    """Add the copies to the stored hours and the facets, as a worker adds what it has scored."""
    from evalsvc.core.data.db import in_batches, writing
    from tracking import facets
    from tracking.hours import QUERIES_AT_ONCE, counted_hours, update_hours
    from tracking.models import Track

    # The settings are loaded once, and each track has a file of its own.
    connection.settings_dict["NAME"] = data_dir / DATABASE_FILE
    with closing(connection), writing():
        for track in Track.objects.all():
            for copies in in_batches(track.traces.filter(pk__gt=after_id), QUERIES_AT_ONCE):
                update_hours(track.pk, added=counted_hours(copies))
                facets.add(copies)


def _copy_rows(database: sqlite3.Connection, model: type[Model], times: int, changes: Mapping[str, str]) -> None:
    """`changes` gives SQL for the columns that differ in a copy, which may use the number of its `round`."""
    table = model._meta.db_table
    values = {field.column: f'"{field.column}"' for field in model._meta.concrete_fields if field.column} | {**changes}
    database.execute(f"CREATE TEMP TABLE originals AS SELECT * FROM {table}")
    columns = ", ".join(f'"{column}"' for column in values)
    database.executemany(
        f"INSERT INTO {table} ({columns}) SELECT {', '.join(values.values())} FROM originals, (SELECT ? AS round)",
        ([number] for number in range(1, times)),
    )
    database.execute("DROP TABLE originals")


def _models(data_dir: Path, *labels: str) -> list[type[Model]]:
    # Loading the settings makes a data folder, which must not be the user's own. Nor may the database be.
    os.environ.pop("EVALSVC_DATABASE_URL", None)
    os.environ.update(DJANGO_SETTINGS_MODULE="evalsvc.settings", EVALSVC_DATA_DIR=str(data_dir))
    django.setup()
    return [apps.get_model(label) for label in labels]


def _connect(data_dir: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(data_dir / DATABASE_FILE, timeout=30))
