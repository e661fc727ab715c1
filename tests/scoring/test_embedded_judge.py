import asyncio
import json
import threading
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from ragas.metrics.collections.faithfulness.util import NLIStatementInput, NLIStatementOutput
from safetensors.numpy import load_file
from scipy.special import softmax

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.config import Endpoint, JudgeConfig
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.judges.base import Caller, Prompt
from evalsvc.scoring.judges.embedded.catalog import ENTAILMENT, MULTILINGUAL, RELEVANCE
from evalsvc.scoring.judges.embedded.download import fetch
from evalsvc.scoring.judges.embedded.embedder import EmbeddedEmbedder
from evalsvc.scoring.judges.embedded.judge import EmbeddedJudge
from evalsvc.scoring.judges.embedded.threads import ModelThreads
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.samples import Assignment, Sample
from evalsvc.scoring.usage import Usage

EXAMPLE = Path(__file__).parents[2] / "examples" / "ferry.jsonl"
CASES = Path(__file__).parents[1] / "cases"
STOCK_GRAPHS = Path(__file__).with_name("stock_graphs")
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
def cells(run, judge):
    # The engine shares the judge above, since each copy of the models takes most of a gigabyte.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("evalsvc.scoring.judges.embedded.judge.EmbeddedJudge", lambda model_dir: judge)
        engine = Engine(JudgeConfig())

    def cells(sample, *metrics):
        assignment = Assignment(sample, metrics or tuple(STANDARD))
        run(engine.score([assignment], "owner"))
        return assignment.cells

    return cells


@pytest.fixture(scope="module")
def score(cells):
    return lambda *asked: {name: cell.null_reason or cell.value for name, cell in cells(*asked).items()}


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
    assert first.statements[1].reason.startswith('Not supported by the closest passage: "Refunds take 30 days.')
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


def stock_session(model, graph):
    """The published weights in 32 bits, through the graph that torch traces from the stock model."""
    weights = {
        name: onnxruntime.OrtValue.ortvalue_from_numpy(array.astype(np.float32))
        for name, array in load_file(fetch(model, model.weights, None)).items()
        if not name.endswith("position_ids")
    }
    options = onnxruntime.SessionOptions()
    options.add_external_initializers(list(weights), list(weights.values()))
    return onnxruntime.InferenceSession(STOCK_GRAPHS / graph, options)


def test_the_rounded_classifier_agrees_with_the_stock_one(judge):
    ours, stock = judge.models.classifiers(False).entailment_network, stock_session(ENTAILMENT, "entailment.onnx")
    # The long passage has distances that share a bucket, and some past the last bucket.
    long = POLICY + " The lighthouse was built of grey stone." * 65
    pairs = [("", "Leeds"), (POLICY, "Refunds take 14 days."), (POLICY, "Shipping is free."), (long, "Orders ship.")]
    for passage, claim in (map(ours.tokens, pair) for pair in pairs):
        [expected] = stock.run(None, {"input_ids": [[1, *passage, 2, *claim, 2]]})
        assert softmax(ours.run(passage, claim)[0]) == pytest.approx(softmax(expected), abs=0.1)


def test_the_rounded_relevance_model_agrees_with_the_stock_one(judge):
    ours, stock = judge.models.classifiers(False).relevance_network, stock_session(RELEVANCE, "relevance.onnx")
    for question in ("How long do refunds take?", "Who built the lighthouse?"):
        asked, told = ours.tokens(question), ours.tokens(POLICY)
        ids, types = [101, *asked, 102, *told, 102], [0] * (len(asked) + 2) + [1] * (len(told) + 1)
        [expected] = stock.run(
            None, {"input_ids": [ids], "token_type_ids": [types], "attention_mask": [[1] * len(ids)]}
        )
        assert ours.run(asked, told)[0] == pytest.approx(expected, abs=0.4)


@pytest.mark.parametrize("case", ["39-markdown-and-citations", "40-number-and-date-forms", "41-cross-language-answer"])
def test_answers_are_read_as_apps_write_them(score, case):
    rows = map(json.loads, (CASES / case / "rows.jsonl").read_text().splitlines())
    expected = json.loads((CASES / case / "expected.json").read_text())["rows"]
    samples = [Sample(row["user_input"], row["response"], tuple(row["retrieved_contexts"])) for row in rows]
    assert [{"row_id": at, **score(sample, "faithfulness")} for at, sample in enumerate(samples)] == expected


