import asyncio
import socket
import time
from contextlib import aclosing
from dataclasses import replace
from email.utils import formatdate

import pytest

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.config import Endpoint, JudgeConfig
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.errors import JudgeOutageError, JudgeRefusedError
from evalsvc.scoring.judges.provider.chat import PROBE
from evalsvc.scoring.judges.provider.faults import _retry_after
from evalsvc.scoring.judges.provider.retries import RetryPolicy
from tests.scoring.engine_kit import HALF_RIGHT, QUESTION, REFUNDS, SAMPLES, assign, cell, run
from tests.support.provider import KEY, QUICK_RETRIES, Response, error, scripted_provider, usual_response
from tests.support.stub import stub_judge

INDISCREET = f"Your key {KEY} asked: {QUESTION}"


def test_retries_take_about_a_minute_by_default():
    assert sum(RetryPolicy().waits) == pytest.approx(60, abs=5)


def test_a_row_that_the_provider_fails_on_costs_only_the_cells_that_read_it():
    poisoned = replace(HALF_RIGHT, response="Refunds [[judge-fails]].")
    with stub_judge() as stub:
        bad, good = run(stub.config(), assign([poisoned, HALF_RIGHT]))

    scored = {metric for metric, each in bad.cells.items() if each.value is not None}
    assert scored == {"context_relevance", "context_precision", "context_recall"}
    assert {each.null_reason for each in bad.cells.values()} == {None, NullReason.JUDGE_ERROR}
    assert bad.cells["faithfulness"].evidence == {"error": "The provider answered 500 (server_error)."}
    assert [each.null_reason for each in good.cells.values()] == [None] * 9


@pytest.mark.parametrize(
    "response",
    [
        error(503, INDISCREET),
        Response(b"<html>Welcome</html>"),
        Response({"choices": []}),
        Response(b"[" * 9999),
        Response(b"", 502, {"Bad header": KEY}),
        Response(b"Down", 502, {"Content-Type": "text/html; charset=utf-16"}),
    ],
    ids=["503", "html", "no choices", "endless nesting", "broken HTTP", "wrong charset"],
)
def test_a_provider_that_fails_the_probe_too_is_an_outage(provider, response):
    provider.script = lambda request: None if "classifications" in request.prompt else response
    [assignment] = assign([HALF_RIGHT], ["context_recall", "faithfulness"])

    with pytest.raises(JudgeOutageError, match="EVALSVC_JUDGE_BASE_URL") as raised:
        run(provider.config(concurrency=1), [assignment])

    assert list(assignment.cells) == ["context_recall"]
    assert provider.chats[-1].prompt == PROBE
    assert KEY not in str(raised.value)


def test_a_closed_port_is_an_outage():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        endpoint = Endpoint("model", f"http://127.0.0.1:{bound.getsockname()[1]}/v1")

        with pytest.raises(JudgeOutageError, match=r"could not be reached.*EVALSVC_EMBEDDING_BASE_URL"):
            run(JudgeConfig(endpoint, endpoint), assign(SAMPLES, ["semantic_similarity"]))


def test_a_provider_that_comes_back_in_time_for_the_probe_loses_no_cell(provider):
    provider.script = lambda request: None if any(chat.prompt == PROBE for chat in provider.chats) else error(502)

    assert cell(provider, "context_recall").value == 1


def test_a_call_that_keeps_timing_out_is_a_judge_error(provider):
    provider.script = lambda request: None if request.prompt == PROBE else provider.hang(request)

    result = cell(provider, "context_recall", retries=replace(QUICK_RETRIES, timeout=0.4))

    assert result.null_reason == NullReason.JUDGE_ERROR
    assert "did not answer" in result.evidence["error"]


@pytest.mark.parametrize(("metric", "settings"), [("faithfulness", "JUDGE"), ("semantic_similarity", "EMBEDDING")])
@pytest.mark.parametrize(
    ("response", "setting"),
    [
        (error(401, INDISCREET, "invalid_api_key"), "API_KEY"),
        (error(402, INDISCREET), "API_KEY"),
        (error(429, INDISCREET, "insufficient_quota"), "API_KEY"),
        (error(429, INDISCREET, "credit_balance_exhausted"), "API_KEY"),
        (error(429, INDISCREET, "project_spend_limit_exceeded"), "API_KEY"),
        (error(404, INDISCREET, "model_not_found"), "MODEL"),
    ],
)
def test_a_refusal_of_key_quota_or_model_is_not_retried(provider, metric, settings, response, setting):
    provider.script = lambda request: response
    [assignment] = assign([HALF_RIGHT], [metric])

    with pytest.raises(JudgeRefusedError, match=f"EVALSVC_{settings}_{setting}") as raised:
        run(provider.config(), [assignment])

    assert len(provider.requests) == 1
    assert assignment.cells == {}
    assert KEY not in str(raised.value)
    assert QUESTION not in str(raised.value)


