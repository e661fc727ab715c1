import asyncio
import json
import threading
from pathlib import Path

import numpy as np
import pytest
from ragas.metrics.collections.faithfulness.util import NLIStatementInput, NLIStatementOutput
from scipy.special import softmax

from benchmarks.embedded import UNTUNED
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.judges.base import Caller, Prompt
from evalsvc.scoring.judges.embedded.catalog import ENTAILMENT
from evalsvc.scoring.judges.embedded.embedder import EmbeddedEmbedder
from evalsvc.scoring.judges.embedded.judge import EmbeddedJudge
from evalsvc.scoring.judges.embedded.network import Network
from evalsvc.scoring.judges.embedded.worker import Worker
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.samples import Assignment, Sample, Usage

EXAMPLE = Path(__file__).parents[2] / "examples" / "ferry.jsonl"
POLICY = "Refunds take 30 days. Orders are shipped from Leeds. Gift cards cannot be returned."


@pytest.fixture(scope="module")
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture(scope="module")
def judge(run):
    judge = EmbeddedJudge(None)
    yield judge
    run(judge.aclose())


@pytest.fixture(scope="module")
def score(run, judge):
    # The engine shares the judge above, since each copy of the models takes most of a gigabyte.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evalsvc.scoring.judges.embedded.judge.EmbeddedJudge", lambda model_dir: judge)
        engine = Engine(JudgeConfig())

    def score(sample, *metrics):
        assignment = Assignment(sample, metrics or tuple(METRICS))
        run(engine.score([assignment], "owner"))
        return {name: cell.null_reason or cell.value for name, cell in assignment.cells.items()}

    return score


@pytest.fixture(scope="module")
def embed(run):
    embedder = EmbeddedEmbedder(None)
    yield lambda *texts: run(embedder.embed(texts, Caller("owner", Usage())))
    run(embedder.aclose())


def verification(context, *claims):
    prompt = Prompt("The embedded judge does not read this.")
    prompt.task = NLIStatementInput(context=context, statements=list(claims))
    return prompt


def test_only_the_answer_after_a_block_of_reasoning_is_judged(score):
    row = json.loads((Path(__file__).parents[1] / "cases/38-think-block-in-answer/rows.jsonl").read_text())
    for response in (row["response"], row["response"].removeprefix("<think>")):
        sample = Sample(row["user_input"], response, tuple(row["retrieved_contexts"]))
        assert score(sample, "faithfulness") == {"faithfulness": 1}


def test_each_claim_gets_a_verdict_in_order_with_its_evidence(run, judge):
    expected = {
        "A refund takes 30 days.": 1,
        "Refunds take 14 days.": 0,
        "Gift cards can be returned.": 0,
        "You cannot return a gift card.": 1,
        "Shipping is free.": 0,
        "Leeds": 1,
        "York": 0,
        "Can gift cards be returned? No.": 1,
        "Can gift cards be returned? Yes.": 0,
    }
    caller = Caller("owner", Usage())
    first, second = run(judge.ask(verification(POLICY, *expected), NLIStatementOutput, caller, count=2))
    assert [(each.statement, each.verdict) for each in first.statements] == list(expected.items())
    assert first.statements[0].reason == 'Supported by "Refunds take 30 days."'
    assert first.statements[1].reason == 'Not supported by the closest passage: "Refunds take 30 days."'
    assert first == second
    assert caller.usage == Usage(judge_calls=1)


@pytest.mark.parametrize(
    ("claim", "faithfulness"),
    [
        ("The night ferry carries 1,200 passengers and leaves the north pier at 6:40.", 1),
        ("The night ferry carries 1,203 passengers and leaves the north pier at 6:40.", 0),
        ("The night ferry carries more than 1,000 passengers.", 1),
        ("The night ferry does not leave the north pier at 6:40.", 0),
        ("The night ferry leaves the north pier at 6:40 on Sundays only.", 0),
        ("The night ferry has 3 decks.", 1),
        ("The night ferry stops at the south pier.", 0),
    ],
)
def test_one_detail_decides_a_verdict(score, claim, faithfulness):
    context = (
        "The night ferry carries 1200 passengers and leaves the north pier at 06:40. "
        "The night ferry has three decks. The night ferry does not stop at the south pier."
    )
    assert score(Sample("What about the ferry?", claim, (context,)), "faithfulness") == {"faithfulness": faithfulness}


def test_the_tuned_model_agrees_with_the_stock_one():
    tuned, stock = Network(ENTAILMENT, None), Network(UNTUNED, None)
    # The long passage has distances that share a bucket, and some past the last bucket.
    long = POLICY + " The lighthouse was built of grey stone." * 65
    pairs = [("", "Leeds"), (POLICY, "Refunds take 14 days."), (POLICY, "Shipping is free."), (long, "Orders ship.")]
    for pair in pairs:
        tokens = [tuned.tokens(text) for text in pair]
        assert softmax(tuned.run(*tokens)) == pytest.approx(softmax(stock.run(*tokens)), abs=0.1)


