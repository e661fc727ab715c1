"""Erasing a trace, or all those of a user."""

import json
import random
import re
import sqlite3
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.db import OperationalError, connection
from django.db.utils import ConnectionHandler
from django.utils import timezone
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import KeyValue

from benchmarks.harness.database import DATABASE_FILE
from evalsvc.core.data import compaction
from evalsvc.core.models import Placement, ReviewHold, StoredCell, TopicSet
from evalsvc.core.work import judging
from evalsvc_sdk import ApiError, Client
from tests.settings import ON_POSTGRES
from tests.support.api import work
from tests.support.otlp import PROTOBUF, any_value, export, rag_trace, span, trace_id
from tests.support.server import eventually
from tests.support.team import colleague, signed_in
from tests.support.track import TrackApi
from tracking import work as tracking_work
from tracking.alerts.messages import announce
from tracking.alerts.models import AlertEvent, AlertRule, Delivery, EventType
from tracking.deletion import drop_old_spans
from tracking.erasure import services
from tracking.erasure.sweeping import sweep_all
from tracking.models import SpanChunk, Tombstone, Trace

SECRET, USER = "Zanzibar", "user-Quokka"
NOON = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0) - timedelta(days=1)


def about(subject):
    fact = f"Flights to {subject} leave on Monday."
    question = f"When do flights to {subject} leave?"
    return {"user_input": question, "response": f"{fact} Meals are free.", "retrieved_contexts": [fact]}


def theirs(attributes=None, **options):
    return rag_trace({"user.id": USER, **(attributes or {})}, about(SECRET), **options)


def erase(track, metadata=None):
    reply = track.api.post(f"{track.path}/erase", {"metadata": metadata or {"user.id": USER}})
    assert reply.status_code == 200, reply.content
    return reply.json()["erased"]


def delete(track, spans):
    return track.api.delete(f"{track.path}/queries/{trace_id(spans)}")


def thumb(track, spans, **fields):
    body = {"trace_id": trace_id(spans), "good": False, "comment": f"Not {SECRET}", **fields}
    assert track.api.post(f"{track.path}/feedback", body).status_code == 200


def holders(*values):
    """The tables of the whole database in which any of the values occurs."""
    found = set()
    for model in apps.get_models():
        for row in model._base_manager.values_list():
            text = repr([bytes(field) if isinstance(field, memoryview) else field for field in row]).lower()
            if any(value.lower() in text for value in values):
                found.add(model.__name__)
    return found


def files_with(folder, *values):
    """In another process, since closing a file would end this one's locks on it."""
    search = ["grep", "-rlF", *(f"--regexp={value}" for value in values), folder]
    found = subprocess.run(search, capture_output=True, text=True)
    assert found.returncode in (0, 1), found.stderr
    return set(found.stdout.splitlines())


def figures(track):
    buckets = track.api.get(f"{track.path}/stats").json()["buckets"]
    groups = track.api.get(f"{track.path}/groups", by="user.id").json()["groups"]
    return buckets, groups, track.counts(), track.detail()["feedback"], track.queries(state="any_query")


@pytest.fixture
def asked(monkeypatch):
    """What is handed to the judge, as text."""
    seen, submit = [], judging.submit

    def watched(judge, assignments, *rest):
        seen.extend(map(repr, assignments))
        return submit(judge, assignments, *rest)

    monkeypatch.setattr(judging, "submit", watched)
    return seen


