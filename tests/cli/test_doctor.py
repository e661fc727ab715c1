"""What `evalsvc doctor` says of a set-up that is valid but does less than was meant."""

import pytest

from evalsvc.core.operations.checkup import CheckFailedError, check_database, check_judge
from evalsvc.environment import Environment
from tests.scoring.engine_kit import SAMPLES, assign, run
from tests.support.provider import error, says, scripted_provider
from tests.support.server import run_cli


def test_doctor_warns_of_settings_that_do_nothing_and_still_passes(judge, tmp_path):
    env = {"EVALSVC_DATA_DIR": tmp_path, "EVALSVC_JUDGE_KEY": "secret", "EVALSVC_URL": "http://127.0.0.1:1"}

    done = run_cli("doctor", env=judge.env | env)

    misspelt, remote = done.stderr.splitlines()
    assert (done.returncode, done.stdout.count("ok  ")) == (0, 4)
    assert misspelt == "Warning: EVALSVC_JUDGE_KEY is not a setting. Did you mean EVALSVC_JUDGE_API_KEY?"
    assert "this shell's settings" in remote


@pytest.mark.parametrize(
    ("given", "missing"),
    [
        ({}, []),
        ({"judge_api_key": "key"}, ["EVALSVC_JUDGE_MODEL"]),
        ({"judge_api_key": "key", "embedding_model": "small"}, []),
        ({"judge_model": "large", "embedding_api_key": "key"}, ["EVALSVC_EMBEDDING_MODEL"]),
    ],
)
def test_a_key_with_no_model_is_pointed_out(given, missing):
    warnings = Environment.model_construct(**given).unused_settings()

    assert all(name in warning for name, warning in zip(missing, warnings, strict=True))


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("has_broker", [True, False])
def test_a_broker_with_no_worker_is_pointed_out(settings, has_broker):
    settings.HAS_BROKER = has_broker

    assert ("`evalsvc worker`" in check_database()) == has_broker


@pytest.fixture
def provider(settings):
    with scripted_provider() as provider:
        settings.JUDGE = provider.config()
        yield provider


def kinds(requests):
    """What tells one kind of request from another: the instructions, the parameters, and one text or several."""
    return {
        (each.prompt[:60], str(each.body.get("response_format")), *each.body, len(each.body.get("input", "")) > 1)
        for each in requests
    }


def test_doctor_tries_every_kind_of_request_that_a_job_makes(provider):
    run(provider.config(), assign(SAMPLES[2:3]))
    in_a_job = kinds(provider.requests)
    provider.requests.clear()

    assert check_judge() == "chat, with embeddings from embeddings"
    assert kinds(provider.requests) >= in_a_job


def test_doctor_says_what_the_provider_does_not_take(provider):
    provider.script = lambda request: error(400) if {"n", "encoding_format"} & set(request.body) else None

    assert check_judge().endswith("; requests do without n, encoding_format")


def test_doctor_names_the_metric_that_the_model_cannot_judge(provider):
    provider.script = lambda request: says("No idea.") if "classifications" in request.prompt else None

    with pytest.raises(CheckFailedError, match=r"No score for context_recall\. After 5 tries"):
        check_judge()