@pytest.mark.parametrize(
    ("answer", "faithfulness"),
    [
        ("The order total is $59.90.", 1),
        ("The order is not gift wrapped.", 1),
        ("The order is gift wrapped.", 0),
        ("The carrier is UPS.", 0),
    ],
)
def test_a_record_is_read_by_its_keys(score, answer, faithfulness):
    record = '{"order": {"id": "A-1042", "total": 59.9, "giftWrapped": false, "carrier": "DHL"}}'
    assert score(Sample("My order?", answer, (record,)), "faithfulness") == {"faithfulness": faithfulness}


PLANS = "The Basic plan costs $12 a month and has 5 seats. The Team plan costs $30 a month and has 1,200 seats."
FEATURES = "| Plan | SSO |\n|--|--|\n| Basic | no |\n| Team | yes |"
MUSEUM = "The museum opened on March 3, 2024. A ticket costs €12.50. It closes at 6 p.m. Parking costs €4."


@pytest.mark.parametrize(
    ("context", "true", "false"),
    [
        (PLANS, "| Plan | Price |\n|--|--|\n| Basic | $12 |", "| Plan | Price |\n|--|--|\n| Basic | $30 |"),
        (PLANS, "Basic is $12 a month.", "Basic is £12 a month."),
        (PLANS, "Team has one thousand two hundred seats.", "Team has one thousand three hundred seats."),
        (FEATURES, "The Team plan has SSO.", "The Basic plan has SSO."),
        (MUSEUM, "Das Museum wurde am 3. März 2024 eröffnet.", "Das Museum wurde am 3. Mai 2024 eröffnet."),
    ],
)
def test_a_value_counts_only_with_its_own_subject_and_unit(score, context, true, false):
    scores = [score(Sample("Tell me more.", answer, (context,)), "faithfulness") for answer in (true, false)]
    assert scores == [{"faithfulness": 1}, {"faithfulness": 0}]


def test_a_claim_after_a_refusal_in_another_language_is_checked(cells):
    answer = "Ich weiß es nicht genau, aber das Parken ist kostenlos."
    [claim] = cells(Sample("Parken?", answer, (MUSEUM,)), "faithfulness")["faithfulness"].evidence["claims"]
    assert claim["text"].endswith("das Parken ist kostenlos.")
    assert not claim["supported"]


def test_every_claim_has_a_confidence_that_follows_its_verdict(cells):
    sample = Sample(
        "How long?", "A refund takes 30 days. Gift cards can be returned.", (POLICY,), "Refunds take 30 days."
    )
    found = cells(sample)
    for metric in ("faithfulness", "answer_correctness", "factual_correctness", "noise_sensitivity"):
        true, false = found[metric].evidence["claims"]
        assert 1 >= true["confidence"] > 0.8 > 0.5 > false["confidence"] >= 0
    assert found["context_recall"].evidence["claims"][0]["confidence"] > 0.8


def test_all_metrics_share_one_reading_of_a_claim(score, judge, monkeypatch):
    network, read = judge.models.classifiers(False).entailment_network, []
    monkeypatch.setattr(network, "run", lambda *pair, run=network.run: read.append(pair) or run(*pair))
    fact = "The pool is heated all winter."
    score(Sample("Is the pool warm?", "In winter the pool is heated.", (fact,), fact))
    # The answer against the fact, and the fact against the answer.
    assert len(read) == 2


def test_every_metric_reads_an_answer_in_another_language(score):
    good = score(
        Sample("How long do refunds take?", "Los reembolsos tardan 30 días.", (POLICY,), "Refunds take 30 days.")
    )
    assert good["faithfulness"] == good["factual_correctness"] == 1
    assert good["semantic_similarity"] > 0.8
    assert good["response_relevancy"] > 0.6
    questions = ("Wie lange dauert eine Rückerstattung?", "Wer hat den Leuchtturm gebaut?")
    near, far = (score(Sample(each, "-", (POLICY,)), "context_relevance")["context_relevance"] for each in questions)
    assert near >= 0.5 > far


@pytest.mark.parametrize(
    ("answer", "refuses"),
    [
        ("Leider enthalten die Dokumente keine Informationen zu den Öffnungszeiten.", True),
        ("Lo siento, no puedo responder a esa pregunta.", True),
        ("Leider finde ich keine Angaben zu den Preisen für 2025.", True),
        ("Gerne! Dazu habe ich aber leider keine Informationen.", True),
        ("申し訳ありませんが、その情報は見つかりませんでした。", True),
        ("Wir können keine Rückerstattung anbieten.", False),
        ("No se admiten perros.", False),
    ],
)
def test_refusals_are_recognised_in_other_languages(score, answer, refuses):
    scores = score(Sample("When is it open?", answer, (POLICY,)), "faithfulness")
    assert (scores == {"faithfulness": "no_claims"}) == refuses