@pytest.fixture
def track(api, settings):
    """One metric is enough for most tests. Those that look into evidence make a track with all of them."""
    settings.TRACE_GRACE_SECONDS = 0
    return TrackApi(api, metrics=["context_relevance"])


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(services, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(services, "BEAT_SECONDS", 0)


def test_a_user_is_erased_in_every_state_and_from_every_table_as_if_they_had_never_come(track, asked, tmp_path):
    others = [rag_trace({"user.id": f"{USER}2"}, start=NOON), rag_trace(start=NOON, seconds=3)]
    track, without_them = TrackApi(track.api), TrackApi(track.api)
    without_them.score(*others)

    old, scored = theirs(start=NOON - timedelta(days=9)), theirs(start=NOON, seconds=7, failed=True)
    track.score(old)
    Trace.objects.filter(trace_id=trace_id(old)).update(spans_expire_at=timezone.now())
    drop_old_spans()
    no_query = [span({"langfuse.user.id": USER, "url.full": f"/search/{SECRET}"})]
    track.score(*others, scored, no_query)
    track.send(failed := theirs())
    Trace.objects.filter(trace_id=trace_id(failed)).update(attempts=5)
    work()
    for limit in ({"sample_rate": 1e-9}, {"sample_rate": 1, "daily_token_budget": 1}):
        track.api.patch(track.path, limit)
        track.score(theirs(start=NOON))

    thumb(track, scored)
    thumb(track, no_query)
    review = {"trace_id": trace_id(scored), "metric": "faithfulness", "good": False, "comment": SECRET}
    assert track.api.post(f"{track.path}/reviews", {"reviews": [review]}).status_code == 200
    item, other = (Trace.objects.get(track__uid=track.uid, trace_id=trace_id(each)).pk for each in (scored, others[0]))
    ReviewHold.objects.create(project=track.api.project, collection=track.uid, item=item, expires_at=timezone.now())
    topics = TopicSet.objects.create(project=track.api.project, collection=track.uid)
    Placement.objects.bulk_create(Placement(topic_set=topics, item=each, question=each) for each in (item, other))
    track.api.post(f"{track.path}/alerts", {"kind": "errors"})
    AlertRule.objects.update(url="http://127.0.0.1:9/never-sent")
    announce(AlertRule.objects.get(), EventType.FIRING, "Errors rose.", [item, other])
    trial = {"name": "cites", "kind": "pattern", "pattern": "x", "source": f"track {track.uid}", "try": ""}
    signed_in(track.api.user).post("/own-metrics", trial)
    work()
    track.send(waiting := theirs())
    track.api.patch(track.path, {"active": False})
    states = {"waiting": 1, "scored": 4, "not_a_query": 1, "sampled_out": 1, "over_budget": 1, "failed": 1}
    assert track.counts() == states
    assert holders(SECRET) == {"Trace", "SpanChunk", "StoredCell", "Feedback", "Review", "Delivery", "Row"}
    assert files_with(tmp_path, SECRET)
    asked.clear()

    assert erase(track) == 7

    track.api.patch(track.path, {"active": True, "daily_token_budget": None})
    work()
    assert not holders(SECRET, f"{USER}'", *map(trace_id, (old, scored, no_query, failed, waiting)))
    assert (files_with(tmp_path, SECRET), asked, ReviewHold.objects.count()) == (set(), [], 0)
    assert figures(track) == figures(without_them)
    assert [each["trace_id"] for each in Delivery.objects.get().payload["data"]["examples"]] == [trace_id(others[0])]
    assert AlertEvent.objects.get().examples == [(trace_id(others[0]), 0)]
    assert Placement.objects.get().item == other
    assert erase(track) == 0


@pytest.mark.parametrize(
    ("attributes", "value"),
    [
        ({"user.id": 7}, "7"),
        ({"user.id": "7"}, 7),
        ({"enduser.id": "u7"}, "u7"),
        ({"user.id": 7.5}, "7.5"),
        ({"user.id": "7"}, "7"),
        ({"evalsvc.metadata.user.id": "Zoë"}, "Zoë"),
        ({"mlflow.spanType": '"CHAIN"', "user.id": json.dumps("Zoë")}, "Zoë"),
    ],
)
def test_an_unread_trace_is_found_however_its_id_is_written(track, attributes, value):
    track.send([span(attributes)], [span({"user.id": f"{value}0", "session.id": value})])

    assert erase(track, {"user.id": value}) == 1
    assert track.counts() == {"waiting": 1}


def test_every_key_must_match_and_a_resource_counts(track, outsider):
    request = ExportTraceServiceRequest.FromString(export(rag_trace({"evalsvc.metadata.plan": "pro"}), rag_trace()))
    request.resource_spans[0].resource.attributes.append(KeyValue(key="user.id", value=any_value(USER)))
    tracks = [track, TrackApi(track.api), TrackApi(outsider)]
    for each in tracks:
        each.post(request.SerializeToString())

    assert erase(track, {"user.id": USER, "plan": "pro"}) == 1
    assert [each.counts()["waiting"] for each in tracks] == [1, 2, 2]


def test_a_trace_that_cannot_be_read_is_erased_too(track, monkeypatch):
    track.send(theirs(), rag_trace({"session.id": USER}))
    monkeypatch.setattr("tracking.erasure.matching.read_step", lambda span: 1 / 0)

    assert erase(track) == 1


def test_a_late_span_names_the_user_of_a_query_that_is_not_scored_again(track):
    track.score(spans := rag_trace(row=about(SECRET)))
    track.api.patch(track.path, {"daily_token_budget": 1})
    track.score([span({"user.id": USER}, parent=spans[0])])

    assert erase(track) == 1
    assert not holders(SECRET)


def test_a_masked_id_is_given_as_the_app_sends_it(track):
    address = {"user.id": "ann@example.org"}
    track.score(rag_trace(address))
    track.api.patch(track.path, {"mask": ["email"]})
    track.score(rag_trace(address), rag_trace({"user.id": "bob@example.org"}))
    track.send(rag_trace(address))

    assert erase(track, address) == 3
    assert track.counts() == {"scored": 1}


def test_a_filter_that_is_empty_or_malformed_erases_nothing(track):
    track.send(theirs())
    wrong = [{}, None, [], "user.id", {"user.id": None}, {"user.id": ""}, {"user.id": " "}, {"": USER}]
    wrong += [{"user.id": 7.0}]
    wrong += [{"user.id": [USER]}, {"user.id": True}, {"user.id": "\0"}, {"\ud800": "x"}, {"user.id": "x" * 1001}]
    bodies = [{}, [], {"user.id": USER}, {"metadata": {"user.id": USER}, "dry_run": True}]

    for body in [*bodies, *({"metadata": each} for each in wrong)]:
        assert track.api.post(f"{track.path}/erase", json.dumps(body)).status_code == 422, body
    assert [erase(track, {"user.id": value}) for value in ("%", "*", USER.lower(), USER[:-1])] == [0, 0, 0, 0]
    assert track.counts() == {"waiting": 1}


def batch_of(*users):
    root = span(start=NOON, seconds=60)
    queries = [
        span(
            {"user.id": user, **{f"evalsvc.{name}": text for name, text in about(subject).items()}},
            parent=root,
            start=NOON + timedelta(seconds=10 * position),
        )
        for position, (user, subject) in enumerate(users)
    ]
    return [root, *queries]


def test_one_trace_goes_with_all_its_queries_and_does_not_come_back(track):
    spans = batch_of((USER, SECRET), ("bob", f"{SECRET} City"))
    track.score(spans)
    thumb(track, spans, position=5)
    assert track.counts() == {"scored": 2}

    assert delete(track, spans).json()["erased"] == 1

    thumb(track, spans)
    reply = track.post(export(spans, [span({"note": SECRET}, parent=spans[0])], rag_trace({"user.id": USER})))
    refused = ExportTraceServiceResponse.FromString(reply.content).partial_success
    assert (reply.status_code, refused.rejected_spans, "erased" in refused.error_message) == (200, 4, True)
    work()
    assert not holders(SECRET, trace_id(spans))
    assert track.counts() == {"scored": 1}
    assert delete(track, spans).status_code == track.api.delete(f"{track.path}/queries/x").status_code == 404
    TrackApi(track.api).send(spans)
    track.api.delete(track.path)
    assert not Tombstone.objects.exists()


def test_a_review_that_is_being_saved_does_not_outlive_its_query(track, monkeypatch):
    track.score(spans := theirs())
    monkeypatch.setattr("evalsvc.core.reviews.services.check_known", lambda *_: delete(track, spans))
    review = {"trace_id": trace_id(spans), "metric": "context_relevance", "good": False, "comment": SECRET}

    assert track.api.post(f"{track.path}/reviews", {"reviews": [review]}).status_code == 200
    assert not holders(SECRET)


def test_a_thumb_that_waits_can_be_erased_before_its_trace_comes(track):
    thumb(track, spans := theirs())

    assert delete(track, spans).status_code == 200
    track.post(export(spans))
    assert not holders(SECRET)


@pytest.mark.parametrize("read", [True, False])
@pytest.mark.parametrize("position", [0, 1])
def test_other_users_keep_their_queries_in_a_shared_trace(track, read, position):
    users = [("bob", "Oslo"), ("cy", "Lima")]
    users.insert(position, (USER, SECRET))
    (track.score if read else track.send)(batch_of(*users))

    assert erase(track) == 1

    work()
    assert not holders(SECRET, USER)
    assert [query["user_input"] for query in track.queries()] == [
        about(city)["user_input"] for city in ("Lima", "Oslo")
    ]
    assert figures(track)[0][0]["count"] == 2


def conversation():
    first = rag_trace({"session.id": "s1"}, about(SECRET), start=NOON)
    row = about("there") | {"user_input": "And what about Tuesday?"}
    return first, rag_trace({"session.id": "s1"}, row, start=NOON + timedelta(minutes=1))


@pytest.mark.parametrize("spans_kept", [True, False])
def test_a_later_turn_loses_the_history_that_it_was_lent_and_is_judged_again(track, asked, spans_kept):
    track = TrackApi(track.api)
    first, second = conversation()
    track.score(first, second)
    if not spans_kept:
        Trace.objects.update(spans_expire_at=timezone.now())
        drop_old_spans()
    alone = TrackApi(track.api)
    alone.score(second)
    assert SECRET in json.dumps(track.query(second))
    asked.clear()

    delete(track, first)

    assert not holders(SECRET, trace_id(first))
    assert signed_in(track.api.user).get(f"{track.path}/queries/{trace_id(second)}").status_code == 200
    work()
    assert SECRET not in "".join(asked)
    assert figures(track) == figures(alone)
    assert track.query(second)["evidence"] == alone.query(second)["evidence"]


@pytest.mark.parametrize("step", ["read_trace", "metrics_for", "note_judge"])
@pytest.mark.parametrize("settled", [True, False])
def test_a_worker_writes_back_nothing_that_was_erased_under_its_lease(track, asked, monkeypatch, step, settled):
    first, second = conversation()
    (track.score if settled else track.send)(first)
    track.send(second)
    original = getattr(tracking_work, step)

    def erase_meanwhile(*args, **options):
        monkeypatch.setattr(tracking_work, step, original)
        result = original(*args, **options)
        assert delete(track, first).status_code == 200
        assert not holders(SECRET)
        asked.clear()
        return result

    monkeypatch.setattr(tracking_work, step, erase_meanwhile)
    work()

    assert not holders(SECRET)
    assert SECRET not in "".join(asked)
    assert track.counts() == {"scored": 1}


def test_a_turn_that_was_stored_before_the_one_that_it_borrowed_from(track, monkeypatch):
    first, second = conversation()
    settle = tracking_work.settle
    with monkeypatch.context() as patch:
        patch.setattr(tracking_work, "settle", lambda lease, outcomes: settle(lease, outcomes[1:]))
        track.score(first, second)
    assert SECRET in json.dumps(track.query(second))
    assert track.counts() == {"scored": 1, "waiting": 1}

    delete(track, first)

    assert not holders(SECRET)


def test_a_request_that_is_cut_off_keeps_what_it_did_and_can_be_repeated(track, monkeypatch):
    track.score(*(theirs() for _ in range(5)), rag_trace())
    monkeypatch.setattr(services, "BATCH_QUERIES", 2)
    add = services.tombstones.add

    def fail_second(*args):
        if Tombstone.objects.exists():
            raise OperationalError
        add(*args)

    with monkeypatch.context() as patch:
        patch.setattr(services.tombstones, "add", fail_second)
        assert track.api.post(f"{track.path}/erase", {"metadata": {"user.id": USER}}).status_code == 503

    assert (track.counts(), erase(track)) == ({"scored": 4}, 3)
    assert (SpanChunk.objects.count(), StoredCell.objects.values("item").distinct().count()) == (1, 1)
    assert sum(bucket["count"] for bucket in figures(track)[0]) == 1


def test_the_sweeper_finishes_for_a_request_that_was_cut_off_at_its_end(track, monkeypatch, settings):
    track.score(theirs())
    trial = {"name": "cites", "kind": "pattern", "pattern": "x", "source": f"track {track.uid}", "try": ""}
    signed_in(track.api.user).post("/own-metrics", trial)
    monkeypatch.setattr(services, "sweep", lambda track: None)
    erase(track)
    assert holders(SECRET) == {"Row"}

    sweep_all()

    assert not holders(SECRET)
    assert f"{sweep_all.__module__}.sweep_all" in settings.CHORES


@pytest.mark.skipif(not ON_POSTGRES, reason="SQLite has one writer at a time")
def test_erasing_beside_workers_resends_and_thumbs(transactional_db, track, monkeypatch):
    monkeypatch.setattr(services, "BATCH_QUERIES", 2)
    times = [NOON + timedelta(minutes=minute) for minute in range(10)]
    erased = [theirs({"session.id": "s1"}, start=time) for time in times]
    track.send(*erased, *(rag_trace({"session.id": "s1"}, start=time + timedelta(seconds=30)) for time in times))

    def resend():
        for spans in erased:
            assert track.post(export(spans)).status_code == 200
            thumb(track, spans)

    def run(task):
        with closing(connection):
            return task()

    with ThreadPoolExecutor(4) as threads:
        *_, count = threads.map(run, [work, work, resend, lambda: erase(track)])
    work()

    assert (count, holders(SECRET), track.counts()) == (10, set(), {"scored": 10})
    assert sum(bucket["count"] for bucket in figures(track)[0]) == 10


def test_only_members_with_full_keys_may_erase(track, outsider):
    track.send(spans := theirs())
    viewer = colleague(track.api, "viewer")
    callers = [viewer, colleague(track.api, "member", "read"), colleague(track.api, "member", "ingest"), outsider]
    one, form = f"{track.path}/queries/{trace_id(spans)}", {"key": "user.id", "value": USER, "confirmed": "yes"}

    for caller, status in zip(callers, (403, 403, 403, 404), strict=True):
        assert caller.post(f"{track.path}/erase", {"metadata": {"user.id": USER}}).status_code == status
        assert caller.delete(one).status_code == status
    for caller, status in ((viewer, 403), (outsider, 404)):
        for path in (f"{track.path}/erase", f"{one}/erase"):
            browser = signed_in(caller.user)
            assert browser.get(path).status_code == browser.post(path, form).status_code == status
    assert track.counts() == {"waiting": 1}


def test_the_pages_say_how_many_before_they_erase(track):
    track.score(spans := theirs(), theirs(), other := rag_trace())
    track.send(theirs())
    browser, form = signed_in(track.api.user), {"key": "user.id", "value": USER}
    assert "Erase this user" in browser.get(f"{track.path}/queries/{trace_id(spans)}").text
    assert f"{track.path}/erase" in browser.get(f"{track.path}/settings").text

    assert "Erase 3 traces?" in browser.post(f"{track.path}/erase", form).text
    assert "No trace" in browser.post(f"{track.path}/erase", form | {"value": "nobody"}).text
    assert "not blank" in browser.post(f"{track.path}/erase", form | {"value": " ", "confirmed": "yes"}).text
    assert "its 1 query" in browser.get(one := f"{track.path}/queries/{trace_id(other)}/erase").text
    assert track.counts() == {"scored": 3, "waiting": 1}

    # As a browser sends it, so that the reply is remembered with its address.
    token = {"csrfmiddlewaretoken": "x" * 64}
    browser.post(f"{track.path}/switch?meta.user.id={USER}", token | {"active": "true"})
    assert "Submission" in holders(USER)
    assert (
        "Erased 3 traces" in browser.post(f"{track.path}/erase", form | token | {"confirmed": "yes"}, follow=True).text
    )
    assert "was erased" in browser.post(one, follow=True).text
    assert (track.counts(), holders(USER, SECRET)) == ({}, set())


def test_a_turn_warns_of_its_copies_and_offers_to_erase_the_conversation(track):
    track.score(turn := rag_trace({"session.id": "chat"}), rag_trace({"session.id": "chat"}), rag_trace())
    browser, path = signed_in(track.api.user), f"{track.path}/queries/{trace_id(turn)}"

    assert "later turns may repeat its text" in browser.get(f"{path}/erase").text
    form = dict(re.findall(r'name="(key|value)" value="(.*?)"', browser.get(path).text))
    assert "Erase 2 traces?" in browser.post(f"{track.path}/erase", form).text


def test_an_id_that_stands_for_no_session_is_not_offered_as_a_conversation(track):
    track.score(turn := rag_trace({"session.id": "default"}))

    page = signed_in(track.api.user).get(f"{track.path}/queries/{trace_id(turn)}").text

    assert "Erase this trace" in page
    assert "Erase the whole conversation" not in page


@pytest.mark.parametrize("auto_vacuum", ["NONE", "INCREMENTAL"])
def test_free_pages_are_wiped_in_a_file_too_large_to_rewrite(django_db_blocker, monkeypatch, tmp_path, auto_vacuum):
    path = tmp_path / DATABASE_FILE
    pragmas = f"PRAGMA auto_vacuum={auto_vacuum}; PRAGMA journal_mode=WAL; PRAGMA secure_delete=FAST"
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {"init_command": pragmas}}
    database = ConnectionHandler({"default": options})["default"]
    monkeypatch.setattr(compaction, "connection", database)
    monkeypatch.setattr(compaction, "writing", nullcontext)
    monkeypatch.setattr(compaction, "QUICK_REWRITE_BYTES", 0)
    with django_db_blocker.unblock(), closing(database), database.cursor() as cursor:
        cursor.execute("CREATE TABLE notes (text)")
        cursor.executemany("INSERT INTO notes VALUES (%s)", [[SECRET * 20_000], ["kept" * 20_000]] * 8)
        cursor.execute("UPDATE notes SET text = '' WHERE rowid % 2")
        assert files_with(tmp_path, SECRET)

        assert compaction.wipe_deleted()

        assert not files_with(tmp_path, SECRET)
        assert cursor.execute("SELECT sum(length(text)) FROM notes").fetchone() == (8 * 80_000,)
        assert database.introspection.table_names() == ["notes"]


