"""Turns that are judged in their session, and the session's route and page."""

import json
from datetime import timedelta
from urllib.parse import quote

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.support.api import work
from tests.support.otlp import rag_trace, span, trace_id
from tests.support.team import signed_in
from tracking import work as tracking_work
from tracking.models import Trace
from tracking.sessions import history, selectors

START = timezone.now() - timedelta(days=3)


def turn(number, session="s", *, answer=None, minutes=None, failed=False, **labels):
    fact = f"Refund {number} takes 30 days."
    attributes = {"evalsvc.user_input": f"How long does refund {number} take?", "evalsvc.retrieved_contexts": [fact]}
    attributes |= {} if failed else {"evalsvc.response": answer or fact}
    start = START + timedelta(minutes=number if minutes is None else minutes)
    return [span(attributes | {"session.id": session} | labels, start=start, failed=failed)]


def earlier(track, spans):
    """The numbers of the turns in its history."""
    return [int(each["content"].split()[4]) for each in track.query(spans).get("history", []) if each["role"] == "user"]


def session(api, track, session_id):
    return api.get(f"{track.path}/sessions/{quote(session_id, safe='')}")


def session_page(track, session_id="s"):
    return signed_in(track.api.user).get(f"{track.path}/session", {"id": session_id}).text


def test_turns_of_one_export_are_each_judged_once_with_those_before(track, judge):
    turns = [turn(number) for number in range(1, 8)]

    track.score(*reversed(turns), turn(8, "another"))

    first, second = track.query(turns[0]), track.query(turns[1])
    assert not first.keys() & {"history", "standalone_question"}
    assert second["history"] == [
        {"role": "user", "content": first["user_input"]},
        {"role": "assistant", "content": first["response"]},
    ]
    assert second["standalone_question"]
    assert [source["trace_id"] for source in second["sources"]["history"]] == [first["trace_id"]]
    assert earlier(track, turns[-1]) == [2, 3, 4, 5, 6]
    assert track.detail()["usage_today"]["cells_reused"] == 0


def test_a_turn_that_came_before_an_earlier_one_is_judged_again(track):
    first, second, third = turn(1), turn(2), turn(3)

    for spans in (third, first, second):
        track.score(spans)

    assert [earlier(track, spans) for spans in (first, second, third)] == [[], [1], [1, 2]]
    assert sum(bucket["count"] for bucket in track.api.get(f"{track.path}/stats").json()["buckets"]) == 3


@pytest.mark.parametrize("held", [0, 1])
def test_two_workers_may_finish_neighbouring_turns_in_either_order(track, monkeypatch, held):
    turns, judge = [turn(1), turn(2)], tracking_work._judge

    def overtaken(*arguments):
        monkeypatch.setattr(tracking_work, "_judge", judge)
        track.score(turns[1 - held])
        judge(*arguments)

    monkeypatch.setattr(tracking_work, "_judge", overtaken)
    track.score(turns[held])

    assert earlier(track, turns[1]) == [1]


def test_turns_that_were_sampled_out_or_failed_are_history_too(track):
    track.api.patch(track.path, {"sample_rate": 1e-12})
    track.score(turn(1))
    track.api.patch(track.path, {"sample_rate": 1})

    track.score(turn(2, failed=True), last := turn(3))

    assert [each["role"] for each in track.query(last)["history"]] == ["user", "assistant", "user"]
    assert [each["state"] for each in session(track.api, track, "s").json()["queries"]][:2] == ["sampled_out", "scored"]
    page = session_page(track)
    assert "turn 2</a>: <strong>The app failed" in page
    assert "1 earlier turn has no verdict" in page


def test_a_spent_budget_leaves_an_outdated_turn_as_it_was_judged(track):
    track.score(turn(2), last := turn(3))
    track.api.patch(track.path, {"daily_token_budget": 1})

    track.score(turn(1))

    assert earlier(track, last) == [2]
    assert not Trace.objects.exclude(due_at=None).exists()


def test_a_late_span_brings_a_turn_into_its_session(track):
    first = [span({"evalsvc.user_input": "How long does refund 1 take?", "evalsvc.response": "Long."}, start=START)]
    track.score(first, second := turn(2))

    track.score([span({"session.id": "s"}, parent=first[0])])

    assert earlier(track, second) == [1]


def test_other_users_other_days_and_ids_that_mean_none_lend_nothing(track):
    alone = [turn(2, **{"user.id": "b"}), turn(4, "days", minutes=24 * 60), turn(6, "default")]
    alone.append(turn(8, "stated", **{"evalsvc.history": "[]"}))

    track.score(turn(1, **{"user.id": "a"}), turn(3, "days"), turn(5, "default"), turn(7, "stated"), *alone)

    assert [earlier(track, spans) for spans in alone] == [[]] * 4
    assert "2 users share this session id" in session_page(track)


def test_a_huge_session_lends_nothing_and_says_what_it_leaves_out(track, monkeypatch):
    monkeypatch.setattr(history, "MAX_TURNS", 3)
    monkeypatch.setattr(selectors, "MAX_TURNS", 3)
    turns = [turn(number) for number in range(1, 6)]

    track.score(*turns)

    assert [earlier(track, spans) for spans in turns[2:]] == [[1, 2], [], []]
    shown = session(track.api, track, "s").json()
    assert ([each["trace_id"] for each in shown["queries"]], shown["left_out"]) == (list(map(trace_id, turns[:3])), 2)
    assert "2 more came after them" in session_page(track)


