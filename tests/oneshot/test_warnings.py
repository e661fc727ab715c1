"""What a job's figures leave out is said beside them."""

import json
from pathlib import Path

import pytest

from evalsvc.cli.gates import Requirement
from tests.support.factories import RowFactory
from tests.support.provider import says, scripted_provider

CASE = Path(__file__).parents[1] / "cases/42-empty-retrieval"


def diagnoses(api, job):
    return [row["diagnosis"] for row in api.result(job["eval_uid"])["rows"]]


def test_nothing_retrieved_is_a_miss_that_warns_and_fails_a_gate(api):
    expected = json.loads((CASE / "expected.json").read_text())

    job = api.score((CASE / "rows.jsonl").read_bytes(), metrics=",".join(expected["metrics"]))

    rows = api.result(job["eval_uid"])["rows"]
    assert [row["metrics"]["context_recall"] for row in rows] == [1, None]
    assert [row["diagnosis"] for row in rows] == ["ok", "retrieval_miss"]
    assert job["warnings"][0].startswith("Nothing was retrieved for 1 of 2 rows.")
    assert "null on 1 of 2 rows (1 nothing_retrieved)" in Requirement.parse(expected["failing_gate"]).failure(job, 0.1)
    assert Requirement.parse("response_relevancy>=0").failure(job, 0.1) is None


def test_blank_contexts_are_a_miss_and_unrecorded_ones_are_not(api):
    rows = [RowFactory(retrieved_contexts=contexts) for contexts in ([], ["", " "], None)]

    job = api.score([*rows, RowFactory(), RowFactory(retrieved_contexts=[], reference=None)])

    assert [name == "retrieval_miss" for name in diagnoses(api, job)] == [True, True, False, False, True]
    assert "null on 3 of 4 rows" in Requirement.parse("faithfulness>=0").failure(job, 0.1)
    assert "null on 2 of 3 rows" in Requirement.parse("context_recall>=0").failure(job, 0.1)


@pytest.mark.parametrize("contexts", [[], [""]])
def test_a_file_with_no_context_at_all_only_warns(api, contexts):
    job = api.score(RowFactory.build_batch(2, retrieved_contexts=contexts), metrics="response_relevancy")

    assert "retrieval_miss" not in diagnoses(api, job)
    assert "is empty on 2 of 2 rows" in job["warnings"][0]


def test_a_job_whose_judge_never_made_sense_warns_everywhere(api, settings, client):
    with scripted_provider() as provider:
        provider.script = lambda request: says("Lovely weather.")
        settings.JUDGE = provider.config()
        job = api.score(RowFactory.build_batch(2), metrics="faithfulness")
    client.force_login(api.user, "django.contrib.auth.backends.ModelBackend")

    assert job["warnings"] == [
        "2 of 2 scores are missing, and the means leave them out: the judge's reply was unusable for 2.",
        "No row has a score for faithfulness.",
    ]
    assert api.result(job["eval_uid"])["warnings"] == api.get("/oneshot/jobs").json()["jobs"][0]["warnings"]
    for path in ("/", "/jobs", f"/jobs/{job['eval_uid']}"):
        page = client.get(path).text
        assert "Completed with warnings" in page
        assert "badge good" not in page


def test_rows_filter_by_any_other_column_as_it_was_written(api):
    extras = [{"category": "x", "k": 3, "new": True}, {"category": "y", "k": "3", "new": 1}, {"category": "x"}]
    uid = api.score([RowFactory(**extra) for extra in extras], metrics="semantic_similarity")["eval_uid"]

    def matching(**wanted):
        query = {f"meta.{key}": value for key, value in wanted.items()}
        return [row["row_id"] for row in api.get(f"/oneshot/jobs/{uid}/rows", **query).json()["rows"]]

    assert (matching(category="x"), matching(k="3"), matching(new="true")) == ([0, 2], [0, 1], [0])
    assert (matching(category="x", k="3"), matching(other="x")) == ([0], [])


def test_a_repeated_mistake_is_said_once_and_hides_no_other(api):
    rows = [{"question": "q", "response": "a"}] * 25 + [{"user_input": "q", "response": 4}]

    refusal = api.upload(rows).json()

    assert [(error["line"], error["column"]) for error in refusal["errors"]] == [(1, "user_input"), (26, "response")]
    assert refusal["errors"][0]["message"].endswith("(25 times, on lines 1, 2, 3, …).")
    assert refusal["detail"].endswith("(the first of 26 problems).")


def test_mistakes_beyond_the_list_are_counted(api):
    refusal = api.upload([RowFactory(**{column: float("nan")}) for column in "abcdefghijklmnopqrstuvwxyz"]).json()

    assert len(refusal["errors"]) == 20
    assert refusal["detail"].endswith("(the first of 26 problems, of which 6 are not listed).")
