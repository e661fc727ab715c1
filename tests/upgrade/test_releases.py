"""What each release stored must open, whole, today. The folders in `releases` are never edited.

Each store is restored and upgraded once, and has one server, so no test may undo what another looks for.
"""

import json
import secrets
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import httpx
import psycopg
import pytest
from standardwebhooks import Webhook

from benchmarks.harness.servers import Postgres
from benchmarks.harness.service import sign_in
from tests.decisions.kit import receiving
from tests.support.factories import jsonl
from tests.support.otlp import PROTOBUF, export, rag_trace, trace_id
from tests.support.server import command_env, eventually, require, running_server
from tests.upgrade.stores import STORES

EXPECTED = {store: json.loads((store / "expected.json").read_text()) for store in STORES}
# The replies to a read, to an empty write and to an empty thumb. A 422 shows that the key was let in.
FULL, READ, INGEST, NOTHING = (200, 422, 422), (200, 403, 403), (403, 403, 422), (401, 401, 401)
RIGHTS = {
    "full": FULL,
    "member": FULL,
    "read": READ,
    "viewer": READ,
    "ingest": INGEST,
    "handed_over": INGEST,
    "other_project": (404, 422, 404),
    "revoked": NOTHING,
    "leaver": NOTHING,
    "deactivated": NOTHING,
}
# Each with a metric, and the number of rows that must get it.
UNFINISHED_JOBS = {
    "pending_job": ("faithfulness", 2),
    "half_scored_job": ("faithfulness", 45),
    "pending_job_of_named_judge": ("tone", 1),
    "pending_job_without_judge": ("retrieval_recall", 6),
}


@dataclass
class Upgraded:
    folder: Path
    env: dict
    # What today's code read in it, before any worker ran.
    found: dict


def pytest_generate_tests(metafunc):
    """A test runs on each store that has what its `needs` names. Older stores hold fewer kinds of record.

    pytest groups tests by a parameter's place in its list. With the newest first, a store has one place in all.
    """
    needed = getattr(metafunc.function, "needed", "replies")
    stores = [store for store in STORES if needed in EXPECTED[store]]
    assert stores, f"No store has {needed}."
    metafunc.parametrize("store", stores, ids=lambda store: store.name, indirect=True, scope="module")


def needs(name):
    def mark(test):
        test.needed = name
        return test

    return mark


@pytest.fixture(scope="module")
def store(request):
    return request.param


@pytest.fixture(scope="module")
def expected(store):
    return EXPECTED[store]


@pytest.fixture(scope="module")
def database(store):
    """The setting that names the restored database, unless that is in the data folder."""
    if not (dump := store / "dump.sql").exists():
        yield {}
        return
    require(*Postgres.PROGRAMS, "psql")
    with Postgres() as postgres:
        url = f"postgres://evalsvc@127.0.0.1:{postgres.port}/evalsvc"
        subprocess.run(["psql", "--quiet", "--single-transaction", "-f", dump, url], check=True, capture_output=True)
        yield {"EVALSVC_DATABASE_URL": url}


@pytest.fixture(scope="module")
def upgraded(store, expected, database, tmp_path_factory):
    folder = shutil.copytree(store / "data", tmp_path_factory.mktemp("store"), dirs_exist_ok=True)
    env = {"EVALSVC_DATA_DIR": folder, **database}
    command = [sys.executable, "-m", "tests.upgrade.replay", store / "expected.json"]
    output = subprocess.check_output(command, env=command_env(env | expected.get("judge", {})))
    return Upgraded(folder, env, json.loads(output))


@pytest.fixture(scope="module")
def receiver(upgraded):
    """The recorded addresses belong to nobody now, so every rule is pointed here before a server can deliver."""
    url = upgraded.env.get("EVALSVC_DATABASE_URL")
    with receiving() as receiver:
        with closing(psycopg.connect(url) if url else sqlite3.connect(upgraded.folder / "evalsvc.sqlite3")) as db:
            db.execute(f"UPDATE tracking_alertrule SET url = '{receiver.url}' WHERE url <> ''")
            db.commit()
        yield receiver


@pytest.fixture(scope="module")
def server(upgraded, expected, receiver, judge):
    """The stand-in's address is part of a judge's identity, so this is also an upgrade that changes the scoring."""
    settings = {"EVALSVC_WEBHOOK_ALLOW_PRIVATE": "true", "EVALSVC_TRACE_GRACE_SECONDS": "0"}
    env = upgraded.env | expected.get("judge", {}) | judge.env | settings
    with running_server(upgraded.folder, env) as server:
        yield server


