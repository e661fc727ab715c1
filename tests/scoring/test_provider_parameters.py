"""Optional parameters that a provider refuses are found by trial, whatever its error says."""

import asyncio
import itertools
import re
import threading
import time
from contextlib import aclosing, suppress
from dataclasses import replace

import jsonschema_rs
import pytest

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.errors import JudgeOutageError, JudgeRefusedError
from evalsvc.scoring.judges.provider import chat, dialect, embeddings
from tests.scoring.engine_kit import HALF_RIGHT, assign, cell, run, values
from tests.support.provider import QUICK_RETRIES, Response, error, says, scripted_provider

METRICS = ["response_relevancy", "faithfulness", "semantic_similarity"]
ROWS = [replace(HALF_RIGHT, response=f"Refunds take 30 days. Item {number} is free.") for number in range(6)]
EVERYTHING = {"n", "json_schema", "top_p", "temperature", "max_tokens", "encoding_format"}


def asks_for(request):
    names = set(request.body) - {"model", "messages", "input", "response_format"}
    return names | {request.body["response_format"]["type"]} if "response_format" in request.body else names


def is_probe(request):
    return request.prompt == chat.PROBE or request.body.get("input") == [embeddings.PROBE]


def refusing(provider, refused, response):
    """Each of `refused` is a parameter, or several joined by + that are refused only together."""

    def is_refused(request):
        return any(set(each.split("+")) <= asks_for(request) for each in refused.split())

    provider.script = lambda request: response if is_refused(request) else None
    return is_refused


@pytest.fixture(autouse=True)
def long_head_start(monkeypatch):
    """So that a busy machine does not change the counts."""
    monkeypatch.setattr(dialect, "HEAD_START_SECONDS", 30)


@pytest.fixture(scope="module")
def usual_scores():
    with scripted_provider() as provider:
        return values(run(provider.config(), assign(ROWS, METRICS)))


GEMINI = [{"error": {"code": 400, "message": "Multiple candidates is not enabled", "status": "INVALID_ARGUMENT"}}]
HABITS = {
    "Anthropic": (
        "json_object n temperature+top_p",
        error(400, "response_format.type: Input should be 'json_schema'"),
        {"n", "top_p"},
    ),
    "Gemini": ("n", Response(GEMINI, 400), {"n"}),
    "LiteLLM": ("encoding_format", error(400, "Not for this model.", "400", "None"), {"encoding_format"}),
    "reasoning model": ("max_tokens top_p temperature", error(400), {"max_tokens", "top_p", "temperature"}),
    "JSON mode only": ("json_schema", Response(b"Bad Request", 400), {"json_schema"}),
    "blames another": ("top_p", error(422, "temperature is not supported", param="temperature"), {"top_p"}),
    "inside a 200": ("temperature", Response({"error": {"code": 400, "message": "No."}}), {"temperature"}),
    "no route": ("json_schema", error(404, "No endpoints can handle the requested parameters."), {"json_schema"}),
    "no such feature": ("json_schema", error(404, "No endpoints support structured outputs."), {"json_schema"}),
    "not implemented": ("json_schema", error(501), {"json_schema"}),
    "takes nothing": (" ".join([*EVERYTHING, "json_object", "max_completion_tokens"]), error(403), EVERYTHING),
}


@pytest.mark.parametrize(("refused", "response", "lost"), HABITS.values(), ids=HABITS)
def test_what_is_refused_is_found_once_and_nothing_else_is_lost(provider, usual_scores, refused, response, lost):
    is_refused = refusing(provider, refused, response)
    first, later = assign(ROWS, METRICS), assign(ROWS[:1], METRICS)

    async def main():
        async with aclosing(Engine(provider.config(), QUICK_RETRIES)) as engine:
            await asyncio.gather(engine.score(first[:3], "one"), engine.score(first[3:], "other"))
            earlier = provider.requests[:]
            provider.requests.clear()
            await engine.score(later, "one")
            return earlier

    earlier = asyncio.run(main())

    assert values(first) == usual_scores
    assert sum(is_refused(request) and not is_probe(request) for request in earlier) <= 5
    assert sum(is_probe(request) and not is_refused(request) for request in earlier) <= 4
    assert not any(is_refused(request) or is_probe(request) for request in provider.requests)
    stand_ins = {"json_schema": "json_object", "max_tokens": "max_completion_tokens"}
    instead = {stand_ins[name] for name in lost if name in stand_ins} - set(refused.split())
    assert set().union(*map(asks_for, provider.requests)) == EVERYTHING - lost | instead


