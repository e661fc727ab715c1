"""The service behind a real PgBouncer in transaction mode."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import connection

from benchmarks.harness.servers import PgBouncer, Postgres
from evalsvc.core.data.db import writing
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import PROTOBUF, export, rag_trace
from tests.support.server import eventually, require, run_cli, running_server

STARTERS = 3


@pytest.fixture
def pooled(tmp_path, judge):
    """The pool is smaller than the number of processes that start at once."""
    require(*Postgres.PROGRAMS, "pgbouncer")
    with Postgres() as postgres, PgBouncer(postgres, pool_size=STARTERS - 1) as pooler:
        url = f"postgres://evalsvc@127.0.0.1:{pooler.port}/evalsvc"
        yield judge.env | {"EVALSVC_DATABASE_URL": url, "EVALSVC_DATA_DIR": tmp_path, "EVALSVC_TRACE_GRACE_SECONDS": 0}


def test_processes_migrate_once_and_then_score_and_export_through_the_pooler(pooled, tmp_path):
    def create_key(user):
        return run_cli("key", "create", f"user{user}", env=pooled)

    with ThreadPoolExecutor(STARTERS) as pool:
        runs = list(pool.map(create_key, range(STARTERS)))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * STARTERS
    with psycopg.connect(pooled["EVALSVC_DATABASE_URL"]) as database:
        assert database.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone() == (0,)

    with running_server(tmp_path, pooled) as server, server.api(runs[0].stdout.strip()) as api:
        file = ("data.jsonl", jsonl(RowFactory.build_batch(3)))
        job = api.post("/oneshot/jobs", files={"file": file}, data={"metrics": "faithfulness"}).json()["eval_uid"]
        track = api.post("/tracks", json={"name": "bot"}).json()["track_uid"]
        headers = {"Content-Type": PROTOBUF, "evalsvc-track-uid": track}
        api.post("/ingest/v1/traces", content=export(rag_trace(), rag_trace()), headers=headers).raise_for_status()

        eventually(lambda: api.get(f"/oneshot/jobs/{job}").json()["status"] == "completed")
        eventually(lambda: api.get(f"/tracks/{track}").json()["traces"]["scored"] == 2)
        buckets = api.get(f"/tracks/{track}/stats", params={"status": "ok"}).json()["buckets"]
        assert sum(bucket["count"] for bucket in buckets) == 2
        assert len(api.get(f"/tracks/{track}/export").raise_for_status().text.splitlines()) == 2
        assert api.delete(f"/tracks/{track}").status_code == 200


def test_each_write_limits_its_own_idling_and_leaves_the_session_as_it_was(transactional_db, settings):
    if connection.vendor != "postgresql":
        pytest.skip("only PostgreSQL has the limit")
    settings.LEASE_SECONDS = 7

    def limit():
        with connection.cursor() as cursor:
            cursor.execute("SHOW idle_in_transaction_session_timeout")
            return cursor.fetchone()[0]

    with writing():
        assert limit() == "7s"
    assert limit() == "0"
