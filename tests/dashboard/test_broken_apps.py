"""A track whose app is broken never looks fine, on a page or in the API."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from tests.dashboard.test_pages import page
from tests.decisions.kit import grounded, invented
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace, span, trace_id
from tracking.models import Trace

HOUR = timezone.now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=3)


def words(text):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", text)).split())


def listed(text):
    return set(re.findall(r"(?:/queries/|<code>)([0-9a-f]{32})", text))


def strips(text, title):
    chart = re.search(f"<strong>{title}</strong>.*?</figure>", text, re.DOTALL)[0]
    return [html.unescape(link) for link in re.findall(r'tabindex="-1" href="([^"#]*)', chart)]


def crash(**options):
    status = Status(code=Status.STATUS_CODE_ERROR, message="<b>Index</b> is gone")
    root = span({"openinference.span.kind": "CHAIN", "input.value": "Why?"}, status=status, **options)
    return [root, span({"openinference.span.kind": "RETRIEVER"}, parent=root)]


@pytest.mark.parametrize(
    ("row", "diagnosis", "name"),
    [
        (lambda: invented(retrieved_contexts=[]), "retrieval_miss", "Retrieval miss"),
        (lambda: RowFactory(response="I don't know."), "refusal", "Refusal"),
    ],
)
def test_good_queries_and_then_a_wave_of_bad_ones(visitor, track, row, diagnosis, name):
    track.score(*(rag_trace(row=grounded(), start=HOUR) for _ in range(6)))
    assert "All OK" in page(visitor, "/tracks")
    track.score(*(rag_trace(row=row(), start=HOUR + timedelta(hours=1)) for _ in range(4)))

    before, after = track.api.get(f"{track.path}/stats").json()["buckets"]
    assert (before["diagnoses"]["ok"], after["diagnoses"]["ok"], after["diagnoses"][diagnosis]) == (6, 0, 4)
    text = page(visitor, track.path)
    assert re.search(r"<figcaption>\s*<strong>(\w+)", text)[1] == "Diagnoses"
    assert f"60% OK 4 of 10 scored queries are not OK. In the latest hour, 4 of 4. Most often: {name}" in words(text)
    assert f"{name} 4 OK 6" in words(text)
    assert "Faithfulness mean 1.00 of 6 4 left out" in words(text)
    for path in ("/", "/tracks"):
        text = page(visitor, path)
        assert f"4 of 10 not OK most often: {name.lower()} 1.00 faithfulness 4 left out" in words(text)
        assert "badge good" not in text


@pytest.mark.parametrize("gap", ["over budget", "held up", "no contexts recorded"])
def test_a_track_with_new_queries_that_go_unjudged_is_not_green(visitor, track, gap):
    track.score(rag_trace(row=grounded()))
    root, _, llm = rag_trace(row=grounded())
    if gap == "over budget":
        track.api.patch(track.path, {"daily_token_budget": 0})
    (track.send if gap == "held up" else track.score)([root, llm])

    text = page(visitor, "/tracks")

    assert ("OK where scored" in text, "badge good" in text) == (True, False)


def test_a_refused_filter_shows_code_as_code(visitor, track):
    assert "need a <code>metric</code>" in visitor.get(f"{track.path}?below=0.5").text


def test_nothing_retrieved_is_explained(visitor, track):
    spans = rag_trace(row=invented(retrieved_contexts=[]))
    track.score(spans)

    assert track.query(spans)["nothing_retrieved"] is True
    assert "Retrieval miss Nothing was retrieved" in words(page(visitor, f"{track.path}/queries/{trace_id(spans)}"))


def test_a_failed_query_shows_its_error_and_no_diagnosis(visitor, track):
    spans, answered = crash(), rag_trace(row=grounded(), failed=True)
    track.score(spans, answered)

    text = words(page(visitor, f"{track.path}/queries/{trace_id(spans)}"))

    assert ("The app failed <b>Index</b> is gone" in text, "Retrieval miss" in text) == (True, False)
    assert track.query(spans)["error"] == "<b>Index</b> is gone"
    assert [query["diagnosis"] for query in track.queries()] == ["unknown", "unknown"]


@pytest.mark.parametrize("limit", [{"sample_rate": 0}, {"daily_token_budget": 0}])
def test_unscored_failures_are_charted_and_listed(visitor, track, limit):
    scored, unscored = crash(start=HOUR), crash(start=HOUR)
    track.score(scored)
    track.api.patch(track.path, limit)
    track.score(unscored, rag_trace(start=HOUR), crash(start=HOUR + timedelta(hours=1)))

    text = page(visitor, track.path)

    assert "3 of 4 queries failed" in text
    assert listed(visitor.get(track.path + strips(text, "App errors")[0]).text) == {
        trace_id(scored),
        trace_id(unscored),
    }
    assert len(listed(visitor.get(track.path + strips(text, "Queries")[0]).text)) == 3
    assert "3 app errors" in page(visitor, "/")


def test_a_strip_lists_only_what_it_counts(visitor, track):
    sent = [rag_trace(start=HOUR + timedelta(minutes=minutes)) for minutes in (10, 40, 70, 100)]
    track.score(*sent)

    text = page(visitor, track.path, since=HOUR + timedelta(minutes=30), until=HOUR + timedelta(minutes=90))

    lists = [listed(visitor.get(track.path + link).text) for link in strips(text, "Diagnoses")]
    assert lists == [{trace_id(sent[1])}, {trace_id(sent[2])}]


def test_a_missing_reference_is_named_until_one_is_sent(visitor, track):
    track.api.patch(track.path, {"metrics": ["context_recall"]})
    spans = rag_trace()
    track.score(spans)

    assert track.detail()["missing_inputs"] == track.query(spans)["missing_inputs"] == {"reference": ["context_recall"]}
    for rest in ("", "/settings", f"/queries/{trace_id(spans)}"):
        assert re.search("a reference.*context recall.*evalsvc.reference", page(visitor, track.path + rest), re.DOTALL)

    track.score(rag_trace({"evalsvc.reference": "Refunds take 30 days."}))
    assert track.detail()["missing_inputs"] == {}


def test_the_page_says_what_an_export_leaves_out(visitor, track):
    track.score(crash(), rag_trace())

    assert "leaving out 1 of 2 with no answer" in page(visitor, track.path)
    assert "Nothing to export" in page(visitor, track.path, status="error")
    assert "1 with no answer to score" in visitor.get(f"{track.path}/export?status=error", follow=True).text


def test_the_breadcrumb_keeps_the_filters(visitor, track):
    track.score(rag_trace())

    link = re.search(r'href="([^"]*/queries/[^"]*)', page(visitor, track.path, q="refunds"))[1]

    assert f'href="{track.path}?q=refunds#list"' in visitor.get(link).text


@pytest.mark.parametrize(
    ("name", "form"), [("Alerts", {"kind": "budget", "format": "slack"}), ("Settings", {"name": "A", "sample_rate": 1})]
)
def test_the_filters_outlast_a_visit_to_another_page_of_the_track(visitor, track, name, form):
    link = re.search(f'href="([^"]*)">{name}<', page(visitor, track.path, q="refunds"))[1]

    assert f'href="{track.path}?q=refunds"' in visitor.get(f"{link}&before=").text
    assert visitor.post(link, form)["Location"].endswith("?q=refunds")


def test_shortening_retention_and_deleting_say_what_will_go(visitor, track):
    track.score(*(rag_trace(start=HOUR - timedelta(days=days)) for days in (0, 10, 20)))
    path, form = f"{track.path}/settings", {"name": "Bot", "sample_rate": 1, "retention_days": 7}

    assert "2 traces of" in visitor.post(path, form).text
    assert track.detail()["retention_days"] is None
    visitor.post(path, form | {"confirmed": "yes"})
    assert track.detail()["retention_days"] == 7
    visitor.post(path, form | {"retention_days": 8})
    assert track.detail()["retention_days"] == 8
    assert "3 traces (3 scored) and 0 alert rules" in page(visitor, f"{track.path}/delete")


def test_the_admin_explains_a_waiting_trace_and_does_not_retry_it(track, admin_client):
    track.send(rag_trace())
    track.api.patch(track.path, {"active": False})
    path, pk = "/admin/tracking/trace/", Trace.objects.get().pk

    text = admin_client.post(path, {"action": "retry", "_selected_action": [pk]}, follow=True).text

    assert re.findall(r'<li class="(success|warning)">([^<]*)', text) == [
        ("warning", "Already in line, so not retried: 1.")
    ]
    assert "The track is disabled." in text
    assert "The track is disabled." in admin_client.get(f"{path}{pk}/change/").text