def test_a_rejection_that_comes_after_another_kinds_trial_is_not_repeated_for_every_call(provider, usual_scores):
    is_refused, mended = refusing(provider, "n top_p", error(400)), threading.Event()

    def late_for_samples(request):
        if "n" in request.body:
            mended.wait(30)
        elif request.is_chat and not is_refused(request) and not is_probe(request):
            mended.set()
        return error(400) if is_refused(request) else None

    provider.script = late_for_samples

    assert values(run(provider.config(), assign(ROWS, METRICS))) == usual_scores
    assert sum("n" in request.body and not is_probe(request) for request in provider.chats) <= 2


def test_calls_that_were_already_on_their_way_share_the_trial(provider, usual_scores, monkeypatch):
    monkeypatch.setattr(dialect, "HEAD_START_SECONDS", 0)
    refusing(provider, "json_schema", error(400))

    assert values(run(provider.config(concurrency=2), assign(ROWS, METRICS))) == usual_scores
    refused = [request for request in provider.chats if "json_schema" in asks_for(request)]
    assert sum(not is_probe(request) for request in refused) <= 3
    assert sum(map(is_probe, provider.chats)) <= 6


def test_a_server_that_crashes_on_a_parameter_is_not_taken_to_be_down(provider):
    refusing(provider, "json_schema", error(500))

    assert cell(provider, "faithfulness").value == 0.5
    assert asks_for(provider.chats[-1]) == {"json_object", "top_p", "temperature", "max_tokens"}


def test_a_server_that_hangs_on_a_schema_is_asked_without_it(provider):
    provider.script = lambda request: provider.hang(request) if "json_schema" in asks_for(request) else None

    [assignment] = run(provider.config(), assign([HALF_RIGHT], ["context_recall"]), replace(QUICK_RETRIES, timeout=0.5))

    assert values([assignment]) == [{"context_recall": 1}]


def test_a_server_that_drops_the_connection_at_a_schema_is_asked_without_it(provider):
    dropped = Response(b"", headers={"Content-Length": 10})
    refusing(provider, "json_schema", dropped)

    assert cell(provider, "faithfulness").value == 0.5


def test_a_row_that_crashes_the_server_only_under_a_schema_is_scored(provider):
    provider.script = lambda request: (
        error(500) if "json_schema" in asks_for(request) and not is_probe(request) else None
    )

    assert cell(provider, "context_recall").value == 1


def test_a_server_without_embeddings_is_not_waited_for(provider):
    provider.script = lambda request: error(501, "This server does not support embeddings.")

    with pytest.raises(JudgeRefusedError, match="EVALSVC_EMBEDDING_BASE_URL"):
        cell(provider, "semantic_similarity")


def score_in_turn(provider, rows):
    """On one engine, each row after the last has ended, and again after an outage as a worker would."""
    assignments = assign(rows, ["faithfulness"])

    async def main():
        async with aclosing(Engine(provider.config(), QUICK_RETRIES)) as engine:
            for assignment in assignments:
                for _ in range(5):
                    with suppress(JudgeOutageError):
                        await engine.score([assignment], "one")
                        break
            return engine.refused_parameters

    return asyncio.run(main()), values(assignments)


GARBLED = {"ignored": says("Let me think about that."), "endless": says("{" + " " * 999, finish_reason="length")}


@pytest.mark.parametrize("garbled", GARBLED.values(), ids=GARBLED)
def test_a_server_that_takes_a_schema_but_keeps_only_to_json_mode_loses_no_score_and_is_soon_paid_once(
    provider, garbled
):
    provider.script = lambda request: None if "json_object" in asks_for(request) else garbled

    assert score_in_turn(provider, ROWS) == (["response_format=json_schema"], [{"faithfulness": 0.5}] * 6)
    assert all("json_object" in asks_for(request) for request in provider.chats[-9:])


@pytest.mark.parametrize("garbled", GARBLED.values(), ids=GARBLED)
def test_rows_that_are_garbled_under_a_schema_do_not_cost_others_the_schema(provider, garbled):
    def script(request):
        return garbled if "json_schema" in asks_for(request) and re.search("Item [012]", request.prompt) else None

    provider.script = script

    assert score_in_turn(provider, ROWS) == ([], [{"faithfulness": 0.5}] * 6)
    assert sum(map(is_probe, provider.chats)) == 1


def test_a_long_reply_that_needs_the_schema_gets_it_with_the_higher_limit(provider):
    def script(request):
        if request.body["max_tokens"] == 4096:
            return says("{", finish_reason="length")
        return None if "json_schema" in asks_for(request) else says({})

    provider.script = script

    assert cell(provider, "context_recall").value == 1