@pytest.mark.parametrize("status", [307, 400, 403])
def test_a_provider_that_rejects_even_the_probe_has_refused_us(provider, status):
    provider.script = lambda request: error(status, headers={"Location": provider.url + "/elsewhere"})

    with pytest.raises(JudgeRefusedError, match=f"answered {status}.*EVALSVC_JUDGE_MODEL"):
        cell(provider, "faithfulness")

    assert [len(chat.body) for chat in provider.chats] == [6, 6, 5, 4, 3, 2]


@pytest.mark.parametrize(("code", "requests"), [("invalid_prompt", 3), ("content_filter", 1)])
def test_a_rejection_of_one_prompt_is_a_judge_error(provider, code, requests):
    provider.script = lambda request: None if request.prompt == PROBE else error(400, INDISCREET, code)

    result = cell(provider, "faithfulness")

    assert result.null_reason == NullReason.JUDGE_ERROR
    assert result.evidence == {"error": f"The provider answered 400 ({code})."}
    assert len(provider.requests) == requests


def test_every_prompt_names_json_as_openais_json_mode_requires(provider):
    run(provider.config(), assign(SAMPLES))

    assert {"json" in chat.prompt.lower() for chat in provider.chats} == {True}


@pytest.mark.parametrize(
    ("padding", "tokens_read", "reason"),
    [
        ("Parcels travel overnight. " * 1000, 2050, NullReason.TOO_LONG),
        ("Parcels travel overnight. " * 1000, 6000, None),
        ("Parcels travel overnight. " * 1000, 0, None),
        ("-" * 50_000, 2050, None),
    ],
    ids=["cut", "whole", "not counted", "few tokens for its length"],
)
def test_a_prompt_that_the_provider_cuts_in_silence_is_too_long(provider, padding, tokens_read, reason):
    provider.script = lambda request: Response(usual_response(request).body | {"usage": {"prompt_tokens": tokens_read}})

    result = cell(provider, "context_recall", replace(HALF_RIGHT, retrieved_contexts=(REFUNDS, padding)))

    assert (result.value, result.null_reason) == (None if reason else 1, reason)
    assert len(provider.chats) == 1


@pytest.mark.parametrize(
    "response",
    [
        error(400, "This model's maximum context length is 8192 tokens."),
        error(413),
        error(429, "Request too large for this model on tokens per min."),
        error(500, "the input length exceeds the context length"),
    ],
)
def test_a_text_too_long_to_embed_spares_its_batch(provider, response):
    provider.script = lambda request: response if "Long." in request.body["input"] else None
    samples = [replace(HALF_RIGHT, response=text) for text in ("Long.", REFUNDS)]

    long, short = run(provider.config(), assign(samples, ["semantic_similarity"]))

    assert long.cells["semantic_similarity"].null_reason == NullReason.TOO_LONG
    assert short.cells["semantic_similarity"].value == 1


def test_429s_use_up_no_retries(provider):
    provider.script = lambda request: error(429) if len(provider.requests) <= 20 else None

    assert cell(provider, "context_recall").value == 1
    assert PROBE not in [chat.prompt for chat in provider.chats]


@pytest.mark.parametrize("headers", [{"Retry-After": "0.2"}, {"Retry-After-Ms": "200", "Retry-After": "1"}])
def test_retry_after_pauses_every_call(provider, headers):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return error(429, headers=headers) if len(arrivals) == 1 else None

    provider.script = script

    run(provider.config(concurrency=1), assign([HALF_RIGHT], ["context_precision"]))

    assert len(arrivals) == 3
    assert arrivals[1] - arrivals[0] >= 0.2


def test_retry_after_may_be_a_date():
    assert _retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) == pytest.approx(3600, abs=60)
    assert _retry_after({"retry-after": formatdate(0, usegmt=True)}) == 0
    assert _retry_after({"retry-after": "soon"}) == 0


def test_retry_after_on_a_503_is_honoured_within_the_time_for_retries(provider):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return None if request.prompt == PROBE else error(503, headers={"Retry-After": "0.2"})

    provider.script = script

    result = cell(provider, "context_recall", retries=replace(QUICK_RETRIES, waits=(0.001, 0.001, 0.3)))

    assert result.null_reason == NullReason.JUDGE_ERROR
    assert [chat.prompt == PROBE for chat in provider.chats] == [False, False, True, False]
    assert arrivals[1] - arrivals[0] >= 0.2


def test_endless_429s_are_an_outage(provider):
    provider.script = lambda request: error(429)

    with pytest.raises(JudgeOutageError, match="EVALSVC_JUDGE_CONCURRENCY"):
        cell(provider, "context_recall", retries=replace(QUICK_RETRIES, throttle_patience=0.05))