@pytest.mark.parametrize("text", ["ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ ᎠᏂᏴᏫᏯ", "Ilé ìkàwé náà máa ń ṣí ní agogo mẹ́sàn-án òwúrọ̀ ní gbogbo ọjọ́."])
def test_a_language_that_no_model_reads_gets_no_score(score, text):
    assert set(score(Sample(text, text, (f"{text} {text}",), text)).values()) == {"unreadable_language"}


def test_without_the_multilingual_models_only_foreign_rows_are_null(run, judge, tmp_path, monkeypatch):
    without = EmbeddedJudge(tmp_path)
    monkeypatch.setattr(without.models, "_english", judge.models.classifiers(False))
    monkeypatch.setattr("evalsvc.scoring.judges.embedded.judge.EmbeddedJudge", lambda model_dir: without)
    answers = ("A refund takes 30 days.", "Eine Rückerstattung dauert 30 Tage.")
    english, german = rows = [Assignment(Sample("How long?", each, (POLICY,)), ("faithfulness",)) for each in answers]
    engine = Engine(JudgeConfig(model_dir=tmp_path))
    run(engine.score(rows, "owner"))
    run(engine.aclose())
    assert english.cells["faithfulness"].value == 1
    assert german.cells["faithfulness"].null_reason == "unreadable_language"
    assert any(model.name in german.cells["faithfulness"].evidence["error"] for model in MULTILINGUAL)


def test_a_foreign_link_on_an_english_page_needs_no_other_model(score, judge, monkeypatch):
    monkeypatch.setattr(judge.models, "_multilingual", None)
    article = " ".join(f"Order {number} is shipped from the store that is nearest to you." for number in range(40))
    page = f"Vea esta página en español\n{'Español Tiếng Việt ' * 9}\n{article}\n{POLICY}"

    assert score(Sample("How long do refunds take?", "", (page,)), "context_relevance")["context_relevance"] >= 0.5


def test_the_embedded_judges_version_is_no_part_of_a_providers_identity(monkeypatch):
    def identities():
        return JudgeConfig().identity, JudgeConfig(chat=Endpoint("model", "https://provider.example/v1")).identity

    embedded, provider = identities()
    monkeypatch.setattr("evalsvc.scoring.config.EMBEDDED_VERSION", -1)
    assert identities()[0] != embedded
    assert identities()[1] == provider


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


def test_a_search_that_stayed_with_the_previous_question_is_a_miss(score):
    def relevance(context, asked_before="How many vacation days do employees get?"):
        rewrite = Cell(1, evidence={"question": "What about parental leave? (vacation days employees)"})
        sample = Sample("What about parental leave?", "-", (context,), rewrite=rewrite)
        return score(sample.with_metadata({"history": [["user", asked_before]]}), "context_relevance")[
            "context_relevance"
        ]

    assert relevance("Full-time employees get 28 vacation days a year.") < 0.5
    assert relevance("Parents may take 16 weeks of paid parental leave.") >= 0.5
    assert relevance("Parents may take 16 weeks of paid parental leave.", asked_before="why " * 450) >= 0.5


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
    worker, seen = ModelThreads("test"), []

    def step(text):
        seen.append(text)

    async def ask():
        await asyncio.gather(*(worker.run_once(owner, step, "pair") for owner in ("one", "one", "one", "other")))

    run(ask())
    worker.close()
    assert seen == ["pair", "pair"]


def test_owners_take_turns_and_cancelled_steps_never_run(run):
    worker, seen, gate = ModelThreads("test", threads=1), [], threading.Event()

    async def ask():
        running = asyncio.create_task(worker.run("one", gate.wait))
        steps = [("one", "cancelled"), ("one", "one's second"), ("one", "one's third"), ("other", "other's first")]
        cancelled, *others = [asyncio.create_task(worker.run(owner, seen.append, name)) for owner, name in steps]
        await asyncio.sleep(0)
        cancelled.cancel()
        await asyncio.wait([cancelled])
        gate.set()
        await asyncio.gather(running, *others)

    run(ask())
    worker.close()
    assert seen == ["other's first", "one's second", "one's third"]


def test_one_owners_steps_run_side_by_side(run):
    worker, meeting = ModelThreads("test", threads=2), threading.Barrier(2, timeout=30)

    async def ask():
        return await asyncio.gather(worker.run("one", meeting.wait), worker.run("one", meeting.wait))

    assert sorted(run(ask())) == [0, 1]
    worker.close()
