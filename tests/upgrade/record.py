"""`python -m tests.upgrade.record sqlite|postgres` adds a store to `releases`. Run both once for each release."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

from benchmarks.harness.servers import Postgres
from evalsvc.cli.startup import start_django
from tests.support.stub import stub_judge
from tests.upgrade.replay import replies

EXAMPLES = Path(__file__).parents[2] / "examples/ferry.jsonl"
USER = "owner"


def fill():
    """Returns what a test needs in order to use the folder, and what it should find there."""
    from evalsvc.core import accounts
    from evalsvc.core.work import judging
    from tests.support.api import Api, work
    from tests.support.otlp import health_check, rag_trace, trace_id
    from tests.support.track import TrackApi
    from tracking.alerts.checking import check_alerts

    api, rows = Api(accounts.ensure_user(USER)), [json.loads(line) for line in EXAMPLES.read_text().splitlines()]
    keys = {
        "full": api.key,
        "ingest": accounts.create_key(api.user, "ingest"),
        "revoked": accounts.create_key(api.user),
    }
    accounts.revoke_keys(accounts.keys_like(keys["revoked"]))

    completed = [api.score(rows)["eval_uid"], api.score(rows[3:], metrics="faithfulness")["eval_uid"]]
    api.post(f"/oneshot/jobs/{api.submit(rows[:1])}/cancel")
    track, now = TrackApi(api, daily_token_budget=50_000), datetime.now(UTC)
    traces = [
        rag_trace({"evalsvc.metadata.case": row["case"]}, row, start=now - timedelta(minutes=20 * age))
        for age, row in enumerate(rows[3:])
    ]
    track.score(*traces, health_check())
    rule = api.post(f"{track.path}/alerts", {"url": "http://127.0.0.1/hook"}).json()["alert_uid"]
    api.post(f"{track.path}/alerts/{rule}/test")  # Refused as a private address, which the delivery log then shows.
    api.patch(track.path, {"daily_token_budget": 0})
    api.post(f"{track.path}/alerts", {"kind": "budget"})
    work()
    check_alerts()
    api.patch(track.path, {"daily_token_budget": None})

    unfinished = leave_work(api, track, rows)
    judging.close()

    paths = ["/oneshot/jobs", "/oneshot/compare?baseline={}&candidate={}".format(*completed), "/tracks", track.path]
    paths += [f"/oneshot/jobs/{uid}/{part}" for uid in completed for part in ("rows", "result.json")]
    parts = ["queries", "queries?state=not_a_query", "stats", "export", "alerts", f"alerts/{rule}/deliveries"]
    paths += [f"{track.path}/{part}" for part in [*parts, *(f"queries/{trace_id(spans)}" for spans in traces)]]
    return {
        "user": USER,
        "password": accounts.reset_password(api.user),
        "keys": keys,
        **unfinished,
        "replies": replies(api.key, paths),
    }


def leave_work(api, track, rows):
    """What a server that is killed in a busy moment leaves for the next release to finish."""
    from django.test import override_settings

    from evalsvc.core.work import presence
    from oneshot import work as jobs
    from tests.support.otlp import rag_trace, trace_id
    from tracking import work as traces
    from tracking.alerts.checking import check_alerts
    from tracking.alerts.delivery import deliver_due

    presence.announce()
    with socket.socket() as nobody_listening, override_settings(WEBHOOK_ALLOW_PRIVATE=True):
        nobody_listening.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{nobody_listening.getsockname()[1]}/hook"
        api.patch(track.path, {"daily_token_budget": 0})
        rule = api.post(f"{track.path}/alerts", {"kind": "budget", "url": address}).json()
        check_alerts()
        deliver_due()
        api.patch(track.path, {"daily_token_budget": None})

    many = [rows[0] | {"user_input": f"{rows[0]['user_input']} ({number})"} for number in range(45)]
    half_scored = api.submit(many, metrics="faithfulness")
    jobs.claim_turn(api.project.pk)()
    jobs.claim_turn(api.project.pk)  # Held by the worker that is about to die.
    held, waiting, rootless = (rag_trace(row=row) for row in rows[:3])
    track.send(held)
    traces.claim_turn(api.project.pk)
    track.send(waiting, rootless[1:])
    return {
        "pending_job": f"/oneshot/jobs/{api.submit(rows[:2])}",
        "half_scored_job": f"/oneshot/jobs/{half_scored}",
        "waiting_query": f"{track.path}/queries/{trace_id(waiting)}",
        "held_query": f"{track.path}/queries/{trace_id(held)}",
        "rule_with_pending_delivery": {"path": f"{track.path}/alerts/{rule['alert_uid']}", "secret": rule["secret"]},
    }


def main(database):
    from django.db import connection

    release = Path(__file__).with_name("releases") / f"{version('evalsvc')}-{database}"
    (release / "data").mkdir(parents=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        stub_judge(dimensions=64) as judge,
        Postgres() if database == "postgres" else nullcontext() as postgres,
    ):
        settings = {"DATA_DIR": scratch, "TRACE_GRACE_SECONDS": "0", "ALLOWED_HOSTS": "testserver"}
        if postgres:
            settings["DATABASE_URL"] = f"postgres://evalsvc@127.0.0.1:{postgres.port}/evalsvc"
        for name in [name for name in os.environ if name.startswith("EVALSVC_")]:
            del os.environ[name]
        os.environ.update({f"EVALSVC_{name}": value for name, value in settings.items()} | judge.env)
        start_django()
        (release / "expected.json").write_text(json.dumps(fill() | {"judge": judge.env}, indent=1) + "\n")
        if postgres:
            subprocess.run(["pg_dump", "--no-owner", "-f", release / "dump.sql", settings["DATABASE_URL"]], check=True)
        else:
            connection.cursor().execute("VACUUM INTO %s", [str(release / "data/evalsvc.sqlite3")])
        shutil.copytree(Path(scratch, "files"), release / "data/files")


if __name__ == "__main__":
    main(sys.argv[1])
