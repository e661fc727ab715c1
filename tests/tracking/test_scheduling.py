"""When a trace is scored, and that it is scored once."""

from dataclasses import replace
from datetime import timedelta
from unittest import mock

from django.db.models import F
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalsvc.core.work import presence
from evalsvc.core.work.batch import Batch
from evalsvc.core.work.leases import MAX_ATTEMPTS
from evalsvc.scoring.config import Endpoint
from evalsvc.scoring.metrics import STANDARD
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import health_check, rag_trace, span
from tests.support.track import TrackApi
from tracking import reading
from tracking import work as tracking_work
from tracking.models import Trace, Track


def later(seconds):
    """Do the work that would be due that much later."""
    shift = timedelta(seconds=seconds)
    Trace.objects.update(due_at=F("due_at") - shift, lease_expires_at=F("lease_expires_at") - shift)
    Track.objects.update(judge_retry_at=F("judge_retry_at") - shift)
    work()


def test_nothing_is_judged_before_the_root_and_its_grace_delay(track, judge, settings):
    settings.TRACE_GRACE_SECONDS = 60
    presence.announce()
    root, *children = rag_trace()

    track.send(children)
    later(300)
    assert "waiting. Its root span has not arrived" in track.query([root])["detail"]
    track.send([root])
    later(30)
    assert judge.stats()["chat_calls"] == 0
    later(30)

    assert track.query([root])["metrics"]["faithfulness"] == 0.5


def test_without_a_root_the_topmost_span_serves_after_the_quiet_period(track):
    spans = rag_trace(parent_span_id=bytes.fromhex("00f067aa0ba902b7"))

    track.send(spans[:2])
    later(500)
    track.send(spans[2:])
    later(500)
    assert track.counts() == {"waiting": 1}
    later(100)

    assert [query["metrics"]["faithfulness"] for query in track.queries()] == [0.5]


def test_a_span_with_a_remote_parent_is_a_root(track):
    track.score(rag_trace(parent_span_id=b"upstream", flags=0x301))

    assert track.counts() == {"scored": 1}


def test_a_late_span_adds_its_metrics_and_pays_only_for_those(track, judge):
    root, retriever, _ = rag_trace()
    track.score([root])
    first = track.query([root])
    judge.reset()

    track.send([retriever])
    assert track.query([root]) == first
    work()

    query = track.query([root])
    assert list(first["metrics"]) == ["response_relevancy"]
    assert query["metrics"] == first["metrics"] | {"faithfulness": 0.5, "context_relevance": 1}
    # Two calls each for faithfulness and context relevance, and none of relevancy's embeddings.
    assert (judge.stats()["chat_calls"], judge.stats()["embedding_calls"]) == (4, 0)
    assert len(track.queries()) == 1


def test_a_span_that_comes_during_scoring_is_not_lost(track):
    root, retriever, _ = rag_trace()
    track.send([root])
    extract = reading.extract

    def extract_as_a_span_arrives(*arguments):
        track.send([retriever])
        return extract(*arguments)

    with mock.patch.object(reading, "extract", extract_as_a_span_arrives):
        work()

    assert track.query([root])["metrics"]["faithfulness"] == 0.5


def test_a_late_span_reopens_a_trace_that_was_not_a_query(track):
    [root] = health_check()
    track.score([root])
    assert "not_a_query" in track.query([root])["detail"]

    track.score(rag_trace(parent=root))

    assert track.counts() == {"scored": 1}


def test_a_resend_after_scoring_changes_and_costs_nothing(track, judge):
    spans = rag_trace()
    track.score(spans)
    before = track.query(spans), judge.stats()

    track.score(spans)

    assert (track.query(spans), judge.stats()) == before


def test_a_reference_unlocks_all_nine_metrics(track):
    spans = rag_trace({"evalsvc.reference": "Refunds take 30 days."})

    track.score(spans)

    assert list(track.query(spans)["metrics"]) == list(STANDARD)


def test_the_track_says_why_traces_wait_and_they_resume_by_themselves(track, settings, judge):
    track.send(rag_trace(), health_check())
    assert track.detail()["waiting_reason"] == "No worker is running."
    assert track.detail()["oldest_waiting_at"] < timezone.now().isoformat()

    presence.announce()
    settings.JUDGE = replace(settings.JUDGE, chat=Endpoint("stub", f"{judge.url}/wrong"))
    for _ in range(MAX_ATTEMPTS + 1):
        later(60)
    assert track.counts() == {"waiting": 1, "not_a_query": 1}
    assert "EVALSVC_JUDGE_" in track.detail()["waiting_reason"]
    assert track.queries(state="waiting")[0]["reason"] == track.detail()["waiting_reason"]
    assert track.queries(state="not_a_query")[0]["reason"]

    settings.JUDGE = judge.config()
    later(60)
    assert track.counts() == {"scored": 1, "not_a_query": 1}
    assert track.detail()["waiting_reason"] is track.detail()["oldest_waiting_at"] is None


def test_traces_that_a_dead_worker_held_are_scored_on_their_second_attempt(track):
    track.send(rag_trace(), rag_trace())
    assert tracking_work.claim_turn(track.api.project.pk)
    Trace.objects.update(lease_expires_at=timezone.now())

    work()

    assert track.counts() == {"scored": 2}


def test_a_poisonous_trace_fails_alone_however_busy_the_track(track):
    poisonous = rag_trace(row=RowFactory(response="poison"))
    track.send(poisonous, rag_trace())
    score = Batch.score

    def break_on_poison(batch):
        if any(assignment.sample.response == "poison" for assignment in batch.assignments.values()):
            raise MemoryError
        score(batch)

    with mock.patch.object(Batch, "score", break_on_poison):
        work()
        assert track.counts() == {"waiting": 2}
        for _ in range(MAX_ATTEMPTS + 1):
            track.send(rag_trace())
            # Past the longest wait before a retry, but short of a lease.
            later(55)
            assert not Trace.objects.filter(lease_token__isnull=False).exists()

    assert track.counts() == {"scored": MAX_ATTEMPTS + 2, "failed": 1}
    assert "broke off" in track.query(poisonous)["detail"]


def test_a_scored_query_stays_if_late_spans_make_it_unreadable(track):
    spans = rag_trace()
    track.score(spans)
    scored = track.query(spans)

    track.score([span({"evalsvc.retrieved_contexts": list(map(str, range(1001)))}, parent=spans[0])])

    assert track.query(spans) == scored
    assert Trace.objects.get().due_at is None


SPANS = rag_trace()
SPANS += [
    span({"openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": "More."}, parent=SPANS[0]),
    span({"openinference.span.kind": "LLM", "llm.token_count.total": 7}, parent=SPANS[0]),
]


@settings(derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck))
@given(
    order=st.lists(st.sampled_from(range(5)), max_size=4).flatmap(lambda more: st.permutations([*range(5), *more])),
    after_each=st.lists(st.sampled_from(["more", "send", "score"]), min_size=9, max_size=9),
)
def test_any_order_split_or_repeat_gives_the_same_record(track, order, after_each):
    track.score(SPANS)
    shuffled, batch = TrackApi(track.api), []

    for index, step in zip(order, after_each, strict=False):
        batch.append(SPANS[index])
        if step != "more":
            getattr(shuffled, step)(batch)
            batch = []
    shuffled.score(batch)

    differ_by_track = {"track_uid": None, "usage": None}
    assert shuffled.query(SPANS) | differ_by_track == track.query(SPANS) | differ_by_track
