"""One small job against a real llama.cpp server. Run by `make test-real-judge`.

The model is far too small for its scores to mean anything.
"""

import httpx
import pytest

from evalsvc.core.work import judging
from evalsvc.scoring.judges.provider.chat import PROBE
from evalsvc.scoring.judges.provider.retries import RetryPolicy
from tests.support.llama import LlamaServer, convert_model
from tests.support.provider import Response, scripted_provider
from tests.support.server import require

METRICS = ["response_relevancy", "context_relevance", "semantic_similarity"]
FACT = "Paris is the capital of France."
ROW = {"user_input": "What is the capital of France?", "response": FACT, "reference": FACT}
MOST_TOKENS = 40


@pytest.fixture
def llama(tmp_path):
    require("llama-server")
    # With one slot it refuses `n`, which the service has to find out.
    options = ["--parallel", 1, "--ctx-size", 2048, "--embeddings", "--pooling", "mean", "--seed", 1, "--threads", 1]
    with LlamaServer(convert_model(tmp_path / "model.gguf"), *options) as server:
        yield server


@pytest.fixture
def relay(llama, service, settings, monkeypatch):
    """Changes nothing but the limit on a reply: the model rambles, and a request's limit overrides the server's."""

    def forward(request):
        body = request.body | {"max_tokens": MOST_TOKENS} if request.is_chat else request.body
        reply = httpx.post(llama.url + request.path, json=body, timeout=600)
        relay.exchanges.append((request, reply))
        return Response(reply.content, reply.status_code)

    with scripted_provider() as relay:
        relay.script, relay.exchanges = forward, []
        settings.JUDGE = relay.config(concurrency=1)
        monkeypatch.setattr("evalsvc.scoring.engine.DEFAULT_RETRIES", RetryPolicy(timeout=600))
        yield relay
        judging.close()


def test_a_job_ends_with_values_or_true_reasons_and_the_servers_own_counts(api, llama, relay):
    rows = [ROW | {"retrieved_contexts": [FACT * repeats]} for repeats in (1, 1000)]

    job = api.score(rows, metrics=",".join(METRICS))

    assert job["status"] == "completed"
    fits, overflows = api.result(job["eval_uid"])["rows"]
    assert fits["metrics"]["semantic_similarity"] == pytest.approx(1, abs=1e-4)
    assert fits["metrics"]["context_relevance"] is not None
    assert overflows["null_reasons"]["context_relevance"] == "too_long"

    chats = [(request, reply.json()) for request, reply in relay.exchanges if request.is_chat and reply.is_success]
    # Whether the model rambles over its question depends on the processor's rounding.
    *_, last = (reply["choices"][0] for request, reply in chats if request.task.get("response") == FACT)
    reason = "too_long" if last["finish_reason"] == "length" else None
    assert [row["null_reasons"].get("response_relevancy") for row in (fits, overflows)] == [reason] * 2
    first_tries = [request.body for request, _ in chats if request.body["max_tokens"] == 4096]
    assert {body["response_format"]["type"] for body in first_tries} == {"json_schema"}
    assert sum("n" in request.body and request.prompt != PROBE for request in relay.chats) == 1

    cached = sum(reply["timings"]["cache_n"] for _, reply in chats)
    embedded = [reply.json()["usage"] for request, reply in relay.exchanges if not request.is_chat]
    assert job["usage"] == {
        "judge_calls": len(relay.chats),
        "prompt_tokens": llama.counter("prompt_tokens_total") + cached,
        "completion_tokens": llama.counter("tokens_predicted_total"),
        "embedding_tokens": sum(usage["prompt_tokens"] for usage in embedded),
        "cells_reused": 0,
    }
