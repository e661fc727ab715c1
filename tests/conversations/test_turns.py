"""A turn is judged on the question that it asks in its conversation."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.conversation import Message
from evalsvc.scoring.conversation.standalone import PROMPT_TOKENS
from evalsvc.scoring.diagnosis import diagnose
from evalsvc.scoring.estimate import CHARS_PER_TOKEN
from evalsvc.scoring.judges.embedded.follow_ups import may_be_small_talk, standalone_question
from evalsvc.scoring.samples import Sample
from evalsvc_sdk.gates import Requirement, empty_answers
from tests.support.api import PREFIX
from tests.support.factories import jsonl
from tests.support.provider import says, scripted_provider
from tests.support.team import signed_in

LOANS = "How long can I keep a library book?"
OFFER = "You can keep a library book for 21 days. Shall I explain renewals?"
RENEWALS = "A library loan can be renewed twice online, for 21 days each time."
STANDALONE = "Can a library loan be renewed?"
METRICS = "faithfulness,response_relevancy,context_relevance"


def history(*said):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(said)]


def turn(user_input="Yes please", response=RENEWALS, before=(LOANS, OFFER), contexts=(RENEWALS,)):
    return {"user_input": user_input, "response": response, "retrieved_contexts": contexts, "history": history(*before)}


def is_rewrite(request):
    return request.is_chat and "last_message" in request.task


@pytest.fixture
def llm(service, settings):
    """A judge whose reply to a request for a standalone question is `llm.writes`."""
    with scripted_provider() as provider:
        settings.JUDGE = provider.config()
        provider.writes = {"question": STANDALONE, "small_talk": False}
        provider.script = lambda request: says(provider.writes) if is_rewrite(request) else None
        yield provider


def score(api, *rows, metrics=METRICS, **fields):
    job = api.score(rows, metrics=metrics, **fields)
    return job, api.result(job["eval_uid"])["rows"]


def compare(api, baseline, candidate):
    uids = [api.score(rows, metrics=METRICS)["eval_uid"] for rows in (baseline, candidate)]
    return api.get("/oneshot/compare", baseline=uids[0], candidate=uids[1]).json()


def test_the_metrics_read_a_question_that_one_call_wrote_from_the_conversation_alone(api, llm):
    upload = {"file": SimpleUploadedFile("rows.jsonl", jsonl([turn()])), "metrics": METRICS}
    estimate = api.client.post(f"{PREFIX}/oneshot/estimate", upload).json()
    job, [row] = score(api, turn())

    assert (row["user_input"], row["standalone_question"], row["diagnosis"]) == ("Yes please", STANDALONE, "ok")
    assert set(row["evidence"]) == set(row["metrics"]) == set(METRICS.split(","))
    rewrite, *others = llm.chats
    assert rewrite.task == {"history": history(LOANS, OFFER), "last_message": "Yes please"}
    assert not any("Yes please" in request.prompt for request in others)
    assert job["usage"]["judge_calls"] == estimate["usage"]["judge_calls"] == len(llm.chats)
    assert (len(rewrite.prompt) - len(LOANS + OFFER)) / CHARS_PER_TOKEN == pytest.approx(PROMPT_TOKENS, rel=0.05)


def test_a_row_without_a_history_has_no_rewrite_and_no_new_key(api, llm):
    _, [row] = score(api, turn(STANDALONE, before=()))

    assert "standalone_question" not in row
    assert not any(map(is_rewrite, llm.requests))


@pytest.mark.parametrize("metric", ["semantic_similarity", "retrieval_recall"])
def test_metrics_that_do_not_read_the_question_ask_for_none(api, llm, metric):
    row = turn() | {"reference": RENEWALS, "retrieved_context_ids": [1], "reference_context_ids": [1]}

    job, _ = score(api, row, metrics=metric)

    assert job["summary"][metric]["count"] == 1
    assert llm.chats == []


def test_reused_cells_go_with_the_question_that_they_were_judged_on(api, llm):
    _, [first] = score(api, turn())
    llm.writes = {"question": "Where do visitors park?", "small_talk": False}

    job, [again] = score(api, turn())
    _, [elsewhere] = score(api, turn(before=("Can I come by car?", "Yes. Shall I explain parking?")))

    assert (again, job["usage"]["judge_calls"], job["usage"]["cells_reused"]) == (first, 0, 3)
    assert (elsewhere["standalone_question"], elsewhere["diagnosis"]) == ("Where do visitors park?", "retrieval_miss")


def test_a_failed_rewrite_gives_nulls_and_never_the_scores_of_the_bare_words(api, llm):
    score(api, turn(before=()))
    llm.writes = {"question": " ", "small_talk": False}

    _, [row] = score(api, turn())
    llm.writes = {"question": STANDALONE, "small_talk": False}
    _, [later] = score(api, turn())

    assert (row["diagnosis"], row["null_reasons"]) == ("unknown", dict.fromkeys(METRICS.split(","), "invalid_reply"))
    assert row["evidence"]["faithfulness"]["error"].startswith("No standalone question was written.")
    assert later["diagnosis"] == "ok"


def test_a_long_history_is_cut_to_its_end(api, llm):
    score(api, turn(before=(*["Tell me everything. " * 200] * 100, LOANS, "Well. " * 2000 + OFFER)))

    sent = llm.chats[0].task["history"]
    assert len(json.dumps(sent)) < 16_000
    assert sent[-1]["content"].endswith(OFFER)


def test_small_talk_costs_nothing_is_counted_and_stays_out_of_means_and_gates(api, llm):
    chat = [turn("Thanks!", "You're welcome!", contexts=()), turn("Hi", "Hello! How can I help?", before=())]

    job, rows = score(api, turn(), *chat)
    alone, _ = score(api, turn(), reuse="false")

    assert [row["diagnosis"] for row in rows] == ["ok"] * 3
    assert all(row["null_reasons"] == dict.fromkeys(METRICS.split(","), "small_talk") for row in rows[1:])
    assert (job["summary"], job["usage"]["judge_calls"]) == (alone["summary"], alone["usage"]["judge_calls"])
    [warning] = job["warnings"]
    assert "small talk on 2 of 3 rows" in warning
    assert Requirement.parse("faithfulness>=0.9").failure(job, max_nulls=0) is None


def test_small_talk_does_not_make_a_broken_app_look_good(api, llm):
    replies = ["", "I don't know.", "Sorry, something went wrong.", "You're welcome! Fines are $500.", RENEWALS]

    job, rows = score(api, *(turn("Thanks!", reply) for reply in replies))
    _, [brushed_off] = score(api, turn("Thanks! Can I renew it?", "You're welcome!"))

    assert {row["diagnosis"] for row in rows} == {"unknown"}
    assert "no score on any row" in Requirement.parse("faithfulness>=0").failure(job, max_nulls=1)
    assert brushed_off["diagnosis"] in ("off_topic", "refusal")


def test_small_talk_is_in_no_share_of_a_job_and_is_counted_beside_it(api):
    thanks = turn("Thanks!", "You're welcome!") | {"team": "a"}
    job, _ = score(api, *[thanks] * 3, turn(response="") | {"team": "a"})

    [group] = api.get(f"/oneshot/jobs/{job['eval_uid']}/groups", by="team").json()["groups"]
    page = signed_in(api.user).get(f"/jobs/{job['eval_uid']}").text

    assert (job["analysis"]["small_talk"], group["small_talk"], group["problems"]) == (3, 3, 1)
    assert empty_answers(job, max_nulls=0.1) == "The answer is empty on 1 of 1 rows."
    assert "(100%)" in page
    assert ">OK</span> <strong>" not in page


@pytest.mark.parametrize(
    ("message", "answer", "more", "expected"),
    [
        ("And what about DVDs?", OFFER, {}, "off_topic"),
        ("Yes please", OFFER, {}, "off_topic"),
        ("Could you repeat that?", OFFER, {}, "ok"),
        (LOANS, OFFER, {}, "ok"),
        ("And what about DVDs?", "For 21 days.", {}, "ok"),
        ("And what about DVDs?", OFFER, {"answer_correctness": Cell(0.9)}, "ok"),
        ("And what about DVDs?", OFFER, {"context_relevance": Cell(0)}, "retrieval_miss"),
    ],
)
def test_an_answer_that_only_repeats_the_last_is_off_topic_for_something_new(message, answer, more, expected):
    sample = Sample(message, answer).with_metadata({"history": history(LOANS, answer)})

    assert diagnose(sample, {"response_relevancy": Cell(0.8), **more}) == expected


def test_an_llm_finds_small_talk_that_the_words_do_not_show(api, llm):
    llm.writes = {"question": "You have made my day", "small_talk": True}

    _, [chat, answered] = score(api, turn("You have made my day", "Glad to hear it!"), turn("You have made my day"))

    assert (chat["diagnosis"], chat["null_reasons"]["faithfulness"]) == ("ok", "small_talk")
    assert answered["metrics"]["faithfulness"] == 1


@pytest.mark.parametrize(
    ("message", "before", "expected"),
    [
        ("ok bye", OFFER, True),
        ("No thanks.", OFFER, True),
        ("Great, thank you so much for your help! 🙏", OFFER, True),
        ("Vielen Dank!", OFFER, True),
        ("Hi there, how are you?", RENEWALS, True),
        ("Hello, can you please help me?", RENEWALS, True),
        ("Can you help me?", RENEWALS, False),
        ("ok", RENEWALS, True),
        ("ok", "Twice. Is there anything else?", True),
        ("ok", OFFER, False),
        ("Yes please", OFFER, False),
        ("Yes, thanks!", OFFER, False),
        ("Sounds good", "I can also explain renewals if you like.", False),
        ("Thanks, and the fines?", RENEWALS, False),
        ("Is that all?", RENEWALS, False),
        ("Help", RENEWALS, False),
        ("History", RENEWALS, False),
        ("That's not helpful", RENEWALS, False),
        ("", RENEWALS, False),
    ],
)
def test_what_is_small_talk(message, before, expected):
    sample = Sample(message, "You're welcome!").with_metadata({"history": history(LOANS, before)})

    assert sample.is_small_talk is expected


def test_the_embedded_judge_lets_a_parting_remark_pass_but_no_request():
    assert all(map(may_be_small_talk, ["No.", "Thank you! I will rethink my options."]))
    assert not any(map(may_be_small_talk, ["Thanks. Now the fines.", "Thanks. It is still broken.", "It is broken."]))


def test_a_first_message_is_small_talk_only_if_the_app_took_it_so():
    assert not Sample("Hello", "It is a song by Adele.").is_small_talk


def test_two_conversations_thanks_do_not_pair_but_two_runs_of_one_do(api):
    def run(question, earlier_answer):
        return [turn(before=(question, earlier_answer)), turn("Thank you", "Any time!", (question, earlier_answer))]

    first = [turn(STANDALONE, before=())]
    same = compare(api, run(LOANS, OFFER), run(LOANS, "Three weeks. Shall I explain renewals?"))
    other = compare(api, first + run(LOANS, OFFER), first + run("Can I come by car?", OFFER))

    assert (same["paired_rows"], other["paired_rows"]) == (2, 1)


def test_an_app_that_stops_searching_for_small_talk_has_lost_nothing(api):
    question = turn(STANDALONE, before=())
    before, after = turn("Thanks", "Any time!"), turn("Thanks", "My pleasure.", contexts=())

    assert compare(api, [question, before], [question, after])["lost_scores"] == []
    [broken] = compare(api, [question, before], [question, turn("Thanks", "")])["losses"]
    assert broken["reason"] == "empty_answer"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ((LOANS, OFFER, "Yes please"), "Tell me about: renewals (keep library book)"),
        ((LOANS, "A library book is yours for 21 days.", "Can I renew it?"), "Can I renew it? (library book)"),
        (
            ("What is the Gold card?", "A card for members.", "Thanks", "Any time!", "What does it cost?"),
            "What does it cost? (Gold card)",
        ),
        (
            ("Who wrote Emma?", "Emma is by Jane Austen.", "When did she die?"),
            "When did she die? (Emma Jane Austen)",
        ),
        (("Any cards?", "We have Gold Plus and Basic.", "What about the second one?"), "Tell me about: Basic"),
        (("Any cards?", "- gold\n- basic", "How much is the first one?"), "How much is the first one? (gold)"),
        ((LOANS, OFFER, "Why?"), "Why? (keep library book)"),
        ((LOANS, OFFER, "Where do visitors park?"), "Where do visitors park?"),
        ((LOANS, OFFER, "What is a misdemeanor?"), "What is a misdemeanor?"),
    ],
)
def test_the_embedded_judge_names_what_a_message_leaves_out(said, expected):
    earlier = tuple(Message(**message) for message in history(*said[:-1]))

    assert standalone_question(said[-1], earlier) == expected
