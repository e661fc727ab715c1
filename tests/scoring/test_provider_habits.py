"""Replies and errors in other shapes than OpenAI's are read, and each failure gets its true reason."""

import json
import re
import time
from pathlib import Path
from typing import get_args

import pytest
from openai.types.shared import chat_model

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.errors import JudgeRefusedError
from evalsvc.scoring.usage import Usage
from tests.scoring.engine_kit import HALF_RIGHT, QUESTION, assign, cell, run
from tests.support.provider import Response, error, says, usual_response
from tests.support.stub import ROOT

DRAFT = json.dumps({"statements": ["A draft."]})


def message(finish_reason="stop", **fields):
    return Response({"choices": [{"message": fields, "finish_reason": finish_reason}]})


def test_a_job_whose_judge_answers_in_parts_completes(api, settings, provider):
    case = ROOT / "tests/cases/43-judge-content-parts"
    expected = json.loads((case / "expected.json").read_text())
    thought, reply = expected["judge_content"]
    provider.script = lambda request: message(content=[thought, reply | {"text": json.dumps(request.usual_answer)}])
    settings.JUDGE = provider.config()

    job = api.score((case / "rows.jsonl").read_bytes(), metrics="faithfulness")

    [row] = api.result(job["eval_uid"])["rows"]
    assert (job["status"], job["usage"]["judge_calls"]) == (expected["status"], 2)
    assert row["metrics"]["faithfulness"] == expected["rows"][0]["faithfulness"]


