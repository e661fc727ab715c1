"""What a model thinks aloud is not judged."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from evalsvc.scoring.config import JudgeConfig, sample_digest
from evalsvc.scoring.diagnosis import diagnose
from evalsvc.scoring.estimate import estimate_usage
from evalsvc.scoring.metrics import METRICS, STANDARD
from evalsvc.scoring.reasoning import without_reasoning
from tests.scoring.engine_kit import HALF_RIGHT
from tests.support.otlp import rag_trace

ROW = json.loads((Path(__file__).parents[1] / "cases/38-think-block-in-answer/rows.jsonl").read_text())


@pytest.mark.parametrize(
    "response",
    [
        "<think>\nSix weeks?\n</think>\n\nIt is 21 days.",
        "  <THINK>Six weeks?</THINK>It is 21 days.",
        "<think></think>It is 21 days.",
        "Six weeks?\n</think>\n\nIt is 21 days.",
        "six weeks perhaps</think>It is 21 days.",
        "six weeks perhaps </think> It is 21 days.",
        "</think>It is 21 days.",
        "<think>One ` and ``` more</think>It is 21 days.",
        "<think>a</think>\n<think>b</think>\nIt is 21 days.",
        "It is 21 days.\n<think>Or is it",
        "<thinking>a\n<reflection>b</reflection>\nc</thinking>It is 21 days.",
        "<reasoning>Six weeks?</reasoning>\n<answer>It is 21 days.</answer>",
        "<thoughts>Six weeks?</thoughts>It is 21 days.",
        '<mm:think mode="long">Six weeks?</mm:think>It is 21 days.',
        "<|channel>thought\nSix weeks?<channel|>It is 21 days.",
        "<think>The tag `</think>` ends this.</think>It is 21 days.",
        "<think> the user asks </think> It is 21 days.",
        "six weeks perhaps </think>\n\nIt is 21 days.",
        "[THINK]Six weeks?[/THINK]It is 21 days.",
        "◁think▷Six weeks?◁/think▷It is 21 days.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>It is 21 days.<|return|>",
    ],
)
def test_reasoning_is_taken_out(response):
    assert without_reasoning(response) == "It is 21 days."


@pytest.mark.parametrize(
    "response",
    [
        " I think it is 21 days.\n",
        "Close it with `</think>` on a new line.",
        "The model writes between <think> and </think> tags.",
        "Split the text at </think> and keep the rest.",
        'The tag is "</think>".',
        "It ends with </think>",
        "<think> is the tag that opens it.",
        "Like this:\n```\n<think>\nHm\n</think>\n```",
        "</think> closes the block.",
        "It ends with **</think>** as shown.",
        "Tags:\n- <think> opens it\n- </think> closes it",
        "<think> and </think> are the tags.",
        "<think>...</think> wraps it.",
        "The closing tag is </think>\nIt ends the block.",
        "Is it </think>? Yes.",
        "模型在<think>和</think>之间思考。",
        "태그는 </think> 입니다.",
        "<answer>21 days</answer>",
    ],
)
def test_any_other_answer_is_kept_to_the_character(response):
    assert without_reasoning(response) == response


def test_reasoning_that_never_ends_leaves_no_answer():
    assert without_reasoning("<think>\nSix weeks, or") == ""


def test_digests_estimates_and_diagnoses_go_by_the_answer():
    thought = replace(HALF_RIGHT, response=f"<think>Hm.</think>{HALF_RIGHT.response}")

    assert HALF_RIGHT.judged is HALF_RIGHT
    assert sample_digest(thought) == sample_digest(HALF_RIGHT)
    metric = METRICS["faithfulness"]
    assert JudgeConfig().cell_digest(thought, metric) == JudgeConfig().cell_digest(HALF_RIGHT, metric)
    assert estimate_usage([thought], STANDARD) == estimate_usage([HALF_RIGHT], STANDARD)
    assert diagnose(replace(HALF_RIGHT, response="Hm.</think>I don't know."), {}) == "refusal"


def test_a_file_and_a_trace_are_judged_on_the_answer_and_keep_what_was_sent(api, track):
    row = ROW | {"retrieved_contexts": ["You can keep a library book for 21 days."]}
    unopened = row | {"response": row["response"].removeprefix("<think>"), "user_input": "For how long?"}
    spans = rag_trace(row=unopened)

    job = api.score([row, row | {"response": "<think>\nSix weeks, or"}], metrics="faithfulness")
    track.score(spans)

    whole, unfinished = api.result(job["eval_uid"])["rows"]
    query = track.query(spans)
    assert (whole["metrics"]["faithfulness"], whole["response"]) == (1, row["response"])
    assert (query["metrics"]["faithfulness"], query["response"]) == (1, unopened["response"])
    assert unfinished["null_reasons"] == {"faithfulness": "empty_input"}