@pytest.mark.parametrize("key", [KEY, ""])
def test_ambient_openai_variables_are_ignored(provider, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url + "/ambient")

    run(provider.config(key), assign([HALF_RIGHT], ["response_relevancy"]))

    assert {request.path for request in provider.requests} == {"/v1/chat/completions", "/v1/embeddings"}
    assert {request.headers["Authorization"] for request in provider.requests} == {f"Bearer {key or 'unused'}"}
    assert not any("ambient" in str(request.headers) for request in provider.requests)


@pytest.mark.parametrize(("exempt", "proxied"), [("", True), ("127.0.0.1", False)])
def test_the_environments_proxy_is_used_unless_the_host_is_exempt(provider, monkeypatch, exempt, proxied):
    with scripted_provider() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", exempt)

        assert cell(provider, "context_recall").value == 1

    assert [chat.path for chat in proxy.chats] == [f"{provider.url}/chat/completions"] * proxied
    assert len(provider.chats) == (not proxied)


def test_an_address_may_hold_a_password_and_end_in_a_slash(provider):
    endpoint = Endpoint("chat", provider.url.replace("//", "//user:secret@") + "/")

    run(JudgeConfig(endpoint, endpoint), assign([HALF_RIGHT], ["context_recall"]))

    [chat] = provider.chats
    assert (chat.path, chat.headers["Authorization"]) == ("/v1/chat/completions", "Basic dXNlcjpzZWNyZXQ=")


def test_a_redirect_is_not_followed(provider):
    with scripted_provider() as elsewhere:
        provider.script = lambda request: Response(b"", 307, {"Location": f"{elsewhere.url}/chat/completions"})

        with pytest.raises(JudgeRefusedError, match="answered 307"):
            cell(provider, "context_recall")

    assert elsewhere.requests == []


@pytest.mark.parametrize(
    "body",
    [
        {"object": "error", "message": "This model's maximum context length is 4096 tokens.", "code": 400},
        {"error": "the input length exceeds the context length"},
        b"Prompt is too long \xff",
    ],
    ids=["bare object", "message only", "not JSON"],
)
def test_an_error_is_understood_in_other_shapes_than_openais(provider, body):
    provider.script = lambda request: Response(body, 400)

    assert cell(provider, "context_recall").null_reason == NullReason.TOO_LONG


def test_a_badly_pasted_key_is_named(provider):
    with pytest.raises(JudgeRefusedError, match="EVALSVC_JUDGE_API_KEY"):
        run(provider.config("sk-\u2026"), assign([HALF_RIGHT], ["faithfulness"]))


def test_a_429_that_speaks_of_too_many_tokens_is_only_a_rate_limit(provider):
    busy = error(429, "Too many tokens, please wait before trying again.")
    provider.script = lambda request: busy if len(provider.requests) <= 2 else None

    assert cell(provider, "context_recall").value == 1


def test_a_call_that_always_gets_429_ends_although_others_are_answered(provider):
    provider.script = lambda request: error(429) if "classifications" in request.prompt else None
    [refused] = assign([HALF_RIGHT], ["context_recall"])
    retries = replace(QUICK_RETRIES, throttle_patience=0.3)

    async def main():
        async with aclosing(Engine(provider.config(concurrency=1), retries)) as engine, asyncio.timeout(30):
            scoring = asyncio.create_task(engine.score([refused], "owner"))
            while not scoring.done():
                await engine.score(assign([HALF_RIGHT], ["context_precision"]), "other")
            await scoring

    asyncio.run(main())

    assert refused.cells["context_recall"].evidence == {"error": "The provider answered 429."}


def test_a_rejection_that_quotes_a_row_changes_no_other_rows_request(provider):
    quoting = error(400, "Invalid prompt: 'The temperature cannot be read.'")
    provider.script = lambda request: None if request.prompt == PROBE else quoting

    assert cell(provider, "context_recall").null_reason == NullReason.JUDGE_ERROR
    assert [chat.body.get("temperature") for chat in provider.chats if chat.prompt == PROBE] == [0.01]


def test_work_that_waits_for_embeddings_does_not_pay_the_judge_again_and_again(provider):
    provider.script = lambda request: None if request.is_chat else error(503)
    assignments = assign([HALF_RIGHT], ["response_relevancy", "answer_correctness"])

    async def main():
        async with aclosing(Engine(provider.config(), QUICK_RETRIES)) as engine:
            for _ in range(2):
                await engine.score(assign([HALF_RIGHT], ["context_recall"]), "other")
                provider.requests.clear()
                with pytest.raises(JudgeOutageError, match="EVALSVC_EMBEDDING_BASE_URL"):
                    await engine.score(assignments, "owner")
            assert provider.chats == []

            provider.script = usual_response
            await engine.score(assignments, "owner")

    asyncio.run(main())

    assert [each.null_reason for each in assignments[0].cells.values()] == [None, None]
