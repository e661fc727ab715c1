"""Replies that stock Ragas would turn into a wrong score or a lost cell."""

import json
from dataclasses import replace

import pytest
from ragas.metrics.collections.faithfulness.util import StatementGeneratorInput, StatementGeneratorOutput

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.judges.provider.replies import read_reply
from tests.scoring.engine_kit import HALF_RIGHT, REFUNDS, cell
from tests.support.provider import error, says, vectors

CLAIM = {"statement": REFUNDS, "reason": "It says so."}


@pytest.mark.parametrize(
    ("metric", "task_field", "answer", "complaint"),
    [
        ("context_recall", "context", {"classifications": [{**CLAIM, "attributed": 2}]}, "`attributed`"),
        ("context_precision", "context", {"reason": "Useful.", "verdict": -1}, "`verdict`"),
        ("context_relevance", "context", {"rating": 3}, "`rating`"),
        ("response_relevancy", "response", {"question": "Why?", "noncommittal": 5}, "`noncommittal`"),
        ("faithfulness", "statements", {"statements": [{**CLAIM, "verdict": 2}] * 2}, "`verdict`"),
        ("faithfulness", "statements", {"statements": [{**CLAIM, "verdict": 1}]}, "1 verdicts for 2 statements"),
        ("noise_sensitivity", "statements", {"statements": []}, "0 verdicts for 2 statements"),
        ("answer_correctness", "ground_truth", {"TP": [], "FP": [], "FN": []}, "classifies none"),
        ("context_recall", "context", "Sorry, no.", "not the JSON"),
        ("context_recall", "context", {"other": 1}, "not the JSON"),
    ],
)
def test_a_reply_that_stays_invalid_gives_a_null(provider, metric, task_field, answer, complaint):
    provider.script = lambda request: says(answer) if task_field in request.task else None

    result = cell(provider, metric)

    assert (result.value, result.null_reason) == (None, NullReason.INVALID_REPLY)
    assert complaint in result.evidence["error"]


def test_a_dropped_verdict_is_asked_for_again(provider):
    dropped = says({"statements": [{**CLAIM, "verdict": 1}]})
    provider.script = lambda request: dropped if len(provider.chats) == 2 else None

    assert cell(provider, "faithfulness").value == 0.5
    assert len(provider.chats) == 3


@pytest.mark.parametrize(
    "wrapping",
    [
        "```json\n%s\n```",
        "Here it is: %s Done.",
        "<think>{hmm}</think>\n%s",
        "In {this} form: %s",
        '{"type": "object"} %s',
    ],
)
def test_json_is_found_inside_other_text(provider, wrapping):
    provider.script = lambda request: says(wrapping % json.dumps(request.usual_answer))

    assert cell(provider, "faithfulness").value == 0.5
    assert len(provider.chats) == 2


def test_a_draft_in_an_unfinished_thought_is_not_the_reply(provider):
    draft = says('<think>Perhaps {"reason": "A guess.", "verdict": 0}, but then', finish_reason="length")
    provider.script = lambda request: draft if request.body["max_tokens"] == 4096 else None

    assert cell(provider, "context_precision").value == 1


def test_relevancys_evidence_leaves_out_the_samples_that_its_score_does(provider):
    samples = [{"question": "", "noncommittal": 0}, *[{"question": "Why?", "noncommittal": 1}] * 2]
    provider.script = lambda request: says(*samples) if request.is_chat else None

    result = cell(provider, "response_relevancy")

    assert (result.value, result.evidence) == (0, {"questions": ["Why?"], "noncommittal": True})


def test_a_judges_text_is_made_storable():
    task = StatementGeneratorInput(question="q", answer="a")

    reply = read_reply(r'{"statements": ["a\u0000b\ud83d"]}', task, StatementGeneratorOutput)

    assert reply.statements == ["a\ufffdb\ufffd"]


def test_half_a_surrogate_pair_in_a_reply_loses_no_cell(provider):
    provider.script = lambda request: says('{"statements": ["Refunds \ud83d"]}') if "answer" in request.task else None

    assert cell(provider, "faithfulness").value == 1


@pytest.mark.parametrize(
    ("metric", "column"),
    [
        ("faithfulness", "response"),
        ("noise_sensitivity", "response"),
        ("noise_sensitivity", "reference"),
        ("answer_correctness", "response"),
        ("answer_correctness", "reference"),
        ("context_recall", "reference"),
    ],
)
def test_a_text_without_claims_gives_a_null(provider, metric, column):
    result = cell(provider, metric, replace(HALF_RIGHT, **{column: "..."}))

    assert result.null_reason == NullReason.NO_CLAIMS
    assert column in result.evidence["error"]


def test_scores_are_clamped_and_rounded(provider):
    provider.script = lambda request: None if request.is_chat else vectors([[1, 0], [-1, 0]])

    assert cell(provider, "semantic_similarity").value == 0
    assert cell(provider, "context_precision").value == 1


def test_an_embedding_of_zeros_gives_a_null(provider):
    provider.script = lambda request: vectors([0, 0] for _ in request.body["input"])

    assert cell(provider, "semantic_similarity").null_reason == NullReason.INVALID_REPLY


def test_a_reply_that_is_cut_off_gets_a_higher_limit(provider):
    provider.script = lambda request: says("{", finish_reason="length") if len(provider.chats) == 1 else None

    assert cell(provider, "context_recall").value == 1
    assert [chat.body["max_tokens"] for chat in provider.chats] == [4096, 16384]


@pytest.mark.parametrize(
    ("finish_reason", "reason", "calls"),
    [("length", NullReason.TOO_LONG, 2), ("content_filter", NullReason.JUDGE_ERROR, 1)],
)
def test_a_reply_that_the_provider_ends_early_keeps_its_reason(provider, finish_reason, reason, calls):
    provider.script = lambda request: says("{", finish_reason=finish_reason)

    assert cell(provider, "context_recall").null_reason == reason
    assert len(provider.chats) == calls


def test_context_relevance_keeps_the_reason_for_its_failure(provider):
    provider.script = lambda request: error(400, code="context_length_exceeded")

    assert cell(provider, "context_relevance").null_reason == NullReason.TOO_LONG


def test_the_token_limit_gives_way_to_a_small_context_window(provider):
    refusal = error(400, "This model's maximum context length is 4096 tokens. However, you requested 5300 tokens.")
    provider.script = lambda request: refusal if "max_tokens" in request.body else None

    assert cell(provider, "faithfulness").value == 0.5
    # The second prompt is longer than the first, so it is not tried with the limit.
    assert ["max_tokens" in chat.body for chat in provider.chats] == [True, False, False]
