"""The topics of a job, and the work that finds them."""

import csv
import io
from dataclasses import replace
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from evalsvc.core.models import Placement, Topic, TopicSet
from evalsvc.core.topics import rounds
from evalsvc.core.topics.work import claim_turn
from tests.support.api import Api, work
from tests.topics.kit import DOGS, PASSWORDS, REFUNDS, about, ask, job_of, ready, rows

MIXED = rows(PASSWORDS * 3) + rows(REFUNDS * 2, found=False) + rows(DOGS[1:]) + rows(DOGS[:1], found=False)


@pytest.fixture
def visitor(api):
    client = Client()
    client.force_login(api.user)
    return client


def listed(api, path, **filters):
    return [row["user_input"] for row in api.get(f"{path}/rows", **filters).json()["rows"]]


def test_the_failing_topic_is_named_first_flagged_and_leads_to_its_rows(api):
    path = job_of(api, MIXED)
    assert not TopicSet.objects.exists()
    reader = Api(api.user, scope="read")
    assert ask(reader, path)["status"] == "pending"

    reply = ready(reader, path)
    refunds, dogs, passwords = reply["topics"]
    assert (refunds["name"], passwords["name"]) == ("Refund", "Password")
    assert [topic["bad_answers"] for topic in reply["topics"]] == [12, 1, 0]
    assert (refunds["count"], refunds["diagnosis"], refunds["trend"]) == (12, "retrieval_miss", None)
    assert refunds["metrics"]["retrieval_recall"]["mean"] == 0
    assert (refunds["worse_on"], dogs["worse_on"], passwords["worse_on"]) == (["retrieval_recall"], [], [])
    assert len(set(refunds["examples"]) & set(REFUNDS)) == 3
    assert refunds["repeated"] is None
    assert listed(api, path, topic=refunds["topic_id"]) == REFUNDS * 2


def test_one_question_that_flags_its_topic_is_named(api, visitor):
    path = job_of(api, rows(PASSWORDS * 2 + REFUNDS[1:]) + rows(REFUNDS[:1] * 12, found=False))
    assert about(ready(api, path), "refund")["repeated"] == {"question": REFUNDS[0], "bad_answers": 12}
    assert "One question drew 12 of its 12 bad answers" in visitor.get(f"{path.removeprefix('/oneshot')}/topics").text


def test_rows_with_no_answer_read_as_neither_failing_nor_fine(api, visitor):
    asked = rows(PASSWORDS + REFUNDS[:4]) + rows(REFUNDS[4:], found=False)
    path = job_of(api, [{name: value for name, value in row.items() if name != "response"} for row in asked])
    ready(api, path)
    text = visitor.get(f"{path.removeprefix('/oneshot')}/topics").text
    assert "Refund</bdi></a>: 6 questions, 33% retrieval misses, 67% unknown" in text
    assert "Password</bdi></a>: 6 questions, 100% unknown" in text
    assert "2 with a bad answer, and 10 unknown" in text
    assert "<strong>100%" not in text


def test_a_topic_of_another_job_matches_nothing_and_a_malformed_one_is_refused(api):
    first, second = job_of(api, rows(DOGS)), job_of(api, rows(DOGS))
    assert listed(api, second, topic=ready(api, first)["topics"][0]["topic_id"]) == []
    assert api.get(f"{first}/rows", topic="refunds").status_code == 422


def test_a_running_job_is_pending_and_says_why_until_it_is_cancelled(api):
    path = f"/oneshot/jobs/{api.submit(rows(DOGS), metrics='retrieval_recall')}"
    reply = ask(api, path)
    assert (reply["status"], reply["reason"]) == ("pending", "The job is still being scored.")
    assert reply["left_out"]["unscored"] == len(DOGS)
    api.post(f"{path}/cancel")
    assert ready(api, path)["left_out"]["unscored"] == len(DOGS)


