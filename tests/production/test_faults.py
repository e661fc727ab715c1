"""Each fault strikes in the middle of a job and of ingest. Nothing that was acknowledged may be lost or doubled."""

import itertools
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest

from evalsvc.scoring.metrics import STANDARD
from tests.support.deployment import deployment
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import PROTOBUF, export, rag_trace, trace_id
from tests.support.server import eventually, run_cli
from tests.support.stub import ROOT

ROWS = 160
CALLS_A_ROW = 2
CONCURRENCY = 4
_users = itertools.count()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    settings = {"lease_seconds": 5, "trace_grace_seconds": 0.2, "judge_concurrency": CONCURRENCY}
    with deployment(tmp_path_factory.mktemp("cluster"), latency_ms=100, **settings) as running:
        yield running


class Tenant:
    def __init__(self, cluster):
        self.name = f"tenant{next(_users)}"
        self.key = cluster.web.key(self.name)
        self.api = cluster.web.api(self.key)
        self.track = self.api.post("/tracks", json={"name": "live"}).json()["track_uid"]
        self.acknowledged = []
        self.replies = []

    def upload(self, rows, **fields):
        reply = self.api.post("/oneshot/jobs", files={"file": ("data.jsonl", jsonl(rows))}, data=fields)
        self.uid = reply.raise_for_status().json()["eval_uid"]

    def job(self):
        return self.api.get(f"/oneshot/jobs/{self.uid}").json()

    def link(self):
        eventually(lambda: self.job().get("status") in ("completed", "failed"), seconds=180)
        assert self.job()["error"] is None
        return self.api.post("/oneshot/results", json={"eval_uid": self.uid}).json()["result"]["files"]["result.json"]

    def track_state(self):
        return self.api.get(f"/tracks/{self.track}").json()

    def send(self, spans):
        headers = {"Content-Type": PROTOBUF, "evalsvc-track-uid": self.track}
        reply = self.api.post("/ingest/v1/traces", content=export(spans), headers=headers)
        self.replies.append((reply.status_code, reply.headers.get("Retry-After")))
        return reply.status_code == 200

    def export_until(self, stop):
        """As an exporter does: a batch that gets a 503 is sent again. Traffic thins out, since one fault is long."""
        while not stop.wait(min(0.1 * (len(self.acknowledged) + 1), 2)):
            spans = rag_trace()
            eventually(lambda spans=spans: self.send(spans))
            self.acknowledged.append(trace_id(spans))

    def await_traffic(self):
        sent = len(self.acknowledged)
        eventually(lambda: len(self.acknowledged) >= sent + 2)


