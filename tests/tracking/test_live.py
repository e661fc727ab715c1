"""Ingest over real sockets."""

import json
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import pytest

from tests.support.otlp import PROTOBUF, export, rag_trace, trace_id
from tests.support.server import eventually, running_server
from tests.support.stub import ROOT, stub_judge

CASES = sorted(path.parent for path in Path(__file__).parent.glob("traces/*/expected.json"))


class LiveTrack:
    def __init__(self, api, uid=None):
        self.api = api
        self.uid = uid or api.post("/tracks", json={"name": "live"}).json()["track_uid"]

    def send(self, content, headers=None):
        headers = {"Content-Type": PROTOBUF, "neurolinker-track-uid": self.uid, **(headers or {})}
        assert self.api.post("/ingest/v1/traces", content=content, headers=headers).status_code == 200

    def get(self, path=""):
        return self.api.get(f"/tracks/{self.uid}{path}").json()

    def settled(self):
        eventually(lambda: not self.get()["traces"]["waiting"], seconds=240)
        return self.get()


@pytest.fixture(scope="module")
def api(judge, tmp_path_factory):
    env = judge.env | {"EVALSVC_TRACE_GRACE_SECONDS": 0.3}
    with running_server(tmp_path_factory.mktemp("live"), env) as server, server.api(server.key("someone")) as api:
        yield api


def test_all_the_captured_cases_are_found():
    assert len(CASES) == 40


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_captured_trace_gives_its_record(api, case):
    expected = json.loads((case / "expected.json").read_text())
    track = LiveTrack(api)

    for request in expected["requests"]:
        body = (case / request["file"]).read_bytes()
        track.send(iter([body[:100], body[100:]]) if request["chunked"] else body, request["headers"])

    counts = track.settled()["traces"]
    assert (counts["scored"], counts["not_a_query"]) == (len(expected["queries"]), len(expected["other_trace_ids"]))
    for query in expected["queries"]:
        also_ok = query.pop("also_ok", {})
        query["latency_ms"] = pytest.approx(query["latency_ms"], abs=1)

        def matches(query=query, also_ok=also_ok):
            record = track.get(f"/queries/{query['trace_id']}")
            return all(record[field] in [value, *also_ok.get(field, [])] for field, value in query.items())

        # A trace sent in parts may have been scored before its last part came.
        eventually(matches, seconds=20)


def test_the_same_request_three_times_is_judged_once(api, judge):
    track, spans = LiveTrack(api), rag_trace()
    judge.reset()

    with ThreadPoolExecutor() as pool:
        list(pool.map(track.send, [export(spans)] * 2))
    track.send(export(spans))

    assert track.settled()["traces"]["scored"] == 1
    query = track.get(f"/queries/{trace_id(spans)}")
    assert query["tokens"]["total"] == 42
    assert query["usage"]["judge_calls"] == judge.stats()["chat_calls"] == judge.stats()["distinct_chat_prompts"]


def test_a_new_exporter_is_served_beside_300_idle_ones(api):
    track = LiveTrack(api)
    with ExitStack() as idle:
        for _ in range(300):
            exporter = idle.enter_context(socket.create_connection((api.base_url.host, api.base_url.port), timeout=30))
            exporter.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert exporter.recv(4096).startswith(b"HTTP/1.1 200")

        with httpx.Client(base_url=api.base_url, headers=api.headers, timeout=30) as newcomer:
            LiveTrack(newcomer, track.uid).send(export(rag_trace()))

    assert track.settled()["traces"]["scored"] == 1


def test_acknowledged_traces_survive_kill_9_before_and_during_scoring(tmp_path):
    with stub_judge(dimensions=16, latency_ms=150) as judge:
        env = judge.env | {"EVALSVC_LEASE_SECONDS": 5}
        with running_server(tmp_path, env) as server, server.api(key := server.key("someone")) as api:
            uid = LiveTrack(api).uid
            headers = [f"--header=authorization=Bearer {key}", f"--header=evalsvc-track-uid={uid}"]
            load = [ROOT / "tools/otlp_load.py", f"--url={api.base_url}ingest/v1/traces", "--traces=300", *headers]
            subprocess.run([sys.executable, *load], check=True)
            server.kill()

        with running_server(tmp_path, env) as server, server.api(key) as api:
            eventually(lambda: LiveTrack(api, uid).get()["traces"]["scored"] >= 20)
            server.kill()
        with closing(sqlite3.connect(tmp_path / "evalsvc.sqlite3")) as database:
            [(held,)] = database.execute("SELECT count(*) FROM tracking_trace WHERE lease_token IS NOT NULL")
        assert held

        with running_server(tmp_path, env) as server, server.api(key) as api:
            track = LiveTrack(api, uid).settled()
            buckets = LiveTrack(api, uid).get("/stats")["buckets"]

        assert track["traces"]["scored"] == sum(track["traces"].values()) == 300
        assert sum(bucket["metrics"]["faithfulness"]["count"] for bucket in buckets) == 300
        # Five calls a trace: one for relevancy, and two each for faithfulness and context relevance.
        # Only those in hand at a kill are paid for again, and the first kill may also have met a worker's 80.
        assert 1500 <= track["usage_today"]["judge_calls"] <= judge.stats()["chat_calls"] <= 5 * (300 + 80 + held)
