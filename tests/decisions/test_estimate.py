import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsvc.scoring.estimate import CHARS_PER_TOKEN, estimate_usage
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.metrics.ragas_costs import PROMPT_TOKENS
from evalsvc.scoring.samples import Sample
from evalsvc.scoring.usage import Usage
from tests.scoring.engine_kit import assign, run
from tests.support.api import PREFIX
from tests.support.factories import jsonl
from tests.support.provider import scripted_provider

# Short enough to add next to nothing to a prompt, and with a wrong claim that the context supports.
TINY = Sample("Q?", "Ox. Yak.", ("Ox. Yak.",), "Ox.")
PROMPTS = {
    "faithfulness": ["split", "verify"],
    "response_relevancy": ["question"],
    "context_relevance": ["rate", "rate again"],
    "answer_correctness": ["split", "split", "classify"],
    "factual_correctness": ["decompose", "verify claims"] * 2,
    "noise_sensitivity": ["noise split"] * 2 + ["noise verify"] * 3,
    "context_precision": ["useful"],
    "context_recall": ["attribute"],
}


def row(number):
    facts = [
        f"The {topic} desk on pier {number} is open from {hour} in the morning until the last ferry has left."
        for hour, topic in enumerate(["ticket", "luggage", "bicycle"], start=6)
    ]
    extra = facts[1] if number % 2 else f"Penguins deliver parcels to gate {number} whenever snow falls."
    return {
        "user_input": f"When does the ticket desk on pier {number} open?",
        "response": f"{facts[0]} {extra}",
        "retrieved_contexts": [f"{facts[0]} {facts[1]}", facts[2], f"Dogs may board boat {number} on a lead."],
        "reference": facts[0],
    }


def test_an_estimate_calls_no_judge_and_is_within_a_quarter_of_the_usage(api, judge):
    rows = [row(number) for number in range(10)]

    reply = api.client.post(f"{PREFIX}/oneshot/estimate", {"file": SimpleUploadedFile("rows.jsonl", jsonl(rows))})

    assert (reply.json()["rows_total"], reply.json()["metrics_planned"]) == (10, list(STANDARD))
    assert (judge.stats()["chat_calls"], api.get("/oneshot/jobs").json()["jobs"]) == (0, [])
    assert reply.json()["usage"] == pytest.approx(api.score(rows)["usage"], rel=0.25)


@pytest.mark.parametrize(("metric", "prompts"), PROMPTS.items())
def test_the_recorded_sizes_are_those_of_the_prompts_that_are_sent(metric, prompts):
    with scripted_provider() as provider:
        run(provider.config(), assign([TINY], [metric]))

    sent = sorted(sum(len(message["content"]) for message in chat.body["messages"]) for chat in provider.chats)
    assert sent == pytest.approx(sorted(PROMPT_TOKENS[name] * CHARS_PER_TOKEN for name in prompts), rel=0.03)


def test_repeats_and_cells_that_need_no_judge_cost_nothing():
    assert estimate_usage([TINY] * 3, STANDARD) == estimate_usage([TINY], STANDARD)
    assert estimate_usage([Sample("Q?", "")], STANDARD) == Usage()
