import asyncio
import json
import subprocess
import sys
from contextlib import aclosing
from dataclasses import asdict, replace

import pytest

from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.metrics import ragas_scorers
from evalsvc.scoring.samples import Sample
from evalsvc.scoring.usage import Usage
from tests.scoring.engine_kit import HALF_RIGHT, QUESTION, REFUNDS, SAMPLES, assign, cell, run, values
from tests.support.provider import QUICK_RETRIES, says, scripted_provider, usual_response, vectors
from tests.support.stub import ROOT, stub_judge


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """Stock Ragas's scores for the samples, and the requests that it sent."""
    folder = tmp_path_factory.mktemp("stock")
    dataset, result = folder / "rows.jsonl", folder / "result.json"
    dataset.write_text("".join(json.dumps(asdict(sample)) + "\n" for sample in SAMPLES))
    with scripted_provider() as provider:
        command = [sys.executable, ROOT / "tools/ragas_baseline.py", dataset, "--base-url", provider.url]
        subprocess.run([*command, "--out", result], check=True, capture_output=True)
    return [row["metrics"] for row in json.loads(result.read_text())["rows"]], provider.chats


def test_scores_equal_stock_ragas(stock, provider):
    expected, _ = stock

    ours = values(run(provider.config(), assign(SAMPLES)))

    # The one guard that these samples meet: stock takes "I don't know" for an invented claim.
    assert (expected[3]["faithfulness"], ours[3]["faithfulness"]) == (0, None)
    ours[3]["faithfulness"] = 0
    assert ours == [pytest.approx(row, abs=1e-6) for row in expected]
    assert ours[0]["faithfulness"] == 0.5
    assert ours[1]["context_precision"] == 0.5
    assert ours[2]["noise_sensitivity"] == 0.333333


def test_every_prompt_is_one_that_stock_ragas_sends_with_the_same_sampling(stock, provider):
    _, stock_chats = stock

    run(provider.config(), assign(SAMPLES))

    def sent(chats):
        return {(c.prompt, c.body["temperature"], c.body["top_p"]) for c in chats}

    assert sent(provider.chats) < sent(stock_chats)
    assert {(chat.body["temperature"], chat.body["top_p"]) for chat in provider.chats} == {(0.01, 0.1)}


@pytest.mark.parametrize("faults", [{}, {"fail_rate": 0.1, "garbage_rate": 0.05}, {"reasoning_model": True}], ids=str)
def test_usage_equals_the_providers_count_and_faults_change_no_score(faults, provider):
    with stub_judge(dimensions=64, **faults) as stub:
        assignments = run(stub.config(), assign(SAMPLES))
        stats = stub.stats()

    assert sum((assignment.usage for assignment in assignments), Usage()) == Usage(
        stats["chat_calls"], stats["prompt_tokens"], stats["completion_tokens"], stats["embedding_tokens"]
    )
    assert all(assignment.usage.embedding_tokens for assignment in assignments)
    assert values(assignments) == values(run(provider.config(), assign(SAMPLES)))


def test_chat_and_embeddings_share_one_limit():
    with stub_judge(latency_ms=10) as stub:
        run(stub.config(concurrency=3), assign(SAMPLES[:3]))

        assert stub.stats()["peak_concurrency"] == 3


def test_a_prompt_or_a_text_is_sent_once_per_call(provider):
    first, second = run(provider.config(), assign([HALF_RIGHT, HALF_RIGHT]))

    prompts = [chat.prompt for chat in provider.chats]
    texts = [text for request in provider.requests for text in request.body.get("input", [])]
    assert len(prompts) == len(set(prompts))
    assert len(texts) == len(set(texts))
    assert first.cells == second.cells


def test_nothing_is_shared_between_calls(provider):
    async def main():
        async with aclosing(Engine(provider.config())) as engine:
            await asyncio.gather(*(engine.score(assign([HALF_RIGHT], ["context_recall"]), owner) for owner in "ab"))

    asyncio.run(main())

    assert len(provider.chats) == 2


def test_texts_are_embedded_in_batches(provider):
    samples = [Sample(QUESTION, f"Answer {number}.", reference=REFUNDS) for number in range(40)]

    run(provider.config(), assign(samples, ["semantic_similarity"]))

    assert sorted(len(request.body["input"]) for request in provider.requests) == [9, 32]


def test_noise_sensitivity_checks_no_context_when_every_claim_is_correct(provider):
    assert cell(provider, "noise_sensitivity", replace(HALF_RIGHT, response=REFUNDS)).value == 0
    assert len(provider.chats) == 2


@pytest.mark.parametrize(("choices_per_reply", "asked_for"), [(3, [3]), (1, [3, 2, 1])])
def test_relevancy_averages_three_distinct_samples(provider, choices_per_reply, asked_for):
    questions = iter([QUESTION, "Off topic?", "Also off topic?"])

    def script(request):
        if request.is_chat:
            return says(*({"question": next(questions), "noncommittal": 0} for _ in range(choices_per_reply)))
        return vectors([1, 0] if text == QUESTION else [0, 1] for text in request.body["input"])

    provider.script = script

    assert cell(provider, "response_relevancy").value == 0.333333
    assert [chat.body.get("n", 1) for chat in provider.chats] == asked_for


def test_missing_and_empty_inputs_cost_nothing(provider):
    [assignment] = run(provider.config(), assign([Sample(QUESTION, " ")], ["faithfulness", "response_relevancy"]))

    assert assignment.cells == {
        "faithfulness": Cell(null_reason=NullReason.MISSING_INPUT),
        "response_relevancy": Cell(null_reason=NullReason.EMPTY_INPUT),
    }
    assert provider.requests == []


def test_an_unexpected_error_costs_only_its_cell(provider, monkeypatch, caplog):
    async def broken(*args, **columns):
        raise KeyError("surprise")

    monkeypatch.setattr(ragas_scorers, "context_recall", broken)

    [assignment] = run(provider.config(), assign([HALF_RIGHT], ["context_recall", "faithfulness"]))

    assert assignment.cells["context_recall"].null_reason == NullReason.JUDGE_ERROR
    assert assignment.cells["faithfulness"].value == 0.5
    assert "surprise" in caplog.text


def test_cancelling_keeps_finished_cells_stops_the_rest_and_frees_the_slots(provider):
    provider.script = lambda request: provider.hang(request) if "statements" in request.task else None
    [assignment] = assign([HALF_RIGHT], ["context_recall", "faithfulness", "factual_correctness"])
    later = assign([HALF_RIGHT], ["context_precision"])

    async def main():
        async with aclosing(Engine(provider.config(concurrency=1), QUICK_RETRIES)) as engine, asyncio.timeout(30):
            scoring = asyncio.create_task(engine.score([assignment], "one"))
            while not any("statements" in chat.task for chat in provider.chats):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            sent = len(provider.requests)
            scoring.cancel()
            with pytest.raises(asyncio.CancelledError):
                await scoring
            assert asyncio.all_tasks() == {asyncio.current_task()}

            provider.script = usual_response
            await engine.score(later, "one")
            assert len(provider.requests) == sent + 2

    asyncio.run(main())

    assert {metric: cell.value for metric, cell in assignment.cells.items()} == {"context_recall": 1}
    assert values(later) == [{"context_precision": 1.0}]
