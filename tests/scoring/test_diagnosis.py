import pytest

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.diagnosis import diagnose
from evalsvc.scoring.refusals import is_bare_refusal
from evalsvc.scoring.samples import Sample

GOOD = {
    "context_recall": 1,
    "context_relevance": 1,
    "response_relevancy": 1,
    "faithfulness": 1,
    "answer_correctness": 1,
}
MISSING, FAILED = NullReason.MISSING_INPUT, NullReason.JUDGE_ERROR


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "ok"),
        ({"faithfulness": 0.75, "context_recall": 0.5}, "ok"),
        ({"context_recall": 0.4, "faithfulness": 0, "answer_correctness": 0}, "retrieval_miss"),
        ({"context_relevance": 0}, "ok"),
        ({"context_relevance": 0, "context_recall": MISSING}, "retrieval_miss"),
        ({"response_relevancy": 0.1, "faithfulness": 0}, "off_topic"),
        ({"faithfulness": 0.5, "answer_correctness": 0}, "hallucination"),
        ({"answer_correctness": 0.2}, "wrong_answer"),
        ({"faithfulness": MISSING}, "ok"),
        ({"faithfulness": FAILED}, "unknown"),
        ({"faithfulness": FAILED, "answer_correctness": 0}, "wrong_answer"),
        (dict.fromkeys(GOOD, MISSING), "unknown"),
    ],
)
def test_the_rules(changes, expected):
    cells = {
        metric: Cell(null_reason=score) if isinstance(score, NullReason) else Cell(score)
        for metric, score in (GOOD | changes).items()
    }

    assert diagnose(Sample("q", "a"), cells) == expected


AGREED, ADDED = {"supported": True}, {"supported": False}


@pytest.mark.parametrize(
    ("claims", "others", "expected"),
    [
        ([AGREED, ADDED, ADDED], {}, "ok"),
        ([ADDED | {"confidence": 0.4}], {}, "ok"),
        ([ADDED], {}, "wrong_answer"),
        ([AGREED, ADDED], {"factual_correctness": Cell(0.3, evidence={"missing": [ADDED]})}, "wrong_answer"),
        ([AGREED, ADDED], {"faithfulness": Cell(0.8)}, "wrong_answer"),
        ([AGREED, ADDED], {"faithfulness": Cell(null_reason=MISSING)}, "wrong_answer"),
    ],
)
def test_an_answer_may_add_to_its_reference_what_the_contexts_support(claims, others, expected):
    cells = {"faithfulness": Cell(1), "answer_correctness": Cell(0.2, evidence={"claims": claims, "missing": []})}

    assert diagnose(Sample("q", "a"), cells | others) == expected


def test_good_retrieval_with_no_answer_is_not_ok():
    assert diagnose(Sample("q", None), {"context_relevance": Cell(1)}) == "unknown"


def test_the_judge_can_name_a_refusal_in_any_language():
    cells = {"response_relevancy": Cell(0, evidence={"noncommittal": True}), "context_recall": Cell(0)}

    assert diagnose(Sample("q", "Das weiß ich nicht."), cells) == "refusal"


@pytest.mark.parametrize(
    ("response", "bare"),
    [
        ("I don't know.", True),
        (" Sorry, I don\u2019t know the answer to that\n", True),
        ("I cannot answer this question.", True),
        ("I don't know, but refunds take 30 days.", False),
        ('The song is called "I don\'t know".', False),
    ],
)
def test_only_a_bare_refusal_bypasses_the_judge(response, bare):
    assert is_bare_refusal(response) == bare


ANSWERED = {"refusal_accuracy": Cell(0, evidence={"refused": False})}


@pytest.mark.parametrize(
    ("response", "cells", "expected"),
    [
        ("The documents do not say.", {}, "ok"),
        ("Das weiß ich nicht.", {"response_relevancy": Cell(0, evidence={"noncommittal": True})}, "ok"),
        ("It costs $5.", ANSWERED, "hallucination"),
        ("It costs $5.", ANSWERED | {"faithfulness": Cell(1)}, "wrong_answer"),
        ("It costs $5.", {"faithfulness": Cell(1)}, "unknown"),
        ("It costs $5.", {"faithfulness": Cell(1), "refusal_accuracy": Cell(null_reason=FAILED)}, "unknown"),
        ("", {}, "unknown"),
    ],
)
@pytest.mark.parametrize("nothing_retrieved", [False, True])
def test_only_a_refusal_is_ok_where_there_is_no_answer(response, cells, expected, nothing_retrieved):
    assert diagnose(Sample("q", response, nothing_retrieved=nothing_retrieved, answerable=False), cells) == expected


@pytest.mark.parametrize(("answerable", "expected"), [(True, "refusal"), (None, "hallucination")])
def test_the_wider_rule_for_refusals_needs_answerable(answerable, expected):
    sample = Sample("q", "The documents do not say. Please contact us.", answerable=answerable)

    assert diagnose(sample, {"faithfulness": Cell(0)}) == expected