@contextmanager
def mid_work(cluster):
    tenant, stop = Tenant(cluster), threading.Event()
    exporter = threading.Thread(target=tenant.export_until, args=[stop])
    exporter.start()
    try:
        tenant.await_traffic()
        tenant.upload(RowFactory.build_batch(ROWS), metrics="faithfulness", reuse="false")
        eventually(lambda: tenant.job()["usage"]["judge_calls"] > ROWS * CALLS_A_ROW // 3)
        assert tenant.job()["status"] == "processing"
        yield tenant
        tenant.await_traffic()
    finally:
        stop.set()
        exporter.join()

    rows = httpx.get(tenant.link()).json()["rows"]
    assert [(row["row_id"], row["metrics"]) for row in rows] == [(n, {"faithfulness": 0.5}) for n in range(ROWS)]
    assert tenant.job()["progress"]["rows_done"] == ROWS
    eventually(lambda: not tenant.track_state()["traces"]["waiting"])
    queries = tenant.api.get(f"/tracks/{tenant.track}/queries", params={"limit": 500}).json()["queries"]
    assert sorted(query["trace_id"] for query in queries) == sorted(tenant.acknowledged)
    assert {(query["metrics"]["faithfulness"], len(query["null_reasons"])) for query in queries} == {(0.5, 0)}
    assert set(tenant.replies) <= {(200, None), (503, "2")}


def test_a_worker_is_killed(cluster):
    with mid_work(cluster):
        cluster.workers.pop().kill()
    cluster.start_worker()


def test_a_worker_is_told_to_stop(cluster):
    with mid_work(cluster):
        worker = cluster.workers.pop(0)
        worker.terminate()
        assert worker.wait() == 0
    cluster.start_worker()


def test_a_worker_is_paused_past_its_lease(cluster):
    with mid_work(cluster) as tenant:
        cluster.workers[0].send_signal(signal.SIGSTOP)
        try:
            # The job can only complete once the other worker has taken over.
            link = tenant.link()
            result = httpx.get(link).content
        finally:
            cluster.workers[0].send_signal(signal.SIGCONT)

    assert httpx.get(link).content == result


def test_redis_restarts_empty(cluster):
    with mid_work(cluster) as tenant:
        cluster.redis.stop()
        tenant.await_traffic()
        cluster.redis.start()

    assert set(tenant.replies) == {(200, None)}


def test_postgres_restarts(cluster):
    with mid_work(cluster) as tenant:
        cluster.postgres.stop()
        try:
            eventually(lambda: (503, "2") in tenant.replies)
            health = [httpx.get(f"{cluster.web.url}/{path}", timeout=30).status_code for path in ("healthz", "readyz")]
        finally:
            cluster.postgres.start()

    assert health == [200, 503]


def test_storage_is_down_when_the_result_is_due(cluster):
    with mid_work(cluster) as tenant:
        cluster.minio.stop()
        try:
            reason = eventually(lambda: tenant.job()["waiting_reason"])
            upload = tenant.api.post("/oneshot/jobs", files={"file": ("data.jsonl", jsonl([RowFactory()]))})
        finally:
            cluster.minio.start()

    assert "cannot be stored" in reason
    assert (upload.status_code, len(tenant.api.get("/oneshot/jobs").json()["jobs"])) == (503, 1)


def test_the_judge_is_down_for_longer_than_a_calls_retries(cluster):
    with mid_work(cluster) as tenant:
        cluster.judge.stop()
        try:
            eventually(lambda: tenant.job()["waiting_reason"] and tenant.track_state()["waiting_reason"], seconds=180)
        finally:
            cluster.judge.start()

    assert tenant.job()["waiting_reason"] is None


def test_a_task_outlasts_the_visibility_timeout_and_finished_cells_are_not_judged_again(cluster):
    # The visibility timeout is the lease, 5 seconds. These 40 rows keep the judge busy for longer.
    tenant = Tenant(cluster)
    tenant.upload(RowFactory.build_batch(40), reuse="false")
    tenant.link()
    calls = tenant.job()["usage"]["judge_calls"]
    cluster.judge.stub.reset()

    tenant.upload(RowFactory.build_batch(40), reuse="false")
    eventually(lambda: cluster.judge.stub.stats()["chat_calls"] > calls * 0.9)
    for _ in range(2):
        cluster.workers.pop().kill()
    cluster.start_worker()
    cluster.start_worker()

    assert all(list(row["metrics"]) == list(STANDARD) for row in httpx.get(tenant.link()).json()["rows"])
    # Starting again from nothing would have taken 1.9 times the calls.
    assert cluster.judge.stub.stats()["chat_calls"] < calls * 1.7


def test_web_and_workers_are_killed_after_the_last_200(cluster):
    tenant = Tenant(cluster)
    tenant.api.patch(f"/tracks/{tenant.track}", json={"metrics": ["faithfulness"]})
    headers = [f"--header=authorization=Bearer {tenant.key}", f"--header=evalsvc-track-uid={tenant.track}"]
    url = f"--url={tenant.api.base_url}ingest/v1/traces"
    subprocess.run([sys.executable, ROOT / "tools/otlp_load.py", url, "--traces=1000", *headers], check=True)
    for process in (cluster.web.process, cluster.workers.pop(), cluster.workers.pop()):
        process.kill()

    cluster.env["EVALSVC_JUDGE_CONCURRENCY"] = 64
    cluster.start_web()
    cluster.start_worker()
    cluster.start_worker()
    tenant.api = cluster.web.api(tenant.key)
    eventually(lambda: not tenant.track_state()["traces"]["waiting"], seconds=240)

    traces = tenant.track_state()["traces"]
    assert traces["scored"] == sum(traces.values()) == 1000


def test_results_are_signed_for_the_public_address_and_go_with_their_user(cluster):
    tenant = Tenant(cluster)
    tenant.upload([RowFactory(response="Refund\x00 in 30 days")])
    link = httpx.URL(tenant.link())

    assert (link.host, link.port, link.params["X-Amz-Expires"]) == ("localhost", cluster.minio.port, "3600")
    assert httpx.get(link).json()["rows"][0]["response"] == "Refund\ufffd in 30 days"
    assert httpx.get(link).headers["Content-Disposition"] == "attachment"
    assert httpx.get(link.copy_with(host="127.0.0.1")).status_code == 403
    run_cli("user", "delete", tenant.name, env=cluster.env)
    assert (httpx.get(link).status_code, tenant.api.get("/tracks").status_code) == (404, 401)


def test_the_log_has_ids_but_no_secret_and_no_users_text(cluster):
    tenant, spans = Tenant(cluster), rag_trace()
    tenant.upload([RowFactory()])
    tenant.send(spans)
    tenant.link()

    eventually(lambda: f"trace={trace_id(spans)}" in cluster.log.read_text())
    log = cluster.log.read_text()
    assert f"job={tenant.uid}" in log
    secrets = [
        cluster.env[name] for name in ("EVALSVC_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "MINIO_PASSWORD")
    ]
    assert [text for text in ("evk_", "Refund", *secrets) if text in log] == []


def test_doctor_passes_and_names_the_setting_of_each_part_that_fails(cluster):
    healthy = run_cli("doctor", env=cluster.env)
    wrong = {
        "EVALSVC_DATABASE_URL": cluster.env["EVALSVC_DATABASE_URL"] + "_missing",
        "EVALSVC_BROKER_URL": cluster.env["EVALSVC_BROKER_URL"].replace("//:", "//:wrong"),
        "AWS_SECRET_ACCESS_KEY": "wrong",
        "EVALSVC_JUDGE_BASE_URL": cluster.env["EVALSVC_JUDGE_BASE_URL"] + "/wrong",
    }

    broken = run_cli("doctor", env=cluster.env | wrong)

    assert (healthy.returncode, healthy.stdout.count("ok  "), broken.returncode) == (0, 4, 2)
    assert all(setting in line for setting, line in zip(wrong, broken.stdout.splitlines(), strict=True))
    assert "Traceback" not in broken.stderr


def test_the_workers_health_check_passes(cluster):
    _, script = cluster.services["worker"]["healthcheck"]["test"]

    def check(folder):
        return subprocess.run(script.replace("$$", "$"), shell=True, env={"EVALSVC_DATA_DIR": folder}).returncode

    assert (check(cluster.env["EVALSVC_DATA_DIR"]), check(cluster.log.parent)) == (0, 1)
