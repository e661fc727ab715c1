"""Reviewing on the pages, and what they then show, without a browser."""

import html
import re
from dataclasses import replace
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from dashboard.pages.reviews.questions import BUILT_IN
from evalsvc.core.made_up import MADE_UP_REVIEWER
from evalsvc.core.models import Review
from evalsvc.scoring.config import Endpoint
from evalsvc.scoring.metrics import METRICS
from tests.support.api import work
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace, trace_id
from tests.support.team import colleague, signed_in
from tracking.models import Trace

MARKUP = "<script>alert(1)</script>"


class Tab:
    def __init__(self, client, path):
        self.client = client
        self.show(client.get(path, follow=True))

    def show(self, reply):
        assert reply.status_code == 200, reply.text
        self.html, self.address = reply.text, reply.wsgi_request.get_full_path()
        self.words = " ".join(html.unescape(strip_tags(reply.text)).split())

    def field(self, name):
        found = re.search(rf'name="{name}" value="([^"]*)"', self.html)
        return found and found[1]

    def link(self, text):
        return Tab(self.client, html.unescape(re.search(rf'href="([^"]*)">{text}', self.html)[1]))

    def post(self, path=None, **fields):
        self.show(self.client.post(path or self.address, fields, follow=True))

    def give(self, verdict, path=None, **fields):
        self.post(path, **{name: self.field(name) for name in ("metric", "item", "digest")} | fields, verdict=verdict)


def job_with(api, rows, metrics="faithfulness"):
    rows = RowFactory.create_batch(rows) if isinstance(rows, int) else rows
    return f"/jobs/{api.score(rows, metrics=metrics)['eval_uid']}"


def traces(count, hours_ago):
    start = timezone.now() - timedelta(hours=hours_ago)
    return [rag_trace(row=row, start=start) for row in RowFactory.create_batch(count)]


@pytest.fixture
def track(track):
    track.api.patch(track.path, {"metrics": ["faithfulness"]})
    return track


@pytest.fixture(params=["job", "track"])
def path(request, api, track):
    """Of three rows or queries, each with a faithfulness of 0.5."""
    if request.param == "job":
        return job_with(api, 3)
    track.score(*traces(3, hours_ago=1))
    return track.path


def test_the_judge_is_hidden_until_the_verdict_and_a_skip_is_none(visitor, path):
    tab = Tab(visitor, path).link("Review some")
    assert BUILT_IN["faithfulness"] in tab.words
    tab.give("skip")

    assert not re.search(r"0\.50|allucination|upported|/rows/|/queries/", tab.html)
    tab.give("bad")
    assert "The judge gave 0.50" in tab.words
    assert "1 of 3 reviewed, 1 skipped" in tab.words
    tab.give("good")
    assert "Nothing is left to review" in tab.words
    assert "Good: 1 of 2 reviewed" in Tab(visitor, path).words


def test_undo_goes_back_one_by_one_and_keeps_the_comment(visitor, path):
    tab = Tab(visitor, f"{path}/review")
    first = tab.field("item")
    tab.give("good", comment=MARKUP)
    tab.give("bad")

    for _ in range(2):
        tab.post(withdraw=tab.field("withdraw"))

    assert (tab.field("item"), Review.objects.count()) == (first, 0)
    assert html.escape(MARKUP) in tab.html


def test_two_people_share_the_queue_and_a_second_opinion_is_blind(visitor, api, path):
    other = signed_in(colleague(api, "member").user)
    mine = Tab(visitor, f"{path}/review")
    first = mine.field("item")
    mine.give("bad", comment="My own view")

    with CaptureQueriesContext(connection) as queries:
        theirs = Tab(other, f"{path}/review")
    assert all(query["sql"].startswith("SELECT") for query in queries)
    assert theirs.field("item") not in (first, mine.field("item"))
    assert theirs.link("Does the judge").address == mine.link("Does the judge").address

    theirs = theirs.link("Give a second opinion")
    assert theirs.field("item") == first
    assert not re.search(rf"My own view|0\.50|badge|{api.user.username}\b", theirs.html.partition("<main")[2])
    theirs.give("good")
    assert f"{api.user.username}: Bad" in theirs.words
    assert "Nothing waits for your second opinion" in theirs.words
    assert re.search(r"user\d+ and user\d+ 1 0%", Tab(visitor, f"{path}/agreement").words)

    theirs.post(withdraw=Review.objects.get(good=False).uid)
    assert Review.objects.count() == 2


def test_a_verdict_on_a_text_that_has_changed_is_not_saved(visitor, track):
    track.score(spans := traces(1, hours_ago=1)[0])
    tab = Tab(visitor, f"{track.path}/review")
    Trace.objects.update(response="Another answer.", sample_digest="changed")

    tab.give("good", comment="Worth keeping")
    assert not Review.objects.exists()
    assert all(text in tab.words for text in ("was not saved", "Another answer.", "Worth keeping"))

    tab.give("good")
    Trace.objects.update(sample_digest="changed again")
    assert "The text has changed since" in Tab(visitor, f"{track.path}/queries/{trace_id(spans)}").words


