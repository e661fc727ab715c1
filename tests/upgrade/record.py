"""`python -m tests.upgrade.record sqlite|postgres` adds a store to `releases`. Run both for each release.

Each also keeps the OpenAPI document, in `openapi`. What a store holds is in `recording`.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from benchmarks.harness.servers import Postgres
from evalsvc.cli.startup import start_django
from tests.support.stub import stub_judge
from tests.upgrade.clock import PastClock
from tests.upgrade.stores import DOCUMENTS, RELEASES

VERSION = version("evalsvc")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=["sqlite", "postgres"])
    parser.add_argument("--replace", action="store_true", help="record again a version that is not yet released")
    options = parser.parse_args()
    store = RELEASES / f"{VERSION}-{options.database}"
    if store.exists() and not options.replace:
        parser.error(f"{store.name} exists. Raise the version, or pass --replace if it is not yet released.")
    # Apart, so that a recording which fails leaves no half of a store.
    with tempfile.TemporaryDirectory() as scratch:
        record(options.database, Path(scratch, "data"), Path(scratch, "store"))
        shutil.rmtree(store, ignore_errors=True)
        shutil.move(Path(scratch, "store"), store)
        call_command("spectacular", file=DOCUMENTS / f"{VERSION}.yaml")


def record(database, data_dir, store):
    with stub_judge(dimensions=64) as judge, Postgres() if database == "postgres" else nullcontext() as postgres:
        judges = judge.env | {"EVALSVC_JUDGES_SECOND_MODEL": "second-stub"}
        url = f"postgres://evalsvc@127.0.0.1:{postgres.port}/evalsvc" if postgres else None
        configure(data_dir, url, judges)
        clock = PastClock()
        start_django()
        from tests.upgrade.recording.everything import fill

        expected = fill(clock) | {"judge": judges}
        copy_data(data_dir, url, store)
    (store / "expected.json").write_text(in_lines(expected, depth=2) + "\n")


def configure(data_dir, database_url, judges):
    for name in [name for name in os.environ if name.startswith("EVALSVC_") and name != "EVALSVC_MODEL_DIR"]:
        del os.environ[name]
    settings = {"DATA_DIR": str(data_dir), "TRACE_GRACE_SECONDS": "0", "ALLOWED_HOSTS": "testserver"}
    if database_url:
        settings["DATABASE_URL"] = database_url
    os.environ.update({f"EVALSVC_{name}": value for name, value in settings.items()} | judges)


def copy_data(data_dir, database_url, store):
    shutil.copytree(data_dir / "files", store / "data/files")
    # Placeholders for personal data depend on it.
    shutil.copyfile(data_dir / "secret_key", store / "data/secret_key")
    if database_url:
        subprocess.run(["pg_dump", "--no-owner", "-f", store / "dump.sql", database_url], check=True)
    else:
        connection.cursor().execute("VACUUM INTO %s", [str(store / "data/evalsvc.sqlite3")])


def in_lines(value, depth):
    """JSON with a line for each reply. Indenting it all would double its size."""
    if not (depth and isinstance(value, dict)):
        return json.dumps(value, separators=(",", ":"))
    return "{\n" + ",\n".join(f"{json.dumps(key)}: {in_lines(each, depth - 1)}" for key, each in value.items()) + "\n}"


if __name__ == "__main__":
    main()
