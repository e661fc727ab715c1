"""Exporters, probes and Prometheus use whatever name the network has for the service. Nobody else may."""

import httpx
import pytest

from tests.support.otlp import PROTOBUF, export, rag_trace

HOSTS = ["web:8000", "host.docker.internal:8000", "10.42.0.7:8000", "evalsvc_web_1:8000"]


@pytest.mark.parametrize("host", HOSTS)
def test_traces_probes_and_metrics_take_any_host(track, client, settings, host):
    settings.METRICS_TOKEN = "token"

    assert track.post(export(rag_trace()), headers={"Host": host}).status_code == 200
    assert track.counts() == {"waiting": 1}
    for path in ("/healthz", "/readyz", "/metrics"):
        reply = client.get(path, headers={"Host": host, "Authorization": "Bearer token"})
        assert reply.status_code == 200
        assert host not in f"{reply.headers}{reply.text}"


def test_a_session_counts_for_nothing_on_those_routes(track, client):
    client.force_login(track.api.user)
    headers = {"Host": HOSTS[0], "Accept": "text/html", "evalsvc-track-uid": track.uid}

    for path in ("/api/v1/eval/ingest/v1/traces", "/v1/eval/ingest/v1/traces"):
        assert client.post(path, export(rag_trace()), content_type=PROTOBUF, headers=headers).status_code == 401
    assert client.get("/metrics", headers=headers).json() == {"detail": "Not found."}


@pytest.mark.parametrize(
    "path",
    ["/", "/login", "/admin/login/", "/api/docs", "/api/v1/eval/oneshot/jobs", "/files/a", "/healthz/", "/readyz/a"],
)
def test_every_other_route_names_the_setting(api, path):
    reply = api.client.get(path, headers={"Host": HOSTS[0]})

    assert reply.status_code == 400
    assert "EVALSVC_ALLOWED_HOSTS" in reply.json()["detail"]


def test_the_real_server_does_the_same(server):
    with httpx.Client(base_url=server.url, headers={"Host": HOSTS[0]}) as collector:
        assert collector.post("/v1/eval/ingest/v1/traces").status_code == 401
        assert [collector.get(path).status_code for path in ("/readyz", "/login")] == [200, 400]
