"""The conventions that hold on every route."""

import subprocess
import sys

import pytest
from django.test import Client

from evalsvc.core import accounts
from evalsvc.core.models import ApiKey
from tests.support.api import Api

JOBS = "/api/v1/eval/oneshot/jobs"


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic dXNlcjpwYXNz", "Bearer \xe9\x00"])
def test_no_or_bad_key_is_a_401(db, header):
    reply = Client().get(JOBS, headers={"Authorization": header})

    assert (reply.status_code, reply["WWW-Authenticate"], list(reply.json())) == (401, "Bearer", ["detail"])


def test_a_key_is_not_stored(api):
    assert api.key not in repr(list(ApiKey.objects.values()))


def test_a_revoked_key_stops_working_and_its_sibling_does_not(api):
    sibling = Api(api.user)

    accounts.revoke_keys(accounts.keys_like(api.key))

    assert (api.get("/oneshot/jobs").status_code, sibling.get("/oneshot/jobs").status_code) == (401, 200)


def test_a_deactivated_users_key_stops_working(api):
    api.user.is_active = False
    api.user.save()

    assert api.get("/oneshot/jobs").status_code == 401


def test_an_ingest_key_is_a_403(api):
    assert Api(api.user, scope="ingest").get("/oneshot/jobs").status_code == 403


def test_routes_answer_under_both_prefixes_to_any_accept_header_and_never_redirect(api):
    assert api.client.get("/v1/eval/oneshot/jobs", headers={"Accept": "text/csv"}).json()["jobs"] == []
    assert api.client.get(JOBS + "/").json() == {"detail": "Not found."}


@pytest.mark.parametrize("body", ["{", "[]", "null", "{}", '{"eval_uid": 7}', '{"eval_uid": NaN}', "[" * 100_000])
def test_a_bad_json_body_is_a_422_with_a_sentence(api, body):
    reply = api.post("/oneshot/results", body)

    assert reply.status_code == 422
    assert isinstance(reply.json()["detail"], str)


def test_a_huge_json_body_is_a_413(api):
    assert api.post("/oneshot/results", {"eval_uid": "x" * 2_000_000}).status_code == 413


def test_an_unknown_host_is_told_which_setting_to_change():
    reply = Client().get("/api/v1/eval/tracks", headers={"Host": "other.example"})

    assert "EVALSVC_ALLOWED_HOSTS" in reply.json()["detail"]


def test_health_schema_and_docs_need_no_key():
    client = Client()

    assert client.get("/healthz").json() == {"status": "ok"}
    assert JOBS in client.get("/api/schema", {"format": "json"}).json()["paths"]
    assert "https://" not in client.get("/api/docs").text


def test_the_web_tier_does_not_import_ragas():
    program = "import django, sys; django.setup(); import evalsvc.urls; sys.exit('ragas' in sys.modules)"

    subprocess.run([sys.executable, "-c", program], check=True)
