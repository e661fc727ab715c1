"""Pages tell the truth about jobs, rows and tracks that are not in the usual state."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from evalsvc.core.models import StoredCell, Worker
from evalsvc.scoring.cells import NullReason
from oneshot.models import Job, Row
from tests.dashboard.test_pages import page, upload
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import health_check, rag_trace, span, trace_id

POLL = {"HX-Request": "true"}


def charted(text):
    return re.findall(r'class="lead whole"><a [^>]*>([^<]*)', text)


def test_a_poll_brings_the_status_and_what_the_job_waits_for(visitor, api):
    path = f"/jobs/{api.submit([RowFactory()])}"
    Worker.objects.all().delete()
    assert "No worker is running." in visitor.get(path, headers=POLL).text

    Worker.objects.create(uid=api.user.user_uid, judges={"default": {}}, private=False, seen_at=timezone.now())
    Job.objects.update(status="processing", waiting_reason="The judge is down.")

    assert re.search(">Waiting<.*The judge is down", visitor.get(path, headers=POLL).text, re.DOTALL)


def test_a_failed_job_says_how_far_it_got(visitor, api):
    uid = api.score([RowFactory()], metrics="faithfulness")["eval_uid"]
    Job.objects.update(status="failed", error="The key was refused.", rows_total=3, summary=None, analysis=None)

    assert re.search("The key was refused.*1 of 3 rows scored.*/rows/0", page(visitor, f"/jobs/{uid}"), re.DOTALL)


def test_an_upload_over_a_limit_is_refused_beside_the_form(visitor, api, settings, monkeypatch):
    content = jsonl([RowFactory()])
    settings.MAX_UNFINISHED_JOBS = 1
    api.submit(content)
    assert re.search("notice bad.*1 unfinished jobs", upload(visitor, content).text)

    monkeypatch.setattr("oneshot.serializers.MAX_BYTES", len(content) - 1)
    assert re.search("notice bad.*50 MiB", upload(visitor, content).text)


def test_each_null_gives_its_reason_in_the_list_and_in_place_of_the_claims(visitor, api, monkeypatch):
    path = f"/jobs/{api.score([RowFactory()], metrics='faithfulness')['eval_uid']}"
    StoredCell.objects.update(evidence={})
    # With no claim to place, the contexts must not be searched: they can be 50 MiB.
    monkeypatch.delattr("dashboard.passages.PASSAGE")
    said = set()
    for reason in NullReason:
        Row.objects.update(scores={}, null_reasons={"faithfulness": reason})

        words = re.search("No score: ([^<]+)", page(visitor, path))[1]

        assert f"not checked against the contexts: {words}." in page(visitor, f"{path}/rows/0")
        said.add(words)
    assert len(said) == len(NullReason)


def test_a_query_that_failed_without_an_answer_has_a_page(visitor, track):
    spans = [span({"openinference.span.kind": "CHAIN", "evalsvc.user_input": "Why?"}, failed=True)]
    track.score(spans)

    text = page(visitor, f"{track.path}/queries/{trace_id(spans)}")

    assert re.search(r"The app failed.*\(no answer\).*No contexts were given", text, re.DOTALL)


def test_a_track_without_faithfulness_shows_a_metric_that_it_has(visitor, track):
    track.score(rag_trace(row=RowFactory(retrieved_contexts=[])))

    assert re.search(r"\d</strong> response relevancy", page(visitor, "/"))
    assert '<th class="number">Response relevancy' in page(visitor, track.path)


def test_alerts_keep_to_the_metrics_that_the_track_scores(visitor, api, track):
    api.post(f"{track.path}/alerts", {"metric": "faithfulness"})
    api.patch(track.path, {"metrics": ["context_relevance"]})

    text = page(visitor, f"{track.path}/alerts")

    assert ">Cannot fire<" in text
    assert ('value="context_relevance"' in text, 'value="faithfulness"' in text) == (True, False)


@pytest.mark.parametrize(
    ("change", "badge"), [({"daily_token_budget": 1}, "Over budget"), ({"active": False}, "Disabled")]
)
def test_a_track_that_scores_nothing_is_not_called_active(visitor, api, track, change, badge):
    track.score(rag_trace())
    api.patch(track.path, change)

    for path in ("/", track.path):
        assert re.findall(r'class="badge \w+">([^<]*)', page(visitor, path))[0] == badge


def test_a_track_with_no_query_points_to_the_reasons(visitor, track):
    track.score(health_check())

    assert "Choose another state" in page(visitor, track.path)


def test_any_metadata_can_be_shown_and_followed(visitor, track):
    spans = rag_trace({"evalsvc.metadata.items": "3", "evalsvc.metadata.a&b": "c #d", "evalsvc.metadata.e": "f" * 1001})
    track.score(spans)

    links = re.findall(r'href="([^"]*\?meta[^"]*)', page(visitor, f"{track.path}/queries/{trace_id(spans)}"))

    assert [trace_id(spans) in visitor.get(link).text for link in links] == [True, True]


def test_the_filter_form_keeps_a_time_however_it_was_written(visitor, track):
    track.score(rag_trace())

    text = page(visitor, track.path, since="2020-01-02T03:00:00+01:00", until="2021-01-01", q=" ")

    assert re.findall(r'datetime-local" name="\w+" value="([^"]*)', text) == [
        "2020-01-02T02:00:00",
        "2021-01-01T00:00:00",
    ]


def test_a_wrong_clock_neither_hides_the_charts_nor_takes_them_over(visitor, track):
    yesterday = timezone.now() - timedelta(days=1)
    track.score(rag_trace(start=datetime(2200, 1, 1, tzinfo=UTC)))
    assert charted(page(visitor, track.path)) == ["01 Jan, 00:00"]

    track.score(rag_trace(start=yesterday), rag_trace(start=datetime(1970, 1, 2, tzinfo=UTC)))

    assert charted(page(visitor, track.path)) == [f"{yesterday:%d %b, %H}:00"]
    assert charted(page(visitor, track.path, since="2199-01-01")) == ["01 Jan, 00:00"]
    assert charted(page(visitor, track.path, until="2201-01-01")) == [f"{yesterday:%d %b %Y}", "01 Jan 2200"]


def test_a_crash_is_a_page_for_a_browser_and_json_for_a_program(visitor, monkeypatch):
    def fail(*args):
        raise OperationalError

    monkeypatch.setattr("django.contrib.auth.get_user", fail)
    visitor.raise_request_exception = False

    shown = visitor.get("/jobs", headers={"Accept": "text/html"})

    assert (shown.status_code, "<h1>Something went wrong</h1>" in shown.text) == (500, True)
    assert "its log has the cause" in visitor.get("/jobs").json()["detail"]
