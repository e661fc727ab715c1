"""A real server on a disk that fills up, and on one from which everything is deleted."""

import gzip
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import httpx
import pytest
from django.db import OperationalError

from benchmarks.harness.service import sign_in
from tests.support.api import work
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import PROTOBUF, export, rag_trace
from tests.support.server import EVALSVC, command_env, eventually, run_cli, running_server
from tests.support.stub import ROOT

MIB = 1 << 20
DATABASE = "evalsvc.sqlite3"
# Chores run every half lease. Traces are never due, so that they stay in line.
SETTINGS = {"EVALSVC_LEASE_SECONDS": 2, "EVALSVC_TRACE_GRACE_SECONDS": 3600}


@pytest.fixture
def small_disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "evalsvc-test", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a tmpfs is not allowed here")
    yield tmp_path
    subprocess.run(["umount", tmp_path], check=True)


def from_release(folder):
    """0.1.0's own folder, which is also quicker to migrate than an empty one."""
    return shutil.copytree(ROOT / "tests/upgrade/releases/0.1.0/data", folder / "data")


@contextmanager
def signed_up(data_dir, judge):
    with running_server(data_dir, judge.env | SETTINGS) as server, server.api(server.key("ann")) as api:
        yield server, api


def new_track(api):
    return api.post("/tracks", json={"name": "bot"}).json()["track_uid"]


def send_half_a_mib(api, track):
    traces = [rag_trace({"padding": random.randbytes(12_000).hex()}) for _ in range(20)]
    headers = {"Content-Type": PROTOBUF, "evalsvc-track-uid": track}
    return api.post("/ingest/v1/traces", content=export(*traces), headers=headers)


def upload(api, rows):
    return api.post("/oneshot/jobs", files={"file": ("data.jsonl", jsonl(rows))}, data={"metrics": "faithfulness"})


def names_the_disk(reply):
    return reply.status_code == 503 and b"disk of the server" in reply.content


def size_of(folder):
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())


def test_work_stops_short_of_a_full_disk_and_deleting_works_even_on_one(small_disk, judge):
    with (
        signed_up(from_release(small_disk), judge) as (server, api),
        httpx.Client(base_url=server.url, timeout=60) as browser,
    ):
        password = run_cli("user", "create", "ann", env=server.env).stdout.strip()
        large, small = new_track(api), new_track(api)
        assert send_half_a_mib(api, small).status_code == 200
        too_large = upload(api, [RowFactory(notes="x" * MIB) for _ in range(16)])
        assert names_the_disk(too_large)
        assert browser.get("/readyz").status_code == 200

        while (reply := send_half_a_mib(api, large)).status_code == 200:
            pass
        assert names_the_disk(reply)
        assert "Retry-After" in reply.headers
        assert shutil.disk_usage(small_disk).free > 2 * MIB

        # Another program takes the rest, and whatever else comes free, for longer than a lease.
        with (small_disk / "other").open("wb", buffering=0) as other:
            for _ in range(30):
                with suppress(OSError):
                    other.write(bytes(48 * MIB))
                time.sleep(0.1)
        assert names_the_disk(browser.get("/readyz"))
        assert names_the_disk(send_half_a_mib(api, small))
        assert "disk" in api.get(f"/tracks/{small}").json()["waiting_reason"]
        assert browser.get("/healthz").status_code == 200

        sign_in(browser, "ann", password)
        page = browser.get(f"/tracks/{small}").raise_for_status().text
        assert ("disk of the server" in page, "No worker" in page) == (True, False)
        assert names_the_disk(upload(api, [RowFactory()]))
        assert api.delete(f"/tracks/{large}").status_code == 200

        eventually(lambda: browser.get("/readyz").status_code == 200)
        eventually(lambda: shutil.disk_usage(small_disk).free > 20 * MIB)
        assert api.get(f"/tracks/{small}").json()["traces"]["waiting"] == 20
        job = upload(api, [RowFactory()]).json()["eval_uid"]
        eventually(lambda: api.get(f"/oneshot/jobs/{job}").json()["status"] == "completed")


