"""What each release stored must open, whole, today. The folders in `releases` are never edited."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import psycopg
import pytest
from standardwebhooks import Webhook

from benchmarks.harness.servers import Postgres
from benchmarks.harness.service import sign_in
from tests.decisions.kit import receiving
from tests.support.server import command_env, eventually, require, running_server

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def stored(request, tmp_path):
    """Restores a release's store, and gives what it should hold, with the settings that open it under `env`."""
    shutil.copytree(request.param / "data", tmp_path, dirs_exist_ok=True)
    expected = json.loads((request.param / "expected.json").read_text())
    env = {"EVALSVC_DATA_DIR": tmp_path}
    if not (dump := request.param / "dump.sql").exists():
        yield expected | {"env": env}
        return
    require(*Postgres.PROGRAMS, "psql")
    with Postgres() as postgres:
        url = f"postgres://evalsvc@127.0.0.1:{postgres.port}/evalsvc"
        subprocess.run(["psql", "--quiet", "--file", dump, url], check=True, capture_output=True)
        yield expected | {"env": env | {"EVALSVC_DATABASE_URL": url}}


def point_rules_at(address, env):
    """The recorded addresses belong to nobody now. This runs before any migration, and so before any delivery."""
    update = f"UPDATE tracking_alertrule SET url = '{address}' WHERE url <> ''"
    url = env.get("EVALSVC_DATABASE_URL")
    with closing(psycopg.connect(url) if url else sqlite3.connect(env["EVALSVC_DATA_DIR"] / "evalsvc.sqlite3")) as db:
        db.execute(update)
        db.commit()


def as_known_then(now, then):
    """A reply without the keys that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_known_then(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_known_then, now, then))
    return pytest.approx(now) if isinstance(now, float) else now


def test_everything_reads_back_through_the_api(stored):
    command = [sys.executable, "-m", "tests.upgrade.replay", stored["keys"]["full"], *stored["replies"]]

    output = subprocess.check_output(command, env=command_env(stored["env"]))

    replies = json.loads(output)
    assert [path for path, then in stored["replies"].items() if as_known_then(replies[path], then) != then] == []


@pytest.mark.parametrize(
    "stored", [each for each in RELEASES if each.name != "0.1.0"], indirect=True, ids=lambda release: release.name
)
def test_its_scores_are_still_reused(stored):
    """The oldest folder does not say where its judge was."""
    command = [sys.executable, "-m", "tests.upgrade.reuse"]

    scored, found = map(int, subprocess.check_output(command, env=command_env(stored["env"] | stored["judge"])).split())

    assert found == scored > 0


def test_keys_and_passwords_hold_and_unfinished_work_is_finished(stored, tmp_path, judge):
    """The stand-in's address is part of a judge's identity, so this is also an upgrade that changes the scoring."""
    env = stored["env"] | judge.env | {"EVALSVC_WEBHOOK_ALLOW_PRIVATE": "true"}
    with ExitStack() as stack:
        receiver = stack.enter_context(receiving())
        point_rules_at(receiver.url, env)
        server = stack.enter_context(running_server(tmp_path, env))
        for kind, status in {"full": 200, "ingest": 403, "revoked": 401}.items():
            with server.api(stored["keys"][kind]) as api:
                assert api.get("/tracks").status_code == status
        browser = stack.enter_context(httpx.Client(base_url=server.url, timeout=60))
        sign_in(browser, stored["user"], stored["password"])
        assert browser.get("/").status_code == 200
        api = stack.enter_context(server.api(stored["keys"]["full"]))

        def finished(name, key):
            return eventually(lambda: api.get(stored[name]).json().get(key))["faithfulness"]

        assert finished("pending_job", "summary")["count"] == 2
        assert finished("waiting_query", "metrics") > 0
        if rule := stored.get("rule_with_pending_delivery"):
            assert finished("half_scored_job", "summary")["count"] == 45
            assert finished("held_query", "metrics") > 0
            _, headers, body = eventually(lambda: receiver.requests)[0]
            assert Webhook(rule["secret"]).verify(body, headers)["type"] == "alert.firing"