def test_the_files_of_a_running_server_keep_no_byte_of_it(server):
    folder, key, dice = Path(server.env["EVALSVC_DATA_DIR"]), server.key("eraser"), random.Random(0)
    secret, user = uuid.uuid4().hex, uuid.uuid4().hex

    def long(subject, name):
        """Large rows overflow into pages of their own, which every update of the row frees."""
        row = about(subject)
        row["retrieved_contexts"] = [f"{row['retrieved_contexts'][0]} " * dice.choice([1, 20, 200])]
        return rag_trace({"user.id": name}, row)

    with Client(server.url, key) as client, server.api(key) as api:
        uid = client.tracks.create("erased", metrics=["faithfulness"])["track_uid"]
        traces = [each for number in range(8) for each in (long(secret, user), long(f"gate {number}", "bob"))]
        headers = {"Content-Type": PROTOBUF, "evalsvc-track-uid": uid}
        api.post("/ingest/v1/traces", content=export(*traces), headers=headers).raise_for_status()
        with closing(sqlite3.connect(folder / DATABASE_FILE, timeout=30, isolation_level=None)) as database:
            # There is no need to wait out the grace that late spans get.
            ours = "track_id = (SELECT id FROM tracking_track WHERE uid = ?)"
            database.execute(f"UPDATE tracking_trace SET due_at = received_at WHERE {ours}", [uuid.UUID(uid).hex])
        eventually(lambda: client.tracks.get(uid)["traces"]["scored"] == 16)
        assert files_with(folder, secret)

        client.tracks.erase_trace(uid, trace_id(traces[0]))
        assert not files_with(folder, trace_id(traces[0]))
        with closing(sqlite3.connect(folder / DATABASE_FILE, isolation_level=None)) as backup:
            backup.executescript("BEGIN; SELECT count(*) FROM tracking_trace")
            assert client.tracks.erase(uid, {"user.id": user}) == 7
            assert files_with(folder, secret)
        # The sweeper would get to it within ten seconds.
        assert client.tracks.erase(uid, {"user.id": user}) == 0

        assert not files_with(folder, secret, user, *map(trace_id, traces[::2]))
        assert len(list(client.tracks.queries(uid))) == 8
        with pytest.raises(ApiError):
            client.tracks.erase_trace(uid, "..")
        assert client.tracks.get(uid)["traces"]["scored"] == 8
