"""Every score is explained."""

from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace

REFUNDS, SHIPPING, PETS = "Refunds take 30 days.", "Shipping is free.", "Pets travel half price."


def verdicts(claims):
    assert all(claim["reason"] for claim in claims)
    return [(claim["text"], claim["supported"]) for claim in claims]


def test_faithfulness_keeps_its_claims_verdicts_and_reasons_at_no_extra_call(api, judge):
    job = api.score(
        [RowFactory(response=f"{REFUNDS} {SHIPPING}", retrieved_contexts=[REFUNDS])], metrics="faithfulness"
    )

    [row] = api.result(job["eval_uid"])["rows"]
    assert (row["metrics"], row["diagnosis"]) == ({"faithfulness": 0.5}, "hallucination")
    assert verdicts(row["evidence"]["faithfulness"]["claims"]) == [(REFUNDS, True), (SHIPPING, False)]
    assert judge.stats()["chat_calls"] == 2


def test_each_judged_metric_shows_what_its_score_was_made_from(api):
    row = {
        "user_input": "Do refunds take days?",
        "response": f"{REFUNDS} {SHIPPING}",
        "retrieved_contexts": ["Ferries sail daily.", f"{REFUNDS} {SHIPPING}"],
        "reference": f"{REFUNDS} {PETS}",
    }

    evidence = api.result(api.score([row])["eval_uid"])["rows"][0]["evidence"]

    for metric in ("answer_correctness", "factual_correctness", "noise_sensitivity"):
        assert verdicts(evidence[metric]["claims"]) == [(REFUNDS, True), (SHIPPING, False)]
    for metric in ("answer_correctness", "factual_correctness"):
        assert verdicts(evidence[metric]["missing"]) == [(PETS, False)]
    assert [claim["misled_by"] for claim in evidence["noise_sensitivity"]["claims"]] == [[], [1]]
    assert verdicts(evidence["context_recall"]["claims"]) == [(REFUNDS, True), (PETS, False)]
    assert [context["useful"] for context in evidence["context_precision"]["contexts"]] == [False, True]
    assert evidence["context_relevance"] == {"ratings": [2, 2]}
    assert evidence["response_relevancy"] == {
        "questions": ["What about refunds take 30 days shipping free?"],
        "noncommittal": False,
    }


def test_three_nulls_have_three_reasons_and_each_is_counted(api):
    rows = [
        RowFactory(response="I don't know."),
        RowFactory(retrieved_contexts=["[[judge-fails]]"]),
        RowFactory(retrieved_contexts=None),
        *RowFactory.build_batch(2),
    ]

    job = api.score(rows, metrics="faithfulness")

    path = f"/oneshot/jobs/{job['eval_uid']}/rows"
    reasons = [row["null_reasons"].get("faithfulness") for row in api.get(path).json()["rows"]]
    assert reasons == ["no_claims", "judge_error", "missing_input", None, None]
    assert job["analysis"] == {
        "metrics": {
            "faithfulness": {
                "ci95": [0.5, 0.5],
                "histogram": [0] * 5 + [2] + [0] * 4,
                "nulls": dict.fromkeys(reasons[:3], 1),
                "nothing_retrieved": 0,
            }
        },
        "empty_answers": 0,
        "diagnoses": {"refusal": 1, "unknown": 2, "hallucination": 2},
    }
    assert [row["row_id"] for row in api.get(path, diagnosis="hallucination").json()["rows"]] == [3, 4]
    assert api.get(path, diagnosis="bad").status_code == 422


def test_a_query_is_explained_as_a_row_is(track):
    spans = rag_trace()
    track.score(spans)

    query = track.query(spans)

    assert query["diagnosis"] == "hallucination"
    assert verdicts(query["evidence"]["faithfulness"]["claims"])[1] == (SHIPPING, False)
