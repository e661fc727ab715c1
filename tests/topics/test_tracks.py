"""The topics of a track, as queries come, change and go."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from evalsvc.core.models import Placement, Topic, TopicSet
from evalsvc.core.topics import rounds
from tests.support.api import work
from tests.support.otlp import span, trace_id
from tests.support.track import TrackApi
from tests.topics.kit import DOGS, PASSWORDS, REFUNDS, about, ask, ready, traces
from tracking.deletion import apply_retention


@pytest.fixture
def track(api, settings):
    settings.TRACE_GRACE_SECONDS = 0
    return TrackApi(api, metrics=["retrieval_recall"])


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_queries_join_topics_that_keep_their_ids_and_a_new_subject_stands_out(api, track):
    track.score(*traces((REFUNDS + PASSWORDS) * 2, start=days_ago(10)))
    before = ready(api, track.path)
    track.score(*traces(["Please refund my order"]), *traces(DOGS + DOGS[:2], found=False))
    assert ask(api, track.path)["left_out"]["waiting"] == 9

    after = ready(api, track.path)
    refunds, dogs = about(after, "refund"), about(after, "dog")
    assert (refunds["topic_id"], refunds["count"], refunds["trend"]) == (about(before, "refund")["topic_id"], 13, None)
    assert (after["topics"][0], dogs["trend"], dogs["worse_on"]) == (dogs, "new", ["retrieval_recall"])
    assert dogs["repeated"] is None

    lately = ready(api, track.path, since=days_ago(1).isoformat())
    assert [(topic["count"], topic["trend"]) for topic in lately["topics"]] == [(8, "new"), (1, None)]
    assert about(lately, "refund")["examples"] == ["Please refund my order"]

    chosen = {"topic": dogs["topic_id"]}
    assert {query["user_input"] for query in track.queries(**chosen)} == set(DOGS)
    assert len(api.get(f"{track.path}/export", **chosen).getvalue().splitlines()) == 8
    assert sum(bucket["count"] for bucket in api.get(f"{track.path}/stats", **chosen).json()["buckets"]) == 8

    visitor = Client()
    visitor.force_login(api.user)
    assert f'href="{track.path}/export?topic={dogs["topic_id"]}"' in visitor.get(f"{track.path}/topics").text
    assert f"Topic: <bdi>{dogs['name']}</bdi>" in visitor.get(track.path, chosen).text


def test_once_asked_for_topics_keep_up_by_themselves(api, track):
    assert ready(api, track.path)["topics"] == []
    track.score(*traces(REFUNDS))
    assert TopicSet.objects.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())
    work()
    assert about(ask(api, track.path), "refund")["count"] == 6


@pytest.mark.parametrize(
    ("attribute", "counts"), [("evalsvc.user_input", [5, 7]), ("evalsvc.response", [6, 6])], ids=["question", "answer"]
)
def test_a_query_that_late_spans_rewrite_is_placed_again(api, track, attribute, counts):
    sent = traces(REFUNDS + PASSWORDS)
    track.score(*sent)
    ready(api, track.path)
    track.score([span({attribute: "I have lost my password"}, parent=sent[0][0])])
    reply = ready(api, track.path)
    assert [about(reply, word)["count"] for word in ("refund", "password")] == counts


def test_an_erased_query_leaves_its_topic_and_takes_its_words_along(api, track):
    secret = traces(["Where does Zebulon Quist live?"] * 3)
    track.score(*traces(REFUNDS + PASSWORDS), *secret)
    topic = about(ready(api, track.path), "zebulon")

    api.delete(f"{track.path}/queries/{trace_id(secret[0])}")
    assert about(ready(api, track.path), "zebulon").items() >= {"topic_id": topic["topic_id"], "count": 2}.items()
    for spans in secret[1:]:
        api.delete(f"{track.path}/queries/{trace_id(spans)}")
    assert "Zebulon" not in str(ask(api, track.path))
    assert (Topic.objects.count(), Placement.objects.count()) == (2, 12)


def test_a_query_erased_while_it_is_embedded_does_not_come_back(api, track, monkeypatch):
    sent = traces(REFUNDS)
    track.score(*sent)

    def erase_meanwhile():
        api.delete(f"{track.path}/queries/{trace_id(sent[0])}")

    monkeypatch.setattr(rounds, "release_connection", erase_meanwhile)
    assert about(ready(api, track.path), "refund")["count"] == Placement.objects.count() == 5


def test_a_topic_outlives_its_first_queries_and_goes_with_its_track(api, track):
    track.score(*traces(REFUNDS + DOGS, start=days_ago(10)))
    topic = about(ready(api, track.path), "refund")["topic_id"]
    track.score(*traces(REFUNDS))
    ready(api, track.path)
    api.patch(track.path, {"retention_days": 5})
    apply_retention()
    track.score(*traces(["Please refund my order"]))
    assert [(each["topic_id"], each["count"]) for each in ready(api, track.path)["topics"]] == [(topic, 7)]
    assert (Topic.objects.count(), Placement.objects.count()) == (1, 7)

    api.delete(track.path)
    assert [model.objects.count() for model in (TopicSet, Topic, Placement)] == [0, 0, 0]


def test_only_scored_queries_have_topics(api, track):
    api.patch(track.path, {"sample_rate": 0})
    track.score(*traces(DOGS))
    assert ready(api, track.path)["left_out"]["unscored"] == 6
    assert api.get(f"{track.path}/topics", state="sampled_out").status_code == 422
