"""Schemathesis sends valid and invalid requests to a real server, and holds each reply to the document.

For a longer hunt, set FUZZ_EXAMPLES (requests per operation) and FUZZ_SEED.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from uuid import uuid4

import httpx
import pytest
import requests
import schemathesis
from django.db import connection
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.decisions.kit import Receiver, grounded, invented, numbered, receiving
from tests.openapi.kit import DOCUMENT, OPERATIONS
from tests.settings import ON_POSTGRES
from tests.support.factories import jsonl
from tests.support.otlp import PROTOBUF, export, health_check, rag_trace, trace_id
from tests.support.server import eventually, running_server

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 15))
SEED = int(os.environ.get("FUZZ_SEED", 1))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
# The last row lacks the optional columns, so that replies hold nulls too.
DATASET = jsonl([*numbered(grounded, 2), {"user_input": "Why?", "response": "", "topic": "fares", "rated": False}])

schemathesis.serializer.alias(PROTOBUF, "application/octet-stream")


@dataclass
class Account:
    """A user of the server, with one of everything."""

    api: httpx.Client
    receiver: Receiver

    def post(self, path, **request):
        return self.api.post(path, **request).raise_for_status().json()

    def completed_job(self, dataset=DATASET):
        uid = self.post("/oneshot/jobs", files={"file": ("data.jsonl", dataset)})["eval_uid"]
        eventually(lambda: self.api.get(f"/oneshot/jobs/{uid}").json()["status"] == "completed")
        return uid

    def track_with_rule(self):
        track = self.post("/tracks", json={"name": "fuzzed"})["track_uid"]
        rule = self.post(f"/tracks/{track}/alerts", json={"url": self.receiver.url})["alert_uid"]
        self.post(f"/tracks/{track}/alerts/{rule}/test")
        return {"track_uid": track, "alert_uid": rule}

    def own_metric(self):
        return self.post("/metrics", json={"name": f"m{uuid4().hex[:9]}", "kind": "pattern", "pattern": "a"})["name"]

    def review(self, base, address):
        self.post(f"{base}/reviews", json={"reviews": [{**address, "metric": "faithfulness", "good": True}]})
        return self.api.get(f"{base}/reviews").json()["reviews"][0]["review_uid"]

    def scored_query(self, track):
        spans = rag_trace({"user.id": "42", "session.id": "chat"})
        headers = {"evalsvc-track-uid": track, "Content-Type": PROTOBUF}
        traces = export(spans, rag_trace(failed=True), health_check(), rag_trace()[1:])
        self.api.post("/ingest/v1/traces", content=traces, headers=headers).raise_for_status()
        eventually(lambda: self.api.get(f"/tracks/{track}").json()["traces"]["scored"] == 2)
        return trace_id(spans)

    @cached_property
    def lasting_ids(self):
        job, worse_job = self.completed_job(), self.completed_job(jsonl(numbered(invented, 3)))
        ids = {"eval_uid": job, "baseline": job, "candidate": worse_job, **self.track_with_rule()}
        ids |= {"jobs": f"{job},{worse_job}", "by": "topic", "session_id": "chat", "metric_name": self.own_metric()}
        return ids | {"trace_id": self.scored_query(ids["track_uid"])}

    def ids_for(self, path, method):
        """What may be changed or deleted is made afresh, so that no operation depends on another."""
        if path.endswith(("/reviews", "/ratings", "/feedback", "/agreement", "/review-queue")):
            return self.lasting_ids | {"metric": "faithfulness", "column": "rated", "since": None, "until": None}
        if "{review_uid}" in path:
            ids = self.lasting_ids | {"since": None, "until": None}
            base = path.removeprefix("/api/v1/eval").partition("/reviews")[0].format(**ids)
            return ids | {"review_uid": self.review(base, {"row_id": 0, "trace_id": ids["trace_id"]})}
        if method != "get" and "{eval_uid}" in path:
            return {"eval_uid": self.completed_job()}
        if method != "get" and "{metric_name}" in path:
            return {"metric_name": self.own_metric()}
        if method != "get" and "{trace_id}" in path:
            track = self.track_with_rule()
            return track | {"trace_id": self.scored_query(track["track_uid"])}
        if method != "get" and ("{track_uid}" in path or "ingest" in path):
            return self.track_with_rule()
        return self.lasting_ids

    def sign(self, request):
        """The last step before the wire. The server posts to a rule's `url`, so none that was generated gets past."""
        request.headers["Authorization"] = self.api.headers["Authorization"]
        with suppress(ValueError, TypeError):
            body = json.loads(request.body)
            if isinstance(body, dict) and body.get("url") is not None:
                request.body = json.dumps(body | {"url": self.receiver.url}).encode()
        return request