def test_a_tracks_rate_says_which_queries_it_speaks_of(visitor, track):
    track.score(*traces(24, hours_ago=2))
    tab = Tab(visitor, track.path).link("Review some")
    assert parse_qs(urlsplit(tab.address).query).keys() == {"metric", "until"}
    for number in range(20):
        assert f"{20 - number} more review" in tab.words
        tab.give("good" if number % 4 else "bad")
    assert re.search("75% are good.*from 20 reviews.*mean is 0.50.*Of all 24 scored", Tab(visitor, track.path).words)

    track.score(*traces(24, hours_ago=0))
    page = Tab(visitor, track.path)
    assert re.search("75% are good.*Of the 24 scored queries until.*leaves out 24 newer", page.words)
    assert page.link("Review more").address == tab.address
    assert "0 of 24 reviewed" in page.link("review those").words
    assert "0 skipped" in Tab(visitor, f"{track.path}/review?since=&until=").words.partition("20 of 48 reviewed")[2]
    filtered = Tab(visitor, f"{track.path}?diagnosis=ok")
    assert "are good" not in filtered.words
    assert "are good" in filtered.link("See it without").words
    assert "are good" not in Tab(visitor, f"{track.path}?until=2020-01-01T00:00").words


def test_a_row_is_reviewed_on_its_page_and_found_among_the_disagreements(visitor, api):
    job = job_with(api, [RowFactory(user_input=MARKUP)])
    tab = Tab(visitor, f"{job}/rows/0")
    tab.give("bad", f"{job}/reviews", metric="faithfulness", comment=MARKUP)

    tab = Tab(visitor, f"{job}/agreement").link(re.escape(html.escape(MARKUP)))
    assert f"Faithfulness Bad {MARKUP} {api.user.username}" in tab.words
    assert MARKUP not in tab.html
    tab.post(f"{job}/reviews", withdraw=tab.field("withdraw"))
    assert (tab.address, Review.objects.count()) == (f"{job}/rows/0", 0)


def test_a_column_is_taken_as_ratings_and_made_up_ones_say_so(visitor, api):
    job = job_with(api, [RowFactory(rating=number % 3 > 0, stars=number) for number in range(21)])
    tab = Tab(visitor, f"{job}/agreement")

    tab.post(f"{job}/ratings", metric="faithfulness", column="stars")
    assert "No rating was taken" in tab.words
    tab.post(f"{job}/ratings", metric="faithfulness", column="rating")
    assert all(text in tab.words for text in ("Took 21 ratings", "67% are good", "Not shown to beat chance"))
    assert "21 came from rating" in tab.words

    tab.post(f"{job}/ratings", metric="context_relevance", column="rating")
    tab.post(f"{job}/ratings", metric="context_relevance", column=tab.field("column"), withdraw="")
    assert list(Review.objects.values_list("metric", flat=True)) == 21 * ["faithfulness"]

    Review.objects.update(reviewer=MADE_UP_REVIEWER)
    for page in ("", "/review", "/agreement"):
        assert "21 of the reviews were made up" in Tab(visitor, job + page).words


def test_a_second_judge_stands_beside_the_first_with_its_cost(visitor, api, settings, judge):
    settings.OTHER_JUDGES = {"other": replace(settings.JUDGE, chat=Endpoint("other-model", judge.url))}
    job = job_with(api, [RowFactory(rating=False), RowFactory(rating=True, response="Refunds take 30 days.")])
    tab = Tab(visitor, job)
    tab.post(f"{job}/ratings", metric="faithfulness", column="rating")
    tab.post(f"{job}/score-again", judge="other")
    work()

    words = Tab(visitor, f"{job}/agreement").words
    for name in ("stub this job", "other-model"):
        assert re.search(rf"{name} 2 100% \d+% to 100% unknown [\d,]+", words)


def test_a_viewer_is_told_and_offered_nothing(api, path):
    viewer = signed_in(colleague(api, "viewer").user)

    assert "Review some" not in Tab(viewer, path).words
    tab = Tab(viewer, f"{path}/review")
    assert "you cannot review" in tab.words
    assert viewer.post(tab.address, {"metric": "faithfulness", "item": 0, "verdict": "good"}).status_code == 403


@pytest.mark.parametrize(
    ("definition", "asked"),
    [
        ({"kind": "rubric", "question": "Is it rude?"}, "Is it rude? Good means no."),
        ({"kind": "rubric", "question": "Tone?", "levels": ["kind", "rude"]}, "nearer to “kind” than to “rude”"),
        ({"kind": "pattern", "pattern": "stupid"}, "deserve a low score"),
    ],
)
def test_good_is_the_low_end_where_lower_is_better(visitor, api, definition, asked):
    api.post("/metrics", {"name": "rude", "higher_is_better": False, **definition})

    assert asked in Tab(visitor, f"{job_with(api, 1, metrics='rude')}/review").words


def test_every_built_in_metric_has_a_question():
    assert BUILT_IN.keys() == METRICS.keys()


@pytest.mark.parametrize("query", ["metric=user_feedback", "since=yesterday", "until=2020-01-01T00:00&again=x"])
def test_a_bad_address_is_refused(visitor, track, query):
    assert visitor.get(f"{track.path}/review?{query}").status_code == 422
