"""The newest release's stores hold every kind of record.

They are read as they were recorded, so a table that came after that release is not among theirs.
"""

import re
import sqlite3
from contextlib import closing

import pytest

from tests.upgrade.stores import RELEASES, STORES, version_of

NEWEST = ".".join(map(str, max(map(version_of, STORES))))
NEVER_WRITTEN = {
    "axes_accesslog": "AXES_DISABLE_ACCESS_LOG is on",
    "axes_accessfailurelog": "AXES_ENABLE_ACCESS_FAILURE_LOG is off",
    "axes_accessattemptexpiration": "AXES_USE_ATTEMPT_EXPIRATION is off",
}


def empty_in_sqlite(store):
    with closing(sqlite3.connect(f"{(store / 'data/evalsvc.sqlite3').as_uri()}?immutable=1", uri=True)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name for name in tables if not db.execute(f'SELECT 1 FROM "{name}"').fetchone()}


def empty_in_postgres(store):
    return set(re.findall(r"^COPY public\.(\w+) .* FROM stdin;\n\\\.$", (store / "dump.sql").read_text(), re.MULTILINE))


@pytest.mark.parametrize(("database", "empty_tables"), [("sqlite", empty_in_sqlite), ("postgres", empty_in_postgres)])
def test_no_table_is_empty_but_those_that_are_never_written(database, empty_tables):
    empty = empty_tables(RELEASES / f"{NEWEST}-{database}")

    assert empty == NEVER_WRITTEN.keys(), "Add the missing records to tests/upgrade/recording, and record again."