def test_a_write_that_fails_for_want_of_room_names_the_disk(track, client, monkeypatch):
    """As when the temporary folder fills, or a quota is reached, which the free space does not show."""

    def fail(*args, **kwargs):
        raise OperationalError("database or disk is full")

    for name in ("tracking.receiver.ingest", "tracking.deletion.delete_track", "django.contrib.auth.get_user"):
        monkeypatch.setattr(name, fail)
    client.raise_request_exception = False

    for reply in (track.post(export(rag_trace())), track.api.delete(track.path), client.get("/jobs")):
        assert (reply.status_code, b"A disk that holds" in reply.content) == (503, True)


def test_a_compressed_batch_needs_room_for_what_it_inflates_to(track, monkeypatch):
    monkeypatch.setattr("evalsvc.core.files.disk._has_room", lambda size: size < MIB)

    def send(size):
        return track.post(gzip.compress(export(rag_trace({"notes": "x" * size}))), headers={"Content-Encoding": "gzip"})

    assert names_the_disk(send(MIB))
    assert names_the_disk(send(5 * MIB))
    assert send(MIB // 4).status_code == 200
    assert track.counts() == {"waiting": 1}


def test_a_file_system_that_gives_no_size_is_not_taken_for_full(track, monkeypatch):
    unknown = shutil.disk_usage(".")._replace(total=0, used=0, free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: unknown)

    assert track.api.upload([RowFactory()]).status_code == track.post(export(rag_trace())).status_code == 200


def test_jobs_wait_for_the_disk_and_say_so(api, monkeypatch):
    uid = api.submit([RowFactory()], metrics="faithfulness")

    with monkeypatch.context() as patch:
        patch.setattr("evalsvc.core.files.disk._has_room", lambda size: False)
        work()
        assert (api.job(uid)["status"], "disk" in api.job(uid)["waiting_reason"]) == ("pending", True)
    work()

    assert api.job(uid)["status"] == "completed"


def test_space_comes_back_in_a_folder_from_the_first_release_even_after_a_kill(tmp_path, judge):
    data = from_release(tmp_path)
    log = data / f"{DATABASE}-wal"
    with closing(sqlite3.connect(data / DATABASE)) as database:
        # Enough to keep the rewrite busy, and as much again that was deleted.
        for table in ("kept", "deleted"):
            database.execute(f"CREATE TABLE {table} AS SELECT randomblob({40 * MIB})")
        database.execute("DROP TABLE deleted")
        users = database.execute("SELECT id, username, password, user_uid FROM core_user").fetchall()

    with subprocess.Popen([EVALSVC, "key", "list"], env=command_env({"EVALSVC_DATA_DIR": data})) as first_start:
        while first_start.poll() is None and not (log.exists() and log.stat().st_size > 8 * MIB):
            time.sleep(0.001)
        first_start.kill()
    assert first_start.returncode == -9

    with signed_up(data, judge) as (_, api), closing(sqlite3.connect(data / DATABASE, timeout=30)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert (
            database.execute("SELECT id, username, password, user_uid FROM core_user").fetchall()[: len(users)] == users
        )
        assert 40 * MIB < (data / DATABASE).stat().st_size < 42 * MIB
        database.execute("DROP TABLE kept")
        track = new_track(api)
        for _ in range(10):
            send_half_a_mib(api, track).raise_for_status()
        job = upload(api, [RowFactory(notes="x" * MIB) for _ in range(12)]).json()["eval_uid"]
        assert size_of(data) > 17 * MIB

        api.delete(f"/tracks/{track}").raise_for_status()
        api.delete(f"/oneshot/jobs/{job}").raise_for_status()

        eventually(lambda: size_of(data) < 3 * MIB)