@pytest.fixture(scope="module")
def api(server, expected):
    with server.api(expected["keys"]["full"]) as api:
        yield api


def as_known_then(now, then):
    """A reply without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_known_then(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_known_then, now, then))
    return pytest.approx(now) if isinstance(now, float) else now


def changed(now, then):
    return [name for name in then if as_known_then(now[name], then[name]) != then[name]]


def awaited(api, path, key):
    return eventually(lambda: api.get(path).json().get(key))


def ingest(api, track, request):
    headers = {"evalsvc-track-uid": track, "Content-Type": PROTOBUF}
    api.post("/ingest/v1/traces", content=request, headers=headers).raise_for_status()


def send_new_query(api, track, row=None):
    """Returns it when it is scored. Its id is random, since the stores hold those that tests count through."""
    spans = rag_trace(row=row, trace_id=secrets.token_bytes(16))
    ingest(api, track, export(spans))
    path = f"/tracks/{track}/queries/{trace_id(spans)}"
    awaited(api, path, "metrics")
    return api.get(path).json()


def test_everything_reads_back_through_the_api(upgraded, expected):
    assert changed(upgraded.found["replies"], expected["replies"]) == []


@needs("other_replies")
def test_other_projects_and_roles_read_back(upgraded, expected):
    assert changed(upgraded.found["other_replies"], expected["other_replies"]) == []


@needs("unserved")
def test_what_the_api_does_not_show_is_kept(upgraded, expected):
    assert changed(upgraded.found["unserved"], expected["unserved"]) == []


@needs("judge")
def test_its_scores_are_still_reused(upgraded):
    counts = upgraded.found["reuse"]

    assert counts["found"] == counts["scored"] > 0


def test_keys_keep_their_rights(api, expected):
    track = expected["waiting_query"].partition("/queries/")[0]

    def rights(key):
        requests = [("GET", track), ("POST", "/tracks"), ("POST", f"{track}/feedback")]
        headers = {"Authorization": f"Bearer {key}"}
        return tuple(api.request(*request, json={}, headers=headers).status_code for request in requests)

    keys = expected["keys"]
    assert {name: rights(key) for name, key in keys.items()} == {name: RIGHTS[name] for name in keys}


def test_the_password_holds(server, expected):
    with httpx.Client(base_url=server.url, timeout=60) as browser:
        sign_in(browser, expected["user"], expected["password"])

        assert browser.get("/").status_code == 200


def test_unfinished_jobs_are_finished(api, expected):
    for name in UNFINISHED_JOBS.keys() & expected.keys():
        metric, count = UNFINISHED_JOBS[name]
        assert awaited(api, expected[name], "summary")[metric]["count"] == count, name


def test_waiting_queries_are_scored(api, expected):
    for name in {"waiting_query", "held_query"} & expected.keys():
        assert eventually(lambda name=name: awaited(api, expected[name], "metrics").get("faithfulness")) > 0


@needs("rule_with_pending_delivery")
def test_a_pending_alert_is_delivered(server, receiver, expected):
    rule = expected["rule_with_pending_delivery"]
    uid = rule["path"].split("/")[-1].encode()

    _, headers, body = eventually(lambda: [request for request in receiver.requests if uid in request[2]])[0]

    assert Webhook(rule["secret"]).verify(body, headers)["type"] == "alert.firing"


@needs("half_found_topics")
def test_topics_are_formed_from_its_vectors(api, expected):
    topics = awaited(api, expected["half_found_topics"], "topics")

    assert [topic["count"] for topic in topics] == [6, 6]


@needs("files_being_deleted")
def test_deletions_are_finished(server, store, upgraded, expected):
    for name in expected["files_being_deleted"]:
        assert (store / "data/files" / name).exists()
        eventually(lambda name=name: not (upgraded.folder / "files" / name).exists())


@needs("masked")
def test_a_value_keeps_its_placeholder(api, expected):
    masked = expected["masked"]
    file = {"file": ("answers.jsonl", jsonl([masked["row"]]))}

    query = send_new_query(api, masked["track"], masked["row"])
    [row] = api.post("/oneshot/read", files=file, data={"mask": ",".join(masked["kinds"])}).json()["rows"]

    assert query["user_input"] == row["user_input"] == masked["question"]


@needs("erased")
def test_an_erased_trace_that_is_sent_again_stays_erased(api, expected):
    erased = expected["erased"]

    ingest(api, erased["track"], bytes.fromhex(erased["request"]))
    send_new_query(api, erased["track"])  # So the track does take traces.

    replies = [api.get(f"/tracks/{erased['track']}/queries/{each}") for each in erased["trace_ids"]]
    assert [reply.status_code for reply in replies] == [404, 404]
