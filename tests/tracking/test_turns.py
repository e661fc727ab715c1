"""Traces that hold several queries."""

from datetime import timedelta

import pytest
from django.utils import timezone

from evalsvc.core.models import StoredCell
from tests.support.api import work
from tests.support.otlp import span, trace_id
from tests.support.team import signed_in
from tracking.deletion import apply_retention
from tracking.extraction import extract
from tracking.models import Trace
from tracking.services import retry_traces

KIND = "openinference.span.kind"
START = timezone.now().replace(minute=0) - timedelta(days=1)


@pytest.fixture
def socket():
    return span({"session.id": "s-1"}, start=START, seconds=600)


@pytest.fixture
def loop():
    """With no session, its queries lend each other no history."""
    return span(start=START, seconds=600)


def turn(socket, number, *, searches=True, failed=False, name="chat", asked=None):
    said = {} if failed else {"output.value": f"Refund {number} takes 30 days."}
    attributes = {KIND: "CHAIN", "input.value": f"How long does refund {asked or number} take?", **said}
    head = span(
        attributes, parent=socket, start=START + timedelta(seconds=number), seconds=0.5, name=name, failed=failed
    )
    found = {KIND: "RETRIEVER", "retrieval.documents.0.document.content": f"Refund {number} takes 30 days."}
    call = span({KIND: "LLM", "llm.token_count.prompt": number}, parent=head, seconds=0.2)
    return [head, call, *([span(found, parent=head, seconds=0.1)] if searches else [])]


def stated(socket, number, question):
    said = {"evalsvc.user_input": question, "evalsvc.response": f"Answer {number}."}
    return [span(said, parent=socket, start=START + timedelta(seconds=number))]


def at(track, socket, position):
    return track.api.get(f"{track.path}/queries/{trace_id([socket])}", position=position)


def counted(track):
    return sum(bucket["count"] for bucket in track.api.get(f"{track.path}/stats").json()["buckets"])


def test_each_turn_has_its_own_text_contexts_and_figures(track, socket):
    track.score([socket], turn(socket, 3, failed=True), turn(socket, 1), turn(socket, 2, searches=False))

    first, second, third = (at(track, socket, position).json() for position in range(3))

    assert first == track.query([socket])
    assert [each["response"] for each in (first, second, third)] == [
        *(f"Refund {n} takes 30 days." for n in (1, 2)),
        None,
    ]
    assert (len(first["retrieved_contexts"]), second["retrieved_contexts"], third["status"]) == (1, [], "error")
    assert (second["latency_ms"], second["tokens"]["prompt"], second["metadata"]) == (500, 2, {"session.id": "s-1"})
    assert [each["position"] for each in track.queries(**{"meta.session.id": "s-1"})] == [2, 1, 0]
    assert (counted(track), track.counts()) == (3, {"scored": 3})
    assert [at(track, socket, position).status_code for position in (3, 10**30, -1, "x")] == [404, 404, 422, 422]


def test_the_same_words_twice_are_two_queries_if_each_was_answered(track, socket):
    track.score([socket], stated(socket, 1, "Yes please"), stated(socket, 2, "Yes please"))

    assert [each["response"] for each in track.queries()] == ["Answer 2.", "Answer 1."]


@pytest.mark.parametrize("before", [{"failed": True, "asked": 2}, {"searches": False, "name": "rewrite"}])
def test_a_retry_or_a_step_towards_the_answer_is_no_query_of_its_own(track, socket, before):
    track.score([socket], turn(socket, 1, **before), turn(socket, 2))

    assert [each["response"] for each in track.queries()] == ["Refund 2 takes 30 days."]


def test_turns_that_come_later_cost_only_themselves(track, loop, judge):
    track.score([loop], turn(loop, 1), turn(loop, 2))
    before, calls = at(track, loop, 1).json(), track.detail()["usage_today"]["judge_calls"]

    track.score(turn(loop, 3))

    assert at(track, loop, 1).json() == before
    assert (counted(track), track.detail()["usage_today"]["judge_calls"]) == (3, calls * 3 / 2)


def test_a_turn_that_was_overtaken_takes_its_place(track, loop):
    track.score([loop], turn(loop, 1), turn(loop, 3))

    track.score(turn(loop, 2))

    assert [(each["position"], each["user_input"][-7]) for each in track.queries()] == [(2, "3"), (1, "2"), (0, "1")]
    assert (counted(track), StoredCell.objects.count()) == (3, 9)


def test_queries_that_turn_out_to_be_parts_of_one_are_merged(track, socket, settings):
    settings.TRACE_QUIET_SECONDS = 0
    whole = span({KIND: "CHAIN", "input.value": "Both?", "output.value": "Both take 30 days."}, start=START, seconds=9)
    track.score(turn(whole, 1), turn(whole, 2))
    assert counted(track) == 2

    track.score([whole])

    assert ([each["user_input"] for each in track.queries()], counted(track)) == (["Both?"], 1)
    assert set(StoredCell.objects.values_list("item", flat=True)) == {Trace.objects.get().pk}


def test_what_is_past_the_limit_is_listed_with_the_reason(track, socket, monkeypatch):
    monkeypatch.setattr(extract, "MAX_QUERIES", 2)
    track.score([socket], *(turn(socket, number) for number in range(1, 6)))

    assert track.counts() == {"scored": 2, "not_a_query": 1}
    assert "Only the first" in at(track, socket, 2).text
    retry_traces(Trace.objects.all())
    work()
    assert track.counts() == {"scored": 2, "not_a_query": 1}


def test_a_long_trace_keeps_to_the_budget(track, socket):
    track.api.patch(track.path, {"daily_token_budget": 1})

    track.score([socket], *(turn(socket, number) for number in range(1, 6)))

    assert track.counts() == {"scored": 1, "over_budget": 4}


def test_the_pages_lead_to_each_turn(track, socket):
    track.score([socket], turn(socket, 1), turn(socket, 2))
    visitor, path = signed_in(track.api.user), f"{track.path}/queries/{trace_id([socket])}"

    assert f'{path}?position=1"' in visitor.get(track.path).text
    assert f'{path}?position=1"' in visitor.get(path).text
    assert "Refund 2 takes 30 days." in visitor.get(path, {"position": 1}).text


def test_a_late_root_and_an_overtaken_turn_cost_no_other_turn_its_scores(track, socket, settings):
    settings.TRACE_QUIET_SECONDS = 0
    track.score(*(turn(socket, number) for number in (1, 2, 4, 5)))
    track.api.patch(track.path, {"daily_token_budget": 1})

    track.score([socket], turn(socket, 3))

    assert (track.counts(), counted(track)) == ({"scored": 4, "over_budget": 1}, 4)
    labelled = track.queries(**{"meta.session.id": "s-1"})
    assert [(each["position"], each["user_input"][-7]) for each in labelled[:3]] == [(4, "5"), (3, "4"), (1, "2")]


def test_new_turns_leave_alone_those_that_outlived_the_first(track, socket, settings):
    settings.TRACE_QUIET_SECONDS = 0
    hour = 3600
    track.score(*(turn(socket, hours * hour, asked=hours) for hours in (-2, 3, 4)))
    track.api.patch(track.path, {"retention_days": 1})
    apply_retention()

    track.score(*(turn(socket, hours * hour, asked=hours) for hours in (5, 6)))

    assert [each["user_input"][-7] for each in track.queries()] == ["6", "5", "4", "3"]