SHAPES = {
    "split parts": lambda text: message(content=[{"type": "text", "text": text[:9]}, {"text": text[9:]}]),
    "a draft in a part": lambda text: message(content=[{"type": "reasoning", "text": DRAFT}, text]),
    "one part": lambda text: message(content={"type": "output_text", "text": text}),
    "parsed": lambda text: message(content=json.loads(text)),
    "tool call": lambda text: message("tool_calls", content=None, tool_calls=[{"function": {"arguments": text}}]),
    "filed as a thought": lambda text: message(content="", reasoning_content=text),
    "beside a thought": lambda text: message(content=text, reasoning_content=DRAFT, refusal=None),
    "odd ending": lambda text: message(7, content=text),
    "no error": lambda text: Response(says(text).body | {"error": None}),
    "thought tags": lambda text: says(f"<thought>{DRAFT}</thought>{text}"),
    "Mistral's tags": lambda text: says(f"[THINK]{DRAFT}[/THINK]{text}"),
    "channels": lambda text: says(f"<|channel|>analysis<|message|>{DRAFT}<|channel|>final<|message|>{text}"),
    "wrapped": lambda text: says({"output": json.loads(text)}),
    "bare list": lambda text: says(f"```json\n{json.dumps(json.loads(text)['statements'])}\n```"),
    "encoded twice": lambda text: says(json.dumps(text)),
    "discarded": lambda text: Response({"error": {"code": "json_validate_failed", "failed_generation": text}}, 400),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_good_reply_in_another_shape_is_read_the_first_time(provider, shape):
    provider.script = lambda request: shape(json.dumps(request.usual_answer))

    assert cell(provider, "faithfulness").value == 0.5
    assert len(provider.chats) == 2


def discarded(text):
    return Response({"error": {"message": "Failed.", "code": "json_validate_failed", "failed_generation": text}}, 400)


FAILURES = {
    "refusal": (message(content=None, refusal=f"I cannot: {QUESTION}"), NullReason.JUDGE_ERROR, "refused", 1),
    "refusal part": (message(content=[{"type": "refusal", "refusal": "No."}]), NullReason.JUDGE_ERROR, "refused", 1),
    "refusal ending": (message("refusal", content=""), NullReason.JUDGE_ERROR, "refused", 1),
    "Gemini's filter": (message("content_filter: SAFETY"), NullReason.JUDGE_ERROR, "filter", 1),
    "policy": (error(400, code="content_policy_violation"), NullReason.JUDGE_ERROR, "content_policy", 1),
    "never JSON": (discarded("Well,"), NullReason.INVALID_REPLY, "not the JSON", 5),
    "only thoughts": (message(reasoning=f"Maybe {DRAFT}"), NullReason.INVALID_REPLY, "is empty", 5),
    "Groq's cut": (discarded("max completion tokens reached before a document"), NullReason.TOO_LONG, "cut off", 2),
    "Mistral's cut": (message("model_length", content="{"), NullReason.TOO_LONG, "cut off", 2),
    "too long upstream": (
        Response({"error": {"code": 400, "message": "Provider error", "metadata": {"raw": "prompt is too long"}}}),
        NullReason.TOO_LONG,
        "too long",
        2,
    ),
}


@pytest.mark.parametrize(("response", "reason", "words", "calls"), FAILURES.values(), ids=FAILURES)
def test_a_failure_gets_its_true_reason_and_no_hopeless_retry(provider, response, reason, words, calls):
    provider.script = lambda request: response

    result = cell(provider, "faithfulness")

    assert (result.null_reason, len(provider.chats)) == (reason, calls)
    assert words in result.evidence["error"]
    assert QUESTION not in result.evidence["error"]


def test_a_model_that_fails_only_under_a_format_is_asked_without_one(provider):
    provider.script = lambda request: discarded("") if "response_format" in request.body else None

    assert cell(provider, "context_recall").value == 1
    assert len(provider.chats) == 4


def test_a_model_that_keeps_to_the_schema_but_miscounts_is_held_to_it(provider):
    provider.script = lambda request: says({"statements": []}) if "statements" in request.task else None

    assert cell(provider, "faithfulness").null_reason == NullReason.INVALID_REPLY
    assert ["response_format" in chat.body for chat in provider.chats] == [True] * 6


WAIT = {"Retry-After": "0.2"}
GEMINI_429 = [{"error": {"code": 429, "message": "Check your billing.", "details": [{"retryDelay": "0.2s"}]}}]


@pytest.mark.parametrize(
    "response",
    [
        error(402, "Add credits.", 402, headers=WAIT),
        Response({"error": {"code": 429, "message": "Slow down."}}, 200, WAIT),
        Response({"error": {"type": "rate_limit_error"}}, 200, WAIT),
        Response({"choices": [{"finish_reason": "error", "error": {"code": 429}}]}, 200, WAIT),
        Response(GEMINI_429, 429),
    ],
    ids=["402", "429 in a 200", "named in a 200", "in a choice", "Gemini"],
)
def test_being_told_to_wait_pauses_every_call(provider, response):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return response if len(arrivals) == 1 else None

    provider.script = script

    [assignment] = run(provider.config(concurrency=1), assign([HALF_RIGHT], ["context_recall", "response_relevancy"]))

    assert [each.null_reason for each in assignment.cells.values()] == [None, None]
    chats = [at for at, request in zip(arrivals, provider.requests, strict=True) if request.is_chat]
    assert chats[1] - chats[0] >= 0.2


@pytest.mark.parametrize("body", [{"error": {"code": 502}}, {"error": "Lost."}, message("error", content="{").body])
def test_a_failure_inside_a_200_is_retried_as_one_and_billed(provider, body):
    failure = Response(body | {"usage": {"prompt_tokens": 10}})
    provider.script = lambda request: failure if len(provider.chats) <= 6 else None

    [assignment] = run(provider.config(), assign([HALF_RIGHT], ["context_recall"]))

    assert assignment.cells["context_recall"].value == 1
    assert assignment.usage == Usage(judge_calls=7, prompt_tokens=60)


def litellm_budget(status):
    return Response({"error": {"type": "budget_exceeded", "param": "None", "code": str(status)}}, status)


@pytest.mark.parametrize(
    ("response", "advice", "calls"),
    [
        *((litellm_budget(status), r"\(budget_exceeded\): our quota is used up", 1) for status in (400, 422, 429)),
        (error(429, "Budget has been exceeded! Current cost: 11", "429", "None"), "quota is used up", 1),
        (Response({"error": {"code": 402}}), "quota is used up", 1),
        (Response({"error": {"code": 401}}), "refuses our key", 1),
        (error(400, "Your credit balance is too low."), "quota is used up", 6),
        (Response([{"error": {"code": 400, "message": "Please pass a valid API key"}}], 400), "refuses our key", 6),
        (error(400, "Invalid model name passed in.", "400", "None"), "no such model", 6),
    ],
)
def test_a_refusal_of_the_account_is_named_in_any_shape(provider, response, advice, calls):
    provider.script = lambda request: response

    with pytest.raises(JudgeRefusedError, match=advice):
        cell(provider, "context_recall")

    assert len(provider.chats) == calls


def test_an_error_that_quotes_a_row_about_credit_does_not_end_the_job(provider):
    quoting = error(400, "Flagged: 'my credit balance is too low'")
    provider.script = lambda request: quoting if "classifications" in request.prompt else None

    assert cell(provider, "context_recall").null_reason == NullReason.JUDGE_ERROR


@pytest.mark.parametrize(
    ("usage", "read", "written"),
    [
        ({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 45}, 10, 35),
        ({"input_tokens": 10.0, "output_tokens": "5"}, 10, 5),
        ({"prompt_tokens": -1, "completion_tokens": {}, "total_tokens": 1e99}, 0, 0),
        ([], 0, 0),
    ],
    ids=["thoughts only in the total", "other names", "nonsense", "not an object"],
)
def test_usage_in_another_shape_loses_no_reply(provider, usage, read, written):
    provider.script = lambda request: Response(usual_response(request).body | {"usage": usage})

    [assignment] = run(provider.config(), assign([HALF_RIGHT], ["context_recall"]))

    assert (assignment.cells["context_recall"].value, assignment.usage) == (1, Usage(1, read, written))


def test_embeddings_with_no_index_keep_their_order(provider):
    provider.script = lambda request: Response({"data": [{"index": None, "embedding": [1, 0]}, {"embedding": [3, 4]}]})

    assert cell(provider, "semantic_similarity").value == 0.6


@pytest.mark.parametrize("page", ["README.md", "docs/judges.md"])
def test_the_docs_name_only_models_that_openai_has_not_retired(page):
    named = set(re.findall(r"\bgpt-[\w.-]*\w", (ROOT / page).read_text()))
    _, heading, retired = Path(chat_model.__file__).read_text().partition("Deprecated values:")

    assert heading
    assert named
    assert named <= {model for model in get_args(chat_model.ChatModel) if f'"{model}"' not in retired}