def test_queries_of_one_trace_are_a_chat_only_with_a_session(track):
    def loop(labels):
        root = span(labels, start=START, seconds=60)
        asked = ({"evalsvc.user_input": f"Refund {n}?", "evalsvc.response": "Soon."} for n in range(2))
        starts = (START, START + timedelta(seconds=2))
        return [root, *(span(each, parent=root, start=at, seconds=1) for each, at in zip(asked, starts, strict=True))]

    track.score(chat := loop({"session.id": "s"}), loop({}))

    assert [(each["trace_id"], each["position"]) for each in track.queries() if "history" in each] == [
        (trace_id(chat), 1)
    ]


def test_a_list_of_queries_reads_their_histories_at_once(track):
    track.score(turn(1), turn(2), turn(3))

    with CaptureQueriesContext(connection) as statements:
        queries = track.queries()

    assert sum("history" in query for query in queries) == 2
    assert sum('"history"' in statement["sql"] for statement in statements) == 1


def test_the_history_is_looked_up_by_index_alone(track):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL scans a table this small.")
    track.score(turn(1), turn(2))
    queries = list(Trace.objects.all())

    with CaptureQueriesContext(connection) as run:
        history.rejudge_outdated(queries, in_hand=[])
        selectors.session_of(queries[0].track, "s")

    with connection.cursor() as cursor:
        steps = [step[-1] for each in run for step in cursor.execute(f"EXPLAIN QUERY PLAN {each['sql']}").fetchall()]
    assert not [step for step in steps if step.startswith("SCAN") or step.endswith("(track_id=?)")]


@pytest.mark.parametrize("session_id", ["a/../b/", "chat 1.json", "会話?#%2F", "<b>x</b>"])
def test_a_session_of_any_name_is_its_projects_alone(track, outsider, session_id):
    turns = [turn(1, session_id), turn(2, session_id)]
    track.score(turns[1], turns[0], rag_trace())

    queries = session(track.api, track, session_id).json()["queries"]

    assert [each["trace_id"] for each in queries] == list(map(trace_id, turns))
    assert [session(outsider, track, session_id).status_code, session(track.api, track, "\0").status_code] == [404, 404]
    assert signed_in(outsider.user).get(f"{track.path}/session", {"id": session_id}).status_code == 404
    assert "<b>" not in session_page(track, session_id)


def test_a_masked_session_is_found_by_its_own_id(track):
    track.api.patch(track.path, {"mask": ["email"]})
    track.score(turn(1, "ann@example.com"))

    shown = session(track.api, track, "ann@example.com").json()

    assert (len(shown["queries"]), "@" in shown["session_id"]) == (1, False)


def test_a_session_is_green_only_if_every_turn_was_checked(track):
    track.score(turn(1))
    assert 'class="notice good"' in session_page(track)

    track.api.patch(track.path, {"sample_rate": 1e-12})
    track.score(turn(2))

    assert 'class="notice good"' not in session_page(track)
    assert "1 of these turns has no verdict" in session_page(track)


def test_small_talk_does_not_make_a_track_look_good(track):
    def chat(user_input, response):
        return [span({"evalsvc.user_input": user_input, "evalsvc.response": response}, start=timezone.now())]

    visitor = signed_in(track.api.user)
    track.score(chat("Hi", "Hello!"), chat("Thanks", "You're welcome!"))
    only_small_talk = visitor.get("/tracks").text
    track.score(chat("How long do refunds take?", "I don't know."))

    assert "2 small talk left out" in only_small_talk
    assert not any(badge in only_small_talk for badge in ("All OK", "OK where scored"))
    assert "1 of 1 not OK" in visitor.get("/tracks").text
    page = visitor.get(track.path).text
    assert "1 of 1 scored queries are not OK" in page
    assert "Left out: 2 small talk" in page
    assert "left out with no score" not in page
    buckets = track.api.get(f"{track.path}/stats").json()["buckets"]
    assert sum(bucket.get("small_talk", 0) for bucket in buckets) == 2


def test_an_export_is_judged_alike_and_every_page_shows_the_earlier_turns(track):
    track.score(turn(1), second := turn(2, **{"evalsvc.metadata.history": "long"}))
    query, exported = track.query(second), b"".join(track.api.get(f"{track.path}/export").streaming_content)
    line, first_line = map(json.loads, exported.splitlines())

    job = track.api.submit(exported)
    work()

    assert (line["history"], line["metadata.history"], "history" in first_line) == (query["history"], "long", False)
    row = track.api.get(f"/oneshot/jobs/{job}/rows").json()["rows"][0]
    assert (row["standalone_question"], row["metrics"]) == (line["standalone_question"], query["metrics"])
    visitor = signed_in(track.api.user)
    # The second turn is the only one from then on.
    review = f"{track.path}/review?metric=faithfulness&since={quote(query['started_at'])}"
    for path in (f"{track.path}/queries/{trace_id(second)}", f"/jobs/{job}/rows/0", review):
        assert "Refund 1 takes 30 days." in visitor.get(path, follow=True).text
