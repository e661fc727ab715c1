"""The project's own metrics, and jobs that have ended, with their reviews and topics."""

import io
import json

import pandas

from oneshot.models import Job
from oneshot.services import score_again
from tests.support.api import work
from tests.topics import kit as topics
from tests.upgrade.recording.kit import FOLLOW_UP, HISTORY, ROWS, reviews_for_queue

OWN_METRICS = {
    "gives_figure": {"kind": "pattern", "pattern": r"\d", "meaning": "The answer has a figure."},
    "approved": {"kind": "column", "column": "approval"},
    "promises_refund": {"kind": "rubric", "question": "Does the answer promise a refund?", "higher_is_better": False},
    "tone": {"kind": "rubric", "question": "How polite is it?", "levels": ["Rude", "Curt", "Plain", "Kind", "Warm"]},
}
COLUMNS = {"user_input": "Question", "response": "Answer", "retrieved_contexts": "Passages"}
WRITERS = {
    "csv": lambda table, file: table.to_csv(file, index=False),
    "xlsx": lambda table, file: table.to_excel(file, index=False),
    "parquet": lambda table, file: table.to_parquet(file),
    "json": lambda table, file: table.to_json(file, orient="records"),
}


def add_to(recording):
    for name, definition in OWN_METRICS.items():
        recording.api.post("/metrics", {"name": name, **definition})
        recording.read(f"/metrics/{name}")
    add_reviewed(recording)
    add_formats(recording)
    add_special_rows(recording)
    add_topics(recording)
    cancelled = f"/oneshot/jobs/{recording.api.submit(ROWS[:1])}"
    recording.api.post(f"{cancelled}/cancel")
    recording.read(cancelled)
    recording.paths += ["/oneshot/jobs", "/oneshot/jobs?param.format=csv"]


def score(recording, content, **fields):
    return finish(recording, recording.api.submit(content, **fields))


def finish(recording, uid):
    work()
    job = recording.api.job(uid)
    assert job["status"] == "completed", job
    recording.read(f"/oneshot/jobs/{uid}", "rows", "result.json")
    return str(uid)


def add_reviewed(recording):
    """A job with every metric that its rows allow, which two more judges score again. They share its reviews."""
    api = recording.api
    first = score(recording, [row | {"verdict": row["case"] == "good"} for row in ROWS[2:7]])
    again = finish(recording, score_again(Job.objects.get(uid=first), "second").uid)
    embedded = score(recording, ROWS[4:6], judge="embedded")
    path = f"/oneshot/jobs/{first}"
    api.patch(path, {"name": "Fähre ⛴"})
    api.post(f"{path}/ratings", {"metric": "answer_correctness", "column": "verdict"})
    api.post(f"{path}/reviews", {"reviews": reviews_for_queue(api, path, "row_id")})
    recording.read(path, "groups?by=case", "rows?meta.case=good", "review-queue?metric=faithfulness")
    for uid in (first, again):
        recording.read(f"/oneshot/jobs/{uid}", "reviews", "agreement?metric=faithfulness")
    recording.read(f"/oneshot/jobs/{embedded}", "rows?worst=faithfulness")
    recording.read(f"/oneshot/compare?baseline={first}&candidate={again}")


def add_formats(recording):
    table = pandas.DataFrame(ROWS[:2]).rename(columns=COLUMNS)
    uids = []
    for number, (name, write) in enumerate(WRITERS.items()):
        write(table, file := io.BytesIO())
        fields = {"format": name, "columns": json.dumps(COLUMNS), "params": json.dumps({"format": name, "k": number})}
        uids.append(score(recording, file.getvalue(), filename=f"answers.{name}", metrics="faithfulness", **fields))
    finish(recording, score_again(Job.objects.get(uid=uids[0]), "second").uid)
    recording.read(f"/oneshot/ranking?jobs={','.join(uids)}")


def add_special_rows(recording):
    approvals = [row | {"approval": value} for row, value in zip(ROWS[3:6], [True, 0.5, 4], strict=True)]
    define = {"apologises": {"kind": "pattern", "pattern": "(?i)sorry"}}
    score(recording, approvals, metrics=",".join([*OWN_METRICS, *define]), define=json.dumps(define), reuse="false")
    small_talk = {"user_input": "Thanks!", "response": "You're welcome.", "history": HISTORY}
    score(recording, [FOLLOW_UP | {"history": HISTORY}, small_talk], metrics="faithfulness,response_relevancy")
    gaps = [{"retrieved_contexts": []}, {"response": ""}, {"response": "[[judge-fails]]"}, {"answerable": False}]
    score(recording, [ROWS[7] | gap for gap in gaps], metrics="faithfulness,refusal_accuracy")
    ids = {"retrieved_context_ids": ["fares", "dogs"], "reference_context_ids": ["dogs"]}
    retrieval = "retrieval_recall,retrieval_precision,retrieval_mrr,retrieval_ndcg"
    score(recording, [{"user_input": row["user_input"], **ids} for row in ROWS[:2]], metrics=retrieval)


def add_topics(recording):
    rows = topics.rows(topics.REFUNDS, found=False) + topics.rows([*topics.DOGS, topics.DOGS[0]])
    path = f"/oneshot/jobs/{score(recording, rows, metrics='retrieval_recall')}"
    refunds = topics.about(topics.ready(recording.api, path), "refund")
    recording.read(path, "topics", f"rows?topic={refunds['topic_id']}")
