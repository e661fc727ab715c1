import json

import pytest

from evalsvc_sdk import ApiError, Client
from tests.support.server import run_cli

CONTEXT = "Refunds take 30 days."


@pytest.fixture(scope="module")
def remote(server):
    return {"EVALSVC_URL": server.url, "EVALSVC_API_KEY": server.key("reviews")}


@pytest.fixture
def client(remote):
    with Client(*remote.values()) as client:
        yield client


@pytest.fixture
def dataset(tmp_path):
    rows = [
        {"user_input": f"How long does refund {n} take?", "retrieved_contexts": [CONTEXT], "stars": n % 5 + 1}
        | ({"response": CONTEXT, "right": "yes"} if n % 4 else {"response": "Penguins deliver.", "right": "no"})
        for n in range(24)
    ]
    path = tmp_path / "rated.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_the_command_reports_on_ratings_and_the_client_reviews_further(client, remote, dataset):
    run = run_cli("eval", dataset, "--metrics", "faithfulness", "--ratings", "faithfulness=right", env=remote)
    assert run.returncode == 0, run.stderr
    assert "Corrected rate     75.0% good" in run.stdout
    assert "AUROC              1.000" in run.stdout

    reviews = client.jobs.reviews(next(client.jobs.list())["eval_uid"])
    first, second = (item["row_id"] for item in reviews.queue("response_relevancy", limit=2)["items"])
    assert reviews.add([{"row_id": first, "metric": "response_relevancy", "good": False, "comment": "Vague"}]) == 1
    assert reviews.queue("response_relevancy")["items"][0]["row_id"] == second
    assert len(list(reviews.list(page_size=10))) == 25
    (mine,) = reviews.list(metric="response_relevancy")
    assert mine["comment"] == "Vague"
    reviews.delete(mine["review_uid"])
    assert reviews.agreement("response_relevancy")["sampled"] == 0


def test_a_column_that_holds_no_ratings_leaves_no_job(client, remote, dataset):
    before = len(list(client.jobs.list()))
    run = run_cli("eval", dataset, "--ratings", "faithfulness=stars", env=remote)
    assert (run.returncode, run.stdout) == (2, "")
    assert "row_id 1 has '2'" in run.stderr
    assert len(list(client.jobs.list())) == before


def test_a_track_is_reviewed_within_a_range(client):
    uid = client.tracks.create("live")["track_uid"]
    assert client.tracks.reviews(uid, until="2030-01-01T00:00:00Z").queue("faithfulness")["total"] == 0
    with pytest.raises(ApiError, match="since"):
        client.tracks.reviews(uid, since="soon").agreement("faithfulness")