def test_what_is_in_no_topic_is_counted(api, visitor):
    long = "Dear team, " + "la " * 20_000 + "what is the boiling point of mercury?"
    thanks = {"user_input": "Thank you!", "response": "You're welcome!", "retrieved_contexts": ["The terms."]}
    answered = [row | {"retrieved_contexts": ["It depends."]} for row in rows([*REFUNDS, *PASSWORDS, long, ""])]
    path = job_of(api, answered + [thanks] * 3, metrics="context_relevance")
    assert visitor.get(path.removeprefix("/oneshot")).text.count(">Small talk</span></td>") == 3
    reply = ready(api, path)
    assert [topic["count"] for topic in reply["topics"]] == [6, 6]
    assert reply["left_out"] == {"other": 1, "no_question": 4, "waiting": 0, "unscored": 0}
    assert (reply["other"]["count"], reply["overall"]["count"]) == (1, 13)


def test_questions_beyond_the_allowance_are_placed_by_their_words(api, monkeypatch):
    monkeypatch.setattr(rounds, "MOST_EMBEDDED", 16)
    monkeypatch.setattr(rounds, "REST_PER_TURN", 7)
    asked = [f"{question} #{number}" for question in REFUNDS + PASSWORDS for number in range(3)]
    path = job_of(api, rows(asked))
    reply = ready(api, path)
    assert reply["placed_by_words"] == 20
    assert listed(api, path, topic=about(reply, "refund")["topic_id"]) == asked[:18]
    # So small a sample splits the other subject, and leaves a few of its questions in no topic.
    assert sum(topic["count"] for topic in reply["topics"]) == len(asked) - reply["left_out"]["other"] >= 31


def test_another_worker_finishes_the_round_and_a_stalled_one_saves_nothing(api):
    path = job_of(api, MIXED)
    ask(api, path)
    claim_turn(api.project.pk)()
    stalled = claim_turn(api.project.pk)
    assert claim_turn(api.project.pk) is None
    TopicSet.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    finished = ready(api, path)
    stalled()
    assert ask(api, path) == finished
    assert Placement.objects.count() == len(MIXED)


def test_a_missing_model_is_stated_and_tried_again(api, settings, tmp_path):
    path, judge = job_of(api, rows(DOGS)), settings.JUDGE
    settings.JUDGE = replace(judge, model_dir=tmp_path)
    ask(api, path)
    work()
    reply = ask(api, path)
    assert reply["status"] == "pending"
    assert "EVALSVC_MODEL_DIR is set" in reply["reason"]

    settings.JUDGE = judge
    assert TopicSet.objects.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())
    assert ready(api, path)["reason"] is None


def test_deleting_a_job_leaves_nothing(api):
    path = job_of(api, MIXED)
    ready(api, path)
    api.delete(path)
    assert [model.objects.count() for model in (TopicSet, Topic, Placement)] == [0, 0, 0]


def test_the_page_sums_a_topic_up_and_leads_to_its_rows_and_their_file(api, visitor):
    path = job_of(api, MIXED + rows(["<b>Refund</b> me"], found=False))
    page = path.removeprefix("/oneshot")
    assert f'href="{page}/topics"' in visitor.get(page).text
    assert "Grouping the questions" in visitor.get(f"{page}/topics").text
    work()
    assert visitor.get(f"{page}/topics", headers={"HX-Request": "true"})["HX-Refresh"] == "true"

    text, topic = visitor.get(f"{page}/topics").text, about(ask(api, path), "refund")["topic_id"]
    assert "Refund</bdi></a>: 13 questions, 100% retrieval misses" in text
    assert "<b>" not in text
    assert f'href="{page}/result.csv?topic={topic}"' in text
    its_rows = visitor.get(page, {"topic": topic}).text
    assert "Topic: <bdi>Refund</bdi>" in its_rows
    assert (REFUNDS[0] in its_rows, PASSWORDS[0] in its_rows) == (True, False)
    file = visitor.get(f"{page}/result.csv", {"topic": topic}).getvalue().decode("utf-8-sig")
    assert len(list(csv.DictReader(io.StringIO(file)))) == 13
