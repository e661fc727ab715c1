"""Right and wrong refusals, through jobs, tracks, the dry run and the gate."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsvc.cli.gates import Requirement
from evalsvc.scoring.refusals import is_plain_refusal
from tests.support.api import PREFIX
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import rag_trace
from tests.support.team import signed_in

POLITE = "Unfortunately, the documents do not mention pets. Please contact our support team."
# Only the judge takes this for one.
EVASIVE = "We are not sure about that."


@pytest.mark.parametrize(
    "response",
    [
        "I don't know.",
        POLITE,
        "I\u2019m sorry, but I couldn\u2019t find that in the **handbook**. Let me know if I can help otherwise!",
        "I don't have information on that, but you may want to check the airline's website.",
        "I can only answer questions about our ferries.",
        "There is no information about it. If you can share more details, I will look again.",
    ],
)
def test_a_refusal_is_known_by_its_words(response):
    assert is_plain_refusal(response)


@pytest.mark.parametrize(
    "response",
    [
        "",
        "Thank you!",
        "No.",
        "We cannot accept returns.",
        "Please contact support to reset your password.",
        "I don't know, but refunds take 30 days.",
        "The documents do not mention cats. Dogs travel free.",
        "I can't share the code, but the office opens at nine.",
        "I am not sure. Try this:\n\n```sh\nmake clean\n```",
    ],
)
def test_an_answer_is_none_however_it_hedges(response):
    assert not is_plain_refusal(response)


def test_the_score_and_the_diagnosis_agree(api):
    cases = [
        ({"response": POLITE, "answerable": False}, 1, "ok"),
        ({"response": EVASIVE, "answerable": False}, 1, "ok"),
        ({"response": POLITE, "answerable": False, "retrieved_contexts": []}, 1, "ok"),
        ({"response": f"<think>Pets cost $5.</think>{POLITE}", "answerable": False}, 1, "ok"),
        ({"response": POLITE, "answerable": True}, 0, "refusal"),
        ({"response": EVASIVE, "answerable": True}, 0, "refusal"),
        ({"answerable": False}, 0, "hallucination"),
        ({"response": " ", "answerable": False}, None, "unknown"),
        ({"response": EVASIVE}, None, "refusal"),
    ]

    job = api.score([RowFactory(**fields) for fields, *_ in cases], metrics="refusal_accuracy,response_relevancy")

    found = [(row["metrics"]["refusal_accuracy"], row["diagnosis"]) for row in api.result(job["eval_uid"])["rows"]]
    assert found == [(score, diagnosis) for _, score, diagnosis in cases]
    visitor, path = signed_in(api.user), f"/jobs/{job['eval_uid']}/rows"
    assert "rightly declined" in visitor.get(f"{path}/0").text
    assert "It should have declined" in visitor.get(f"{path}/6").text


@pytest.mark.parametrize(("metrics", "calls"), [("refusal_accuracy", 2), ("refusal_accuracy,response_relevancy", 3)])
def test_it_shares_its_call_and_the_dry_run_knows(api, metrics, calls):
    rows = [RowFactory(response=response, answerable=False) for response in (POLITE, EVASIVE, "Pets cost $5.")]
    file = SimpleUploadedFile("rows.jsonl", jsonl(rows))

    estimate = api.client.post(f"{PREFIX}/oneshot/estimate", {"file": file, "metrics": metrics}).json()

    assert estimate["usage"]["judge_calls"] == api.score(rows, metrics=metrics)["usage"]["judge_calls"] == calls


@pytest.mark.parametrize(("answerable", "passes"), [(False, True), (True, False), (None, False)])
def test_only_a_right_refusals_nulls_pass_the_gate(api, answerable, passes):
    refusals = [
        RowFactory(response="I don't know.", answerable=answerable),
        RowFactory(response=POLITE, retrieved_contexts=[], answerable=answerable),
    ]

    job = api.score([RowFactory(), *refusals], metrics="faithfulness")

    assert job["analysis"]["metrics"]["faithfulness"]["nulls"] == {"no_claims": 1, "missing_input": 1}
    assert (Requirement.parse("faithfulness>=0").failure(job, max_nulls=0) is None) == passes


def test_a_job_says_what_right_refusals_cost_its_means(api):
    refusals = [RowFactory(response="I don't know.", answerable=False)] * 3

    job = api.score([RowFactory(answerable=True), *refusals], metrics="response_relevancy,refusal_accuracy")

    answer = api.result(job["eval_uid"])["rows"][0]["metrics"]["response_relevancy"]
    analysis = job["analysis"]["metrics"]["response_relevancy"]
    assert (analysis["scored_refusals"], analysis["mean_without_refusals"]) == (3, answer)
    [warning] = job["warnings"]
    assert warning.endswith(f"means: response_relevancy is {answer / 4:.3f} with 3 of them, and {answer:.3f} without.")


@pytest.mark.parametrize("answerable", [False, "false", "False"])
def test_a_trace_says_it_in_its_metadata(track, answerable):
    trace = rag_trace(row=RowFactory(response=POLITE))
    stated = trace[0].attributes.add(key="evalsvc.metadata.answerable").value
    setattr(stated, "string_value" if answerable else "bool_value", answerable)

    track.score(trace)

    query = track.query(trace)
    assert (query["metrics"]["refusal_accuracy"], query["diagnosis"]) == (1, "ok")
