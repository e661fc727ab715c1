"""Jobs that need no model have a path of their own, which must be as safe as the other."""

import json

import pytest

from oneshot import quick, slicing
from oneshot.models import Job
from oneshot.services import retry_job
from oneshot.work import backlog, claim_turn, quick_backlog
from tests.decisions.test_retrieval import ALL, searched
from tests.oneshot.test_work import expire_leases
from tests.support.api import work
from tests.support.factories import RowFactory

ROWS = [searched([1, 2], [2, 3]), searched([], [1]), searched([1], [])]


@pytest.fixture
def one_row_a_turn(monkeypatch):
    monkeypatch.setattr(quick, "BEAT_SECONDS", -1)


def take_turn(api):
    return quick_backlog.claim_turn(api.project.pk)


def test_it_gives_what_the_engine_gives(api, monkeypatch):
    monkeypatch.setattr(slicing, "QUICK_SLICE_ROWS", 2)
    define = {"polite": {"kind": "pattern", "pattern": "(?i)please"}, "own": {"kind": "column", "column": "mark"}}
    answers = [("Please wait.", 0.5), ("<think>Please?</think>No.", 7), ("", None)]
    rows = [row | {"response": response, "mark": mark} for row, (response, mark) in zip(ROWS, answers, strict=True)]

    def scored(metrics):
        job = api.score(rows, metrics=metrics, define=json.dumps(define), reuse=False)
        parts = [(row["metrics"], row["null_reasons"], row["evidence"]) for row in api.result(job["eval_uid"])["rows"]]
        judged = "response_relevancy"
        return [[{name: value for name, value in part.items() if name != judged} for part in row] for row in parts]

    quickly = scored(f"{ALL},polite,own")

    assert quickly == scored(f"{ALL},polite,own,response_relevancy")
    assert quickly[0][2] == {"retrieval_recall": {"missed": ["3"]}, "polite": {"match": "Please"}}


def test_it_is_scored_while_the_projects_threads_wait_for_the_judge(api, judge, monkeypatch):
    slow = api.submit([RowFactory()])
    monkeypatch.setitem(backlog._running, api.project.pk, backlog.threads)
    monkeypatch.setattr("evalsvc.core.work.judging.submit", None)

    assert api.score(ROWS, metrics=ALL)["status"] == "completed"
    assert api.job(slow)["status"] == "pending"
    assert not any(judge.stats().values())


def test_the_judges_threads_leave_it_alone(api):
    api.submit(ROWS, metrics=ALL)

    assert claim_turn(api.project.pk) is None
    assert (backlog.measure()[0], quick_backlog.measure()[0]) == (0, 3)


def test_a_slow_job_saves_as_it_goes_and_lets_another_in(api, one_row_a_turn):
    slow = api.submit(ROWS * 3, metrics=ALL)
    short = api.submit(ROWS[:1], metrics=ALL)

    for _ in range(3):
        take_turn(api)()

    assert (api.job(slow)["progress"]["rows_done"], api.job(short)["status"]) == (1, "completed")
    work()
    assert (api.job(slow)["progress"]["rows_done"], api.job(slow)["status"]) == (9, "completed")


def test_a_cancelled_job_stops_and_can_be_retried(api, one_row_a_turn):
    uid = api.submit(ROWS, metrics=ALL)
    take_turn(api)()
    in_hand = take_turn(api)

    api.post(f"/oneshot/jobs/{uid}/cancel")
    in_hand()
    work()
    assert (api.job(uid)["status"], api.job(uid)["progress"]["rows_done"]) == ("failed", 1)

    retry_job(Job.objects.get(uid=uid))
    work()
    assert api.result(uid)["rows"] == api.result(api.score(ROWS, metrics=ALL)["eval_uid"])["rows"]


def test_a_dead_workers_slice_is_taken_over_and_counted_once(api):
    uid = api.submit(ROWS, metrics=ALL)
    stalled_turn = take_turn(api)

    work()
    assert api.job(uid)["status"] == "pending"
    expire_leases()
    work()
    job = api.job(uid)
    stalled_turn()

    assert (job["status"], job["progress"]["rows_done"]) == ("completed", 3)
    assert api.job(uid) == job