def test_the_example_shows_each_kind_of_failure(score):
    scores = {}
    for row in map(json.loads, EXAMPLE.read_text().splitlines()):
        sample = Sample(row["user_input"], row["response"], tuple(row["retrieved_contexts"]), row["reference"])
        scores.setdefault(row["case"], []).append(score(sample))
    assert {case: {row["faithfulness"] for row in rows} for case, rows in scores.items()} == {
        "good": {1},
        "poor_ranking": {1},
        "partly_supported": {0.5},
        "invented": {0},
        "retrieval_miss": {1},
        "refusal": {"no_claims"},
    }
    assert all(row["answer_correctness"] > 0.9 and row["context_recall"] == 1 for row in scores["good"])
    assert scores["poor_ranking"][0]["context_precision"] == pytest.approx(1 / 3, abs=1e-6)
    assert scores["retrieval_miss"][0]["context_recall"] == 0
    assert scores["retrieval_miss"][0]["context_relevance"] < 0.5
    assert scores["refusal"][0]["response_relevancy"] == 0


@pytest.mark.parametrize(
    ("question", "reference", "right", "wrong"),
    [
        ("Who wrote Emma?", "Jane Austen", "Emma was written by Jane Austen.", "Emma was written by Mary Shelley."),
        ("Who wrote Emma?", "Emma was written by Jane Austen.", "Jane Austen", "Mary Shelley"),
        ("Who wrote Emma?", "Jane Austen", "Austen wrote it.", "Jane Smiley wrote it."),
        ("Which colours are sold?", "Red, green and blue", "- Red\n- Green\n- Blue", "- Pink\n- Black\n- Grey"),
        ("Is shipping free?", "Yes", "Yes.", "No."),
        ("Is shipping free?", "No", "No, shipping is not free.", "Yes, shipping is free."),
    ],
)
def test_short_answers_are_read_with_their_question(score, question, reference, right, wrong):
    assert score(Sample(question, right, reference=reference), "answer_correctness")["answer_correctness"] >= 0.75
    assert score(Sample(question, wrong, reference=reference), "answer_correctness")["answer_correctness"] <= 0.25


def test_a_wrong_claim_copied_from_a_relevant_context_is_noise(score):
    answer = "Refunds take 30 days. Orders are shipped from Leeds."
    sample = Sample("How long do refunds take?", answer, (POLICY,), "A refund takes 30 days.")
    assert score(sample, "noise_sensitivity") == {"noise_sensitivity": 0.5}


def test_evidence_at_the_end_of_a_megabyte_is_found(score):
    context = " ".join(f"Locker {number} is by the door." for number in range(36_000)) + " Refunds take 30 days."
    sample = Sample("How long do refunds take?", "A refund takes 30 days.", (context,))
    assert score(sample, "faithfulness") == {"faithfulness": 1}


def test_relevance_reads_past_the_models_window(score):
    context = "The lighthouse was built of grey stone. " * 150 + "\nRefunds take 30 days to reach your account."
    sample = Sample("How long do refunds take?", "A month.", (context,))
    assert score(sample, "context_relevance") == {"context_relevance": 1}


def test_a_question_too_long_to_read_is_refused(score):
    assert score(Sample("why " * 450, "So.", (POLICY,)), "context_relevance") == {"context_relevance": "too_long"}


def test_embeddings_follow_meaning_and_ignore_their_neighbours(embed):
    cat, kitten, tax = embed("A cat sat on the mat.", "A kitten is sitting on a rug.", "Taxes are due in April.")
    assert np.linalg.norm(cat) == pytest.approx(1)
    assert cat @ kitten > 0.5 > 0.15 > cat @ tax
    assert np.array_equal(cat, embed("A cat sat on the mat.")[0])


def test_the_end_of_a_long_text_counts_in_its_embedding(embed):
    start = "A cat sat on the mat. " * 100
    cats, mixed, tax = embed(start, start + "Taxes are due in April. " * 100, "Taxes are due in April.")
    assert mixed @ tax > cats @ tax + 0.2


def test_odd_text_can_be_embedded(embed):
    assert np.isfinite(embed("", " ", "\x00\ud800", "[SEP]")).all()


def test_a_repeated_step_runs_once_for_each_owner(run):
    worker, seen = Worker("test"), []

    def step(text):
        seen.append(text)

    async def ask():
        await asyncio.gather(*(worker.run_once(owner, step, "pair") for owner in ("one", "one", "one", "other")))

    run(ask())
    worker.close()
    assert seen == ["pair", "pair"]


def test_owners_take_turns_and_cancelled_steps_never_run(run):
    worker, seen, gate = Worker("test"), [], threading.Event()

    async def ask():
        running = asyncio.create_task(worker.run("one", gate.wait))
        steps = [("one", "cancelled"), ("one", "one's second"), ("other", "other's first")]
        cancelled, *others = [asyncio.create_task(worker.run(owner, seen.append, name)) for owner, name in steps]
        await asyncio.sleep(0)
        cancelled.cancel()
        gate.set()
        await asyncio.gather(running, *others)

    run(ask())
    worker.close()
    assert seen == ["other's first", "one's second"]
