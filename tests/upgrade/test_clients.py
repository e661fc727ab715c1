"""Programs that were written against a release keep working.

Its OpenAPI document is in `openapi`, and its source comes from the repository's history.
"""

import copy
import io
import subprocess
import sys
import tarfile

import pytest
import yaml

from tests.openapi.compatibility import Change
from tests.openapi.kit import DOCUMENT
from tests.support.factories import RowFactory, jsonl
from tests.support.server import command_env
from tests.support.stub import ROOT
from tests.upgrade.stores import DOCUMENTS, RELEASES

VERSIONS = sorted(document.stem for document in DOCUMENTS.iterdir())
# Releases that are not the commit of their stores.
COMMITS = {"0.1.0": "e6e3613"}
SDK_PROGRAM = """
import io, time, evalsvc_sdk
from evalsvc_sdk import ApiError, Client, flush, instrument, record_query

print(evalsvc_sdk.__file__)
with Client() as client:
    uid = client.jobs.create("answers.jsonl", metrics=["faithfulness"])["eval_uid"]
    assert client.jobs.wait(uid)["summary"]["faithfulness"]["mean"] == 0.5
    assert len(list(client.jobs.rows(uid))) == len(client.jobs.result(uid)["rows"]) == 3
    assert client.jobs.compare(uid, uid)["regressions"] == []
    assert client.jobs.estimate("answers.jsonl")["rows_total"] == 3

    track = client.tracks.create("bot", sample_rate=1)["track_uid"]
    rule = client.alerts.create(track, kind="silence")["alert_uid"]
    assert not client.alerts.update(track, rule, active=False)["active"]
    instrument(track)
    with record_query("How long do refunds take?") as query:
        query.set_contexts(["Refunds take 30 days."])
        query.set_response("Refunds take 30 days.")
    flush()
    while not (found := list(client.tracks.queries(track))):
        time.sleep(0.2)
    assert client.tracks.query(track, found[0]["trace_id"])["metrics"]["faithfulness"] == 1
    assert client.tracks.stats(track)[0]["count"] == 1
    client.tracks.export(track, exported := io.BytesIO())
    assert b"Refunds take 30 days." in exported.getvalue()
    client.tracks.delete(track)
    client.jobs.delete(uid)
    assert uid not in [job["eval_uid"] for job in client.jobs.list()]
"""


def commit_of(version):
    """A commit cannot name itself, so a release is known as the one that holds its last recording."""
    command = ["git", "log", "-1", "--format=%H", "--", RELEASES / f"{version}-sqlite"]
    return COMMITS.get(version) or subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module", params=VERSIONS)
def source(request, tmp_path_factory):
    command = ["git", "archive", commit_of(request.param), "evalsvc", "sdk"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit of {request.param}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def key(server):
    return server.key("veteran")


@pytest.fixture
def run_then(source, server, key, tmp_path):
    """Runs Python with the release's packages, against today's server. The ids bring metrics that it never knew."""
    rows = RowFactory.build_batch(3, retrieved_context_ids=[1, 2], reference_context_ids=[2])
    (tmp_path / "answers.jsonl").write_bytes(jsonl(rows))
    env = {"PYTHONPATH": f"{source}:{source}/sdk", "EVALSVC_URL": server.url, "EVALSVC_API_KEY": key}

    def run(program, *arguments):
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(command, env=command_env(env), cwd=tmp_path, capture_output=True, text=True, timeout=180)

    return run


def test_its_sdk(run_then, source):
    run = run_then(SDK_PROGRAM)

    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith(str(source))


def test_its_command(run_then, source):
    def evalsvc(*arguments):
        run = run_then("import evalsvc.cli.main as cli; print(cli.__file__); cli.main()", *arguments)
        assert run.stdout.startswith(str(source))
        assert "Traceback" not in run.stderr
        return run

    passed = evalsvc("eval", "answers.jsonl", "--out", "result.json", "--require", "faithfulness>=0.5")
    uid = passed.stdout.partition("Job ")[2].split()[0]

    assert passed.returncode == 0
    assert evalsvc("eval", "answers.jsonl", "--require", "faithfulness>=0.9").returncode == 1
    assert evalsvc("eval", "answers.jsonl", "--dry-run").returncode == 0
    for side in (uid, "result.json"):
        assert evalsvc("compare", side, side, "--fail-on-regression").returncode == 0


@pytest.mark.parametrize("version", VERSIONS)
def test_nothing_in_its_openapi_document_is_broken(version):
    then = yaml.load((DOCUMENTS / f"{version}.yaml").read_text(), yaml.CSafeLoader)

    assert list(Change(then, DOCUMENT).breaks()) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda paths, _: paths.pop("/api/v1/eval/tracks"),
        lambda paths, _: paths["/api/v1/eval/tracks"]["get"]["parameters"].pop(),
        lambda paths, _: paths["/api/v1/eval/tracks"]["get"]["parameters"][0].update(required=True),
        lambda _, schemas: schemas["Track"]["properties"].pop("name"),
        lambda _, schemas: schemas["Track"]["required"].remove("name"),
        lambda _, schemas: schemas["Track"]["properties"]["name"].update(nullable=True),
        lambda _, schemas: schemas["Usage"]["properties"]["judge_calls"].update(type="string"),
        lambda _, schemas: schemas["NewTrackRequest"]["required"].append("judge"),
        lambda _, schemas: schemas["NewTrackRequest"]["properties"]["name"].update(maxLength=5),
        lambda _, schemas: schemas["Diagnosis"]["enum"].pop(),
    ],
)
def test_a_break_would_be_noticed(damage):
    damaged = copy.deepcopy(DOCUMENT)
    damage(damaged["paths"], damaged["components"]["schemas"])

    assert list(Change(DOCUMENT, damaged).breaks())