@pytest.mark.parametrize("length", [3, 6, 12])
def test_an_outage_in_the_middle_of_a_trial_costs_no_parameter(provider, length):
    def script(request):
        if 6 <= len(provider.chats) < 6 + length:
            return error(503)
        return error(400) if "top_p" in request.body else None

    provider.script = script

    assert score_in_turn(provider, ROWS[:1]) == (["top_p"], [{"faithfulness": 0.5}])


def test_a_server_that_has_taken_the_parameters_before_is_down(provider):
    provider.script = lambda request: error(500) if len(provider.chats) > 1 and asks_for(request) else None

    with pytest.raises(JudgeOutageError):
        cell(provider, "context_precision")


@pytest.mark.parametrize("rejections", [1, 2, 3, 5])
def test_a_bad_moment_costs_no_parameter(provider, rejections):
    provider.script = lambda request: error(400) if len(provider.chats) <= rejections else None

    assert cell(provider, "faithfulness").value == 0.5
    assert asks_for(provider.chats[-1]) == {"json_schema", "top_p", "temperature", "max_tokens"}


def test_a_trial_goes_on_through_429s_and_500s(provider):
    moods = itertools.cycle([error(429), error(503), None])
    provider.script = lambda request: next(moods) or (error(400) if "top_p" in request.body else None)

    assert cell(provider, "faithfulness").value == 0.5
    assert asks_for(provider.chats[-1]) == {"json_schema", "temperature", "max_tokens"}


def test_cancelling_the_call_that_runs_the_trial_leaves_it_to_another(provider):
    def script(request):
        if is_probe(request) and sum(map(is_probe, provider.chats)) == 1:
            provider.hang(request)
        return error(400) if "top_p" in request.body else None

    provider.script = script
    [kept] = assign([HALF_RIGHT], ["context_recall"])

    async def main():
        async with aclosing(Engine(provider.config(), QUICK_RETRIES)) as engine, asyncio.timeout(30):
            trying = asyncio.create_task(engine.score(assign([HALF_RIGHT], ["context_recall"]), "one"))
            waiting = asyncio.create_task(engine.score([kept], "other"))
            await asyncio.to_thread(lambda: any(time.sleep(0.01) or len(provider.chats) > 1 for _ in range(3000)))
            trying.cancel()
            await waiting

    asyncio.run(main())

    assert kept.cells["context_recall"].value == 1


def test_a_provider_that_stops_taking_a_parameter_is_tried_again(provider):
    provider.script = lambda request: error(400) if len(provider.chats) > 1 and "top_p" in request.body else None

    assert cell(provider, "context_precision").value == 1
    assert "top_p" not in provider.chats[-1].body


def test_a_ceiling_on_the_higher_limit_leaves_the_first_alone(provider):
    def script(request):
        if request.body.get("max_tokens", request.body.get("max_completion_tokens", 0)) > 8192:
            return error(400)
        return says("{", finish_reason="length") if len(provider.chats) == 1 else None

    provider.script = script

    assert cell(provider, "faithfulness").value == 0.5
    assert [each.body["max_tokens"] for each in provider.chats if not is_probe(each)] == [4096, 16384, 8192, 4096]


def test_a_row_that_leaves_no_room_for_the_limit_is_scored_whatever_the_error_says(provider):
    def script(request):
        return error(422) if "max_tokens" in request.body and "classifications" in request.prompt else None

    provider.script = script

    [assignment] = run(provider.config(), assign([HALF_RIGHT], ["context_recall", "faithfulness"]))

    assert values([assignment]) == [{"context_recall": 1, "faithfulness": 0.5}]
    assert all("max_tokens" in each.body for each in provider.chats if "classifications" not in each.prompt)


def test_a_provider_that_takes_one_text_at_a_time_loses_no_score(provider):
    provider.script = lambda request: error(400) if len(request.body["input"]) > 1 else None

    assert cell(provider, "semantic_similarity").null_reason is None
    assert all("encoding_format" in request.body for request in provider.requests)


def test_every_schema_is_strict_and_fits_a_good_reply_but_not_a_bad_verdict(provider):
    def objects(schema):
        inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
        return [schema] * (schema["type"] == "object") + [found for each in inner for found in objects(each)]

    [assignment] = run(provider.config(), assign([HALF_RIGHT]))

    assert NullReason.INVALID_REPLY not in [each.null_reason for each in assignment.cells.values()]
    for request in provider.chats:
        described = request.body["response_format"]["json_schema"]
        schema, answer = described["schema"], request.usual_answer
        assert described["strict"]
        assert jsonschema_rs.is_valid(schema, answer)
        assert not jsonschema_rs.is_valid(schema, answer | {"verdict": 2})
        for each in objects(schema):
            assert (each["required"], each["additionalProperties"]) == (list(each["properties"]), False)
