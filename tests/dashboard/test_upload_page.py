"""Uploading a file with columns of its own, and the job's CSV."""

import csv
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from dashboard import spreadsheet
from oneshot.models import Job

HTMX = {"HX-Request": "true"}
FOREIGN = b"Frage;Antwort;Context;<b>\nWhy?;So.;Because.;<i>\n"
CHOSEN = {"column-user_input": "Frage", "column-response": "Antwort", "column-retrieved_contexts": ""}


def send(visitor, content, **fields):
    return visitor.post("/jobs", {"file": SimpleUploadedFile("a.csv", content), **fields}, headers=HTMX)


def selected(reply):
    pattern = r'name="column-(\w+)"(?:(?!</select>).)*?<option value="([^"]+)" selected'
    return dict(re.findall(pattern, reply.text, re.DOTALL))


def exported(visitor, uid):
    return visitor.get(f"/jobs/{uid}/result.csv").getvalue()


def test_a_look_shows_the_rows_proposes_columns_and_stores_nothing(visitor, tmp_path):
    reply = send(visitor, FOREIGN, look="yes", **CHOSEN)

    assert "&lt;b&gt;</th>" in reply.text
    assert "&lt;i&gt;</td>" in reply.text
    assert selected(reply) == {"retrieved_contexts": "Context"}
    assert not Job.objects.exists()
    assert not list(tmp_path.rglob("dataset.*"))


def test_the_choice_is_remembered_in_its_project_alone(visitor, django_user_model):
    send(visitor, FOREIGN, params="k=3, model=small, stop=a,b, code=007, fast=true", **CHOSEN)
    outsider = Client()
    outsider.force_login(django_user_model.objects.create_user("outsider"))

    job = Job.objects.get()
    assert (job.format, job.column_map) == ("csv", {"user_input": "Frage", "response": "Antwort"})
    assert job.params == {"k": 3, "model": "small", "stop": "a,b", "code": "007", "fast": True}
    assert selected(send(visitor, FOREIGN, look="yes")) == job.column_map
    assert selected(send(outsider, FOREIGN, look="yes")) == {"retrieved_contexts": "Context"}


@pytest.mark.parametrize("params", ["k", "k=1, k=2", "k=3 model=small"])
def test_a_refusal_keeps_the_choices(visitor, params):
    reply = send(visitor, FOREIGN, params=params, **CHOSEN)

    assert "name=value" in reply.text
    assert selected(reply) == {"user_input": "Frage", "response": "Antwort"}


def test_a_look_and_a_double_click_make_one_job(visitor):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', visitor.get("/jobs").text)[1]
    send(visitor, FOREIGN, look="yes", csrfmiddlewaretoken=token)

    replies = [send(visitor, FOREIGN, csrfmiddlewaretoken=token, **CHOSEN) for _ in range(2)]

    assert [reply["HX-Redirect"] for reply in replies] == [f"/jobs/{Job.objects.get().uid}"] * 2


def test_a_file_with_ids_and_no_answers_is_scored_on_its_retrieval(visitor):
    content = b"query,retrieved ids,relevant ids\nq,[1],[1]\n"
    look = send(visitor, content, look="yes")

    send(visitor, content, **{f"column-{ours}": name for ours, name in (selected(look) | {"response": ""}).items()})

    assert "only the retrieval is scored" in look.text
    assert Job.objects.get().metrics == ["retrieval_recall", "retrieval_precision", "retrieval_mrr", "retrieval_ndcg"]


def test_the_earlier_turns_can_be_chosen(visitor):
    content = b'user_input,response,Chat history\nYes please,Twice.,"[[""human"", ""Hi""], [""ai"", ""Renewals?""]]"\n'
    proposed = selected(send(visitor, content, look="yes"))

    send(visitor, content, **{f"column-{ours}": name for ours, name in proposed.items()})

    job = Job.objects.get()
    assert job.column_map == {"history": "Chat history"}
    assert [turn.content for turn in job.rows.get().sample.history] == ["Hi", "Renewals?"]


def test_the_projects_own_metrics_are_offered(visitor, api):
    api.post("/metrics", {"name": "cites", "kind": "pattern", "pattern": r"\[\d\]"})

    assert 'value="cites"' in visitor.get("/jobs").text


def test_the_csv_gives_each_metadata_key_a_column(visitor, api, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_KEYS", 5)
    base = {"user_input": "q", "response": "a"}
    first = {"=key": "=1+1", "cost": -2, "diagnosis": "mine", "meta.diagnosis": [1], "done": True}
    uid = api.score([base | first, base | {"sixth": 6}])["eval_uid"]

    one, two = csv.DictReader(io.StringIO(exported(visitor, uid).decode("utf-8-sig")))

    added = {name: one[name] for name in list(one)[list(one).index("metadata") + 1 :]}
    assert added == {
        "'=key": "'=1+1",
        "cost": "-2",
        "meta.meta.diagnosis": "mine",
        "meta.diagnosis": "[1]",
        "done": "true",
    }
    assert (two["cost"], two["metadata"]) == ("", '{"sixth": 6}')


def test_a_jobs_csv_can_be_uploaded_again(visitor, api):
    ids = {"retrieved_context_ids": ["007"], "reference_context_ids": [7], "answerable": False}
    rows = [
        {"user_input": "=Why?", "response": "- One\n- Two", "retrieved_contexts": ["One."], **ids},
        {"user_input": "Nothing found?", "response": "'Tis so.", "retrieved_contexts": []},
        {"user_input": "Nothing recorded?", "response": "a", "reference": "+1"},
    ]
    first = api.score(rows)["eval_uid"]

    second = api.submit(exported(visitor, first), filename="result.csv", format="auto")

    before, after = (
        [row.sample for row in Job.objects.get(uid=uid).rows.order_by("row_id")] for uid in (first, second)
    )
    assert after == before
