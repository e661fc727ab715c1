"""A job from upload to result."""

from datetime import datetime, timedelta
from unittest import mock

import pytest
from django.test import Client
from django.utils import timezone

from evalsvc.core.models import StoredCell
from evalsvc.scoring.metrics import STANDARD
from oneshot.models import Job, Row, Slice
from tests.support.api import work
from tests.support.factories import RowFactory

MINIMUM = {"response_relevancy"}
WITH_CONTEXTS = MINIMUM | {"faithfulness", "context_relevance"}
WITH_REFERENCE = MINIMUM | {"answer_correctness", "semantic_similarity", "factual_correctness"}
COMPLETION_ONLY = (
    "rows_evaluated columns_detected metrics_computed metrics_skipped summary analysis result_path completed_at".split()
)


@pytest.mark.parametrize(
    ("absent", "metrics"),
    [
        ({"retrieved_contexts": [], "reference": ""}, MINIMUM),
        ({"retrieved_contexts": None, "reference": None}, MINIMUM),
        ({"reference": ""}, WITH_CONTEXTS),
        ({"retrieved_contexts": []}, WITH_REFERENCE),
        ({}, set(STANDARD)),
    ],
)
def test_the_columns_decide_the_metrics(api, absent, metrics):
    row = RowFactory(**absent)

    job = api.score([row])

    assert set(job["columns_detected"]) == set(row) - set(absent)
    assert set(job["metrics_computed"]) == set(job["summary"]) == metrics
    assert set(job["metrics_skipped"]) == set(STANDARD) - metrics
    assert set(api.result(job["eval_uid"])["rows"][0]["metrics"]) == metrics


def test_a_completed_job(api, judge):
    job = api.score(RowFactory.build_batch(3), name="nightly")

    stats = judge.stats()
    assert (job["status"], job["name"], job["rows_evaluated"], job["error"]) == ("completed", "nightly", 3, None)
    assert len(job["metrics_computed"]) == 9
    assert job["summary"]["faithfulness"] == {"mean": 0.5, "p10": 0.5, "p50": 0.5, "p90": 0.5, "count": 3}
    assert job["result_path"] == f"{api.user.user_uid}/evaluations/{job['eval_uid']}/result.json"
    assert job["progress"] == {"rows_done": 3, "rows_total": 3}
    assert job["created_at"] <= job["started_at"] <= job["completed_at"]
    assert job["completed_at"].endswith("Z")
    assert job["usage"] == {
        "judge_calls": stats["chat_calls"],
        "prompt_tokens": stats["prompt_tokens"],
        "completion_tokens": stats["completion_tokens"],
        "embedding_tokens": stats["embedding_tokens"],
        "cells_reused": 0,
    }


@pytest.mark.parametrize("status", ["pending", "processing", "failed"])
def test_until_it_completes_a_job_has_no_results(api, status):
    uid = api.submit([RowFactory()])
    Job.objects.update(status=status)

    job, results = api.job(uid), api.post("/oneshot/results", {"eval_uid": uid})

    assert job["status"] == status
    assert [job[field] for field in COMPLETION_ONLY] == [None] * len(COMPLETION_ONLY)
    assert results.status_code == 200
    assert results.json() == {
        "success": False,
        "message": "Result not yet available",
        "result": {
            "eval_uid": uid,
            "success": False,
            "expires_at": None,
            "files": {},
            "missing_files": ["result.json"],
            "error": "result not yet available",
        },
    }


def test_only_three_metrics_use_embeddings(api, judge):
    embedded = {"semantic_similarity", "response_relevancy", "answer_correctness"}

    api.score([RowFactory()], metrics=",".join(set(STANDARD) - embedded))
    assert judge.stats()["embedding_calls"] == 0

    assert all(api.score([RowFactory()], metrics=metric)["usage"]["embedding_tokens"] for metric in embedded)


def test_semantic_similarity_asks_no_judge(api):
    job = api.score(
        [RowFactory(response="Refunds take time", reference="time refunds take")], metrics="semantic_similarity"
    )

    assert (job["summary"]["semantic_similarity"]["mean"], job["usage"]["judge_calls"]) == (1, 0)
    assert "asked for" in job["metrics_skipped"]["faithfulness"]


def test_a_row_without_an_input_is_null_at_no_cost_and_leaves_the_mean_alone(api):
    whole = RowFactory()
    alone = api.score([whole], metrics="faithfulness", reuse=False)

    job = api.score(
        [whole, RowFactory(retrieved_contexts=None), RowFactory(response="")], metrics="faithfulness", reuse=False
    )

    rows = api.result(job["eval_uid"])["rows"]
    assert [row["metrics"]["faithfulness"] for row in rows] == [0.5, None, None]
    assert [row["null_reasons"].get("faithfulness") for row in rows] == [None, "missing_input", "empty_input"]
    assert (job["summary"], job["usage"]) == (alone["summary"], alone["usage"])


def test_a_provider_failure_nulls_only_the_cells_it_touches(api):
    job = api.score([RowFactory(retrieved_contexts=["[[judge-fails]]"], reference=None), RowFactory(reference=None)])

    failed, fine = api.result(job["eval_uid"])["rows"]
    assert failed["null_reasons"] == {"faithfulness": "judge_error", "context_relevance": "judge_error"}
    assert failed["metrics"]["response_relevancy"] > 0
    assert fine["null_reasons"] == {}
    assert job["summary"]["faithfulness"]["count"] == 1


