"""The client against the real server."""

import io
import json

import pytest

import evalsvc_sdk as sdk
from evalsvc_sdk import (
    ApiError,
    Client,
    CreatedJob,
    Job,
    JobFailedError,
    Result,
    ResultNotReadyError,
    Row,
    WaitTimeoutError,
)

CONTEXT = "Refunds take 30 days."
ROWS = [
    {"user_input": "How long do refunds take?", "response": response, "retrieved_contexts": [CONTEXT], "id": index}
    for index, response in enumerate([CONTEXT, "Penguins deliver parcels.", f"{CONTEXT} Shipping is free."])
]
# The judge answers this row with errors, and the retries keep its job running.
STUCK = [{"user_input": "Why?", "response": "[[judge-fails]]"}]


def jsonl(rows):
    return io.BytesIO("\n".join(map(json.dumps, rows)).encode())


@pytest.fixture(scope="module")
def key(server):
    return server.key("sdk")


@pytest.fixture
def client(server, key):
    with Client(server.url, key) as client:
        yield client
        for job in client.jobs.list():
            client.jobs.delete(job["eval_uid"])


def test_upload_wait_and_read(client, tmp_path):
    path = tmp_path / "refunds.jsonl"
    path.write_bytes(jsonl(ROWS).read())
    created = client.jobs.create(path, name="Refunds", metrics=["faithfulness"])
    seen = []
    job = client.jobs.wait(created["eval_uid"], on_progress=seen.append)
    result = client.jobs.result(job["eval_uid"])

    assert (job["name"], job["metrics_computed"]) == ("Refunds", ["faithfulness"])
    assert seen[-1]["progress"] == {"rows_done": 3, "rows_total": 3}
    assert [row["metrics"]["faithfulness"] for row in result["rows"]] == [1, 0, 0.5]
    assert list(client.jobs.rows(job["eval_uid"], page_size=2)) == result["rows"]
    worst = client.jobs.rows(job["eval_uid"], worst="faithfulness", page_size=1)
    assert [row["metadata"]["id"] for row in worst] == [1, 2, 0]
    for shape, reply in [(CreatedJob, created), (Job, job), (Result, result), (Row, result["rows"][0])]:
        assert shape.__required_keys__ == set(reply)


def test_reuse_can_be_turned_off(client):
    def cells_reused(**options):
        created = client.jobs.create(jsonl(ROWS), metrics=["faithfulness"], **options)
        return client.jobs.wait(created["eval_uid"])["usage"]["cells_reused"]

    assert [cells_reused(), cells_reused(), cells_reused(reuse=False)] == [0, 3, 0]


def test_list_follows_pages_and_delete_removes(client):
    uids = [client.jobs.create(jsonl(ROWS))["eval_uid"] for _ in range(4)]
    client.jobs.delete(uids[0])
    assert [job["eval_uid"] for job in client.jobs.list(page_size=2)] == uids[:0:-1]
    with pytest.raises(ApiError) as caught:
        client.jobs.wait(uids[0])
    assert caught.value.status_code == 404


def test_an_unfinished_job_times_out_and_can_be_cancelled(client):
    uid = client.jobs.create(jsonl(STUCK))["eval_uid"]
    with pytest.raises(WaitTimeoutError):
        client.jobs.wait(uid, timeout=0)
    with pytest.raises(ResultNotReadyError):
        client.jobs.result(uid)
    assert client.jobs.cancel(uid)["status"] == "failed"
    with pytest.raises(JobFailedError, match=f"{uid} failed: cancelled"):
        client.jobs.wait(uid)


def test_a_refused_dataset_lists_its_problems(client):
    with pytest.raises(ApiError, match="rename `question` to `user_input`") as caught:
        client.jobs.create(jsonl([ROWS[0], {"question": "q", "answer": "a"}]))
    assert caught.value.status_code == 422
    assert [(error["line"], error["column"]) for error in caught.value.errors] == [(2, "user_input"), (2, "response")]


def test_a_wrong_key(server):
    with Client(server.url, "wrong") as client, pytest.raises(ApiError) as caught:
        next(client.jobs.list())
    assert caught.value.status_code == 401


@pytest.mark.parametrize("suffix", ["", "/", "/api"])
def test_settings_come_from_the_environment(server, key, monkeypatch, suffix):
    monkeypatch.setenv("EVALSVC_URL", server.url + suffix)
    monkeypatch.setenv("EVALSVC_API_KEY", key + "\n")
    with Client() as client:
        assert list(client.jobs.list()) == []


def test_a_table_with_params_is_grouped_renamed_and_ranked(client, tmp_path):
    path = tmp_path / "runs.CSV"
    path.write_text("Question,Found,Gold,topic\nWhy?,a,a,fares\nHow?,a,b,pets\n")
    columns = {"user_input": "Question", "retrieved_context_ids": "Found", "reference_context_ids": "Gold"}
    options = {"columns": columns, "metrics": ["retrieval_recall"]}

    first, second = (client.jobs.create(path, params={"stem": stem}, **options)["eval_uid"] for stem in (True, False))
    for uid in (first, second):
        client.jobs.wait(uid)
    read, groups = client.jobs.read(path, columns=columns), client.jobs.groups(first, by="topic")
    comparison, ranking = client.jobs.compare(first, second, by="topic"), client.jobs.rank([first, second])

    assert client.jobs.estimate(path, **options)["rows_total"] == 2
    assert read["rows"][1] == {
        "user_input": "How?",
        "retrieved_context_ids": ["a"],
        "reference_context_ids": ["b"],
        "topic": "pets",
    }
    assert {group["value"]: group["metrics"]["retrieval_recall"]["mean"] for group in groups["groups"]} == {
        "fares": 1,
        "pets": 0,
    }
    assert client.jobs.rename(first, "Stemmed")["name"] == "Stemmed"
    assert [job["name"] for job in client.jobs.list(params={"stem": True}, status="completed")] == ["Stemmed"]
    for shape, reply in [
        (sdk.FileRows, read),
        (sdk.Breakdown, groups),
        (sdk.Group, groups["groups"][0]),
        (sdk.Comparison, comparison),
        (sdk.ComparedGroup, comparison["groups"][0]),
        (sdk.Ranking, ranking),
        (sdk.RankedMetric, ranking["metrics"]["retrieval_recall"]),
        (sdk.RankedRun, ranking["runs"][0]),
        (sdk.RankedScore, ranking["runs"][0]["metrics"]["retrieval_recall"]),
    ]:
        assert set(shape.__annotations__) - {"small_talk"} == set(reply)


def test_a_metric_of_the_project_is_defined_used_changed_and_deleted(client):
    created = client.metrics.create("names_days", kind="pattern", pattern=r"\d+ days")
    job = client.jobs.wait(client.jobs.create(jsonl(ROWS), metrics=["names_days"])["eval_uid"])

    assert job["summary"]["names_days"]["mean"] == pytest.approx(2 / 3, abs=1e-3)
    assert set(created) <= set(sdk.OwnMetric.__annotations__)
    assert client.metrics.update("names_days", pattern="weeks")["pattern"] == "weeks"
    assert client.metrics.list() == [client.metrics.get("names_days")]
    client.metrics.delete("names_days")
    assert client.metrics.list() == []
