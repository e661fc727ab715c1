"""A judge that is slower than the traffic."""

import asyncio
import threading
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from unittest import mock

from django.utils import timezone

from evalsvc.core.work import batch, presence
from evalsvc.scoring import engine
from evalsvc.scoring.cells import Cell, NullReason
from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.samples import Assignment, Sample
from oneshot.models import Job
from tests.scoring.engine_kit import assign, run
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace
from tests.support.provider import scripted_provider
from tracking.models import Trace
from tracking.pace import Pace


def test_the_embedded_judge_finishes_rows_in_turn_and_a_small_job_does_not_queue_behind_a_track(monkeypatch):
    finished = []

    async def takes_a_while(sample, *_):
        await asyncio.sleep(0.001)
        finished.append(sample.user_input)
        return Cell(1.0)

    def rows(*questions):
        return [
            Assignment(Sample(question, "answer"), ("faithfulness", "response_relevancy")) for question in questions
        ]

    async def main():
        scoring = engine.Engine(JudgeConfig())
        batches = [scoring.score(rows(*"abcd"), "owner", "track"), scoring.score(rows(*"efgh"), "owner", "track")]
        await asyncio.gather(*batches, scoring.score(rows("job"), "owner", "job"))
        await scoring.aclose()

    monkeypatch.setattr(engine, "score_cell", takes_a_while)
    monkeypatch.setattr(engine, "EMBEDDED_ROWS_AT_ONCE", 1)
    asyncio.run(main())

    assert "job" in finished[:4]
    assert "".join(finished).replace("job", "") == "aabbccddeeffgghh"


def test_rows_that_need_only_embeddings_still_share_a_request_under_the_embedded_judge():
    samples = [Sample("Why?", f"Answer {number}.", reference="Because.") for number in range(20)]

    with scripted_provider() as provider:
        run(replace(provider.config(), chat=None), assign(samples, ["semantic_similarity"]))

    assert [len(request.body["input"]) for request in provider.requests] == [21]


@contextmanager
def held_up_by_the_slow_row(shows, quick_cell=None):
    """The slow row scores 1 once the other `shows`, or 0 if it does not in a few of the batch's beats."""
    beats, go_on = [], threading.Event()

    def beat():
        beats.append(shows())
        if beats[-1] or len(beats) == 6:
            go_on.set()

    async def score(sample, *_):
        if sample.user_input != "slow":
            return quick_cell or Cell(0.5)
        await asyncio.to_thread(go_on.wait)
        return Cell(float(any(beats)))

    with mock.patch.object(engine, "score_cell", score), mock.patch.object(batch, "release_connection", beat):
        yield


def slow_and_quick():
    return [RowFactory(user_input="slow"), RowFactory()]


def test_a_query_shows_before_the_rest_of_its_batch(track):
    slow, quick = (rag_trace(row=row) for row in slow_and_quick())
    with held_up_by_the_slow_row(Trace.objects.filter(state="scored").exists):
        track.score(slow, quick)

    assert track.query(slow)["metrics"]["faithfulness"] == 1
    assert [bucket["count"] for bucket in track.api.get(f"{track.path}/stats").json()["buckets"]] == [2]


def test_a_row_shows_before_the_rest_of_its_slice(api):
    with held_up_by_the_slow_row(Job.objects.filter(rows_done=1).exists):
        job = api.score(slow_and_quick(), metrics="faithfulness")

    assert api.result(job["eval_uid"])["rows"][0]["metrics"] == {"faithfulness": 1}
    assert job["progress"]["rows_done"] == 2


def test_a_row_on_which_the_judge_failed_waits_in_case_of_an_outage(api):
    with held_up_by_the_slow_row(Job.objects.filter(rows_done=1).exists, Cell(null_reason=NullReason.JUDGE_ERROR)):
        job = api.score(slow_and_quick(), metrics="faithfulness")

    assert [row["metrics"]["faithfulness"] for row in api.result(job["eval_uid"])["rows"]] == [0, None]


def test_the_page_gives_the_rate_and_a_sample_rate_that_would_keep_up(track, client):
    presence.announce()
    client.force_login(track.api.user)
    track.send(*(rag_trace() for _ in range(4)))
    assert "Send traces" not in client.get(track.path).text
    work()
    track.send(*(rag_trace() for _ in range(30)))
    assert "a minute" not in client.get(track.path).text

    two_minutes_ago = timezone.now() - timedelta(minutes=2)
    Trace.objects.filter(state="waiting").update(due_at=two_minutes_ago, received_at=two_minutes_ago)
    behind = client.get(track.path).text
    Trace.objects.filter(state="waiting").update(received_at=two_minutes_ago - timedelta(hours=1))
    catching_up = client.get(track.path).text

    assert "scores 2.0 queries a minute. The 30 that wait will take about 16 minutes" in behind
    assert "set the sample rate</a> to 0.1." in behind
    assert "Falling behind" in behind
    assert "queries a minute" in catching_up
    assert "set the sample rate" not in catching_up


def test_a_suggestion_allows_for_the_present_sample_rate_and_is_only_for_a_slow_judge():
    pace = Pace(waiting=100, arriving=300, settling=100, scoring=20, sample_rate=0.2)

    assert pace.suggested_sample_rate == 0.05
    assert replace(pace, arriving=90).suggested_sample_rate is None
    assert replace(pace, scoring=0).suggested_sample_rate is None