def test_the_result_keeps_the_order_of_the_file(api):
    # Repeated questions are scored together, and 230 rows are written in several parts.
    rows = [RowFactory(user_input=f"Question {number % 7}?", tag=number) for number in range(230)]

    job = api.score(rows, metrics="semantic_similarity")

    result = api.result(job["eval_uid"])
    assert (result["eval_uid"], result["summary"], result["judge"]) == (job["eval_uid"], job["summary"], job["judge"])
    assert [row["row_id"] for row in result["rows"]] == list(range(230))
    for sent, got in zip(rows, result["rows"], strict=True):
        assert got["metadata"] == {"tag": sent.pop("tag")}
        assert {column: got[column] for column in sent} == sent


def test_the_results_route_gives_a_link_for_an_hour(api):
    uid = api.score([RowFactory()])["eval_uid"]

    reply = api.post("/oneshot/results", {"eval_uid": uid}).json()

    result = reply.pop("result")
    assert reply == {"success": True, "message": f"Results for eval {uid}"}
    lifetime = datetime.fromisoformat(result.pop("expires_at")) - timezone.now()
    assert timedelta(minutes=59) < lifetime <= timedelta(hours=1)
    assert result.pop("files")["result.json"].startswith("http://testserver/")
    assert result == {"eval_uid": uid, "success": True, "missing_files": [], "error": None}


def test_a_changed_link_is_refused(api):
    uid, other = (api.score([RowFactory()])["eval_uid"] for _ in range(2))
    url = api.result_url(uid)

    changed = [
        url[:-1],
        url + "A",
        url.split("?")[0],
        url.replace(uid, other),
        url.replace("result.json", "dataset.jsonl"),
    ]

    assert Client().get(url)["Content-Type"] == "application/json"
    assert [Client().get(link).status_code for link in changed] == [403] * 5


@pytest.mark.parametrize(("minutes", "status"), [(59, 200), (61, 403)])
def test_a_link_expires_and_a_fresh_one_works(api, minutes, status):
    uid = api.score([RowFactory()])["eval_uid"]
    with mock.patch("time.time", return_value=(timezone.now() - timedelta(minutes=minutes)).timestamp()):
        url = api.result_url(uid)

    assert Client().get(url).status_code == status
    assert api.result(uid)["eval_uid"] == uid


def test_links_use_the_public_address(api, settings):
    settings.PUBLIC_URL = "https://evals.example"

    assert api.result_url(api.score([RowFactory()])["eval_uid"]).startswith("https://evals.example/files/")


def test_jobs_are_listed_newest_first_in_pages(api):
    uids = [api.submit([RowFactory()]) for _ in range(5)]

    first = api.get("/oneshot/jobs", limit=3).json()
    api.submit([RowFactory()])
    second = api.get("/oneshot/jobs", limit=3, cursor=first["next"]).json()

    assert [job["eval_uid"] for job in first["jobs"] + second["jobs"]] == uids[::-1]
    assert second["next"] is None


@pytest.mark.parametrize("query", [{"limit": 0}, {"limit": 501}, {"limit": "many"}, {"cursor": "made-up"}])
def test_bad_paging_is_a_422(api, query):
    assert api.get("/oneshot/jobs", **query).status_code == 422


def test_worst_rows_come_first_and_nulls_last(api):
    context = "Refunds take 30 days. Ferries sail daily."
    answers = ["Refunds take 30 days.", "", "Pigs fly.", "Refunds take 30 days. Ferries sail daily."]
    rows = [RowFactory(response=text, retrieved_contexts=[context], reference=answers[0]) for text in answers]
    path = f"/oneshot/jobs/{api.score(rows)['eval_uid']}/rows"

    first = api.get(path, worst="faithfulness", limit=3).json()
    rest = api.get(path, worst="faithfulness", cursor=first["next"]).json()

    assert [row["row_id"] for row in first["rows"] + rest["rows"]] == [2, 0, 3, 1]
    assert [row["row_id"] for row in api.get(path, worst="noise_sensitivity").json()["rows"]] == [3, 0, 2, 1]
    assert api.get(path, worst="nonsense").status_code == 422


def test_a_cancelled_job_fails_and_spends_nothing(api, judge):
    uid = api.submit([RowFactory()])

    reply = api.post(f"/oneshot/jobs/{uid}/cancel").json()
    work()

    assert (reply["status"], reply["error"]) == ("failed", "cancelled")
    assert api.job(uid) == reply
    assert judge.stats()["chat_calls"] == 0


def test_cancelling_leaves_a_completed_job_alone(api):
    job = api.score([RowFactory()])

    assert api.post(f"/oneshot/jobs/{job['eval_uid']}/cancel").json() == job


def test_deleting_a_job_removes_its_rows_scores_and_files(api, tmp_path):
    uid = api.score([RowFactory()])["eval_uid"]
    url = api.result_url(uid)

    assert api.delete(f"/oneshot/jobs/{uid}").status_code == 200

    assert api.get(f"/oneshot/jobs/{uid}").status_code == Client().get(url).status_code == 404
    assert not any(model.objects.exists() for model in (Job, Slice, Row, StoredCell))
    assert not list(tmp_path.rglob(uid))


def test_a_foreign_missing_or_malformed_id_is_the_same_404_on_every_route(api, outsider):
    job = api.score([RowFactory()])

    for uid in (job["eval_uid"], "00000000-0000-4000-8000-000000000000", "not-a-uuid", "a.b", "a\x00"):
        replies = [
            outsider.get(f"/oneshot/jobs/{uid}"),
            outsider.get(f"/oneshot/jobs/{uid}/rows"),
            outsider.post(f"/oneshot/jobs/{uid}/cancel"),
            outsider.delete(f"/oneshot/jobs/{uid}"),
            outsider.post("/oneshot/results", {"eval_uid": uid}),
        ]
        assert [(reply.status_code, reply.json()) for reply in replies] == [(404, {"detail": "Not found."})] * 5
    assert outsider.get("/oneshot/jobs").json() == {"jobs": [], "next": None}
    assert api.job(job["eval_uid"]) == job