@pytest.fixture(scope="module")
def account(judge, tmp_path_factory, django_db_modify_db_settings):
    env = judge.env | {"EVALSVC_TRACE_GRACE_SECONDS": 0, "EVALSVC_WEBHOOK_ALLOW_PRIVATE": "true"}
    if ON_POSTGRES:
        env["EVALSVC_DATABASE_URL"] = f"postgres://evalsvc@127.0.0.1:{connection.settings_dict['PORT']}/evalsvc"
    with (
        receiving() as receiver,
        running_server(tmp_path_factory.mktemp("fuzzed"), env) as server,
        server.api(server.key("someone")) as api,
    ):
        yield Account(api, receiver)


@pytest.fixture(scope="module")
def schema():
    return schemathesis.openapi.from_dict(DOCUMENT)


def make_real(case, ids):
    """Put in what no generator could guess. Returns the arguments that replace the case's own."""
    for part in (case.path_parameters, case.query, case.body):
        if isinstance(part, dict):
            part.update({name: ids[name] for name in part.keys() & ids.keys()})
    declared = {parameter.name for parameter in case.operation.query}
    if isinstance(case.query, dict):
        case.query.pop("cursor", None)
        case.query = {name if name in declared else f"meta.{name}": value for name, value in case.query.items()}
    # Which fields go with which kind is more than the schema can say.
    if "/metrics" in case.path and isinstance(case.body, dict) and "kind" in case.body:
        case.body = {
            "name": case.path_parameters.get("metric_name", f"m{uuid4().hex[:9]}"),
            "kind": "pattern",
            "pattern": "a",
        }
    if isinstance(case.body, dict) and "reviews" in case.body:
        case.body = {"reviews": [{"row_id": 0, "trace_id": ids["trace_id"], "metric": "faithfulness", "good": True}]}
    if "ingest" in case.path:
        case.headers = {"evalsvc-track-uid": ids["track_uid"]}
    if case.media_type == "multipart/form-data" and isinstance(case.body, dict):
        fields = {name: json.dumps(value) if name == "reuse" else str(value) for name, value in case.body.items()}
        fields.pop("file", None)
        return {"files": {"file": ("data.jsonl", DATASET)}, "data": fields}
    return {}


# `db` is only what selects a test for a run on PostgreSQL, which a longer hunt may ask for.
@pytest.mark.usefixtures("db" if ON_POSTGRES and "FUZZ_EXAMPLES" in os.environ else "account")
@pytest.mark.parametrize("name", OPERATIONS)
def test_replies_are_as_documented(account, schema, name):
    path, method, _ = OPERATIONS[name]
    ids, statuses = account.ids_for(path, method), set()
    base_url = str(account.api.base_url.join("/"))

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(*map(schema[path][method].as_strategy, GenerationMode)), st.sampled_from([True, True, False]))
    def send(case, real):
        arguments = make_real(case, ids) if real else {}
        reply = case.call_and_validate(base_url, checks=CHECKS, auth=account.sign, timeout=60, **arguments)
        statuses.add(reply.status_code)

    send()

    assert 200 in statuses, "no request got as far as the operation's work"


@pytest.mark.parametrize("url", ["https://hooks.invalid/", "", 7])
def test_no_generated_url_leaves_the_test(url):
    with receiving() as receiver, httpx.Client(headers={"Authorization": "Bearer key"}) as api:
        request = requests.Request("POST", receiver.url, json={"url": url}, auth=Account(api, receiver).sign).prepare()

    assert json.loads(request.body) == {"url": receiver.url}
    assert int(request.headers["Content-Length"]) == len(request.body)
