import json

import pytest

from evalsvc.scoring.columns import COLUMNS
from tests.decisions.kit import grounded, invented
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace, span, trace_id


def pages(track, **filters):
    reply = track.api.get(f"{track.path}/export", **filters)
    yield [json.loads(line)["trace_id"] for line in reply.getvalue().splitlines()]
    if cursor := reply.headers.get("Next-Cursor"):
        yield from pages(track, **filters | {"cursor": cursor})


def test_an_export_uploads_and_scores_unchanged(track):
    odd = RowFactory(response='Refunds\u2028take\x00 "30" days.\nSchön.')
    unanswered = [span({"openinference.span.kind": "CHAIN", "evalsvc.user_input": "Why?"}, failed=True)]
    answered = [
        rag_trace(row=odd),
        rag_trace({"evalsvc.reference": "Refunds take 30 days."}),
        rag_trace()[::2],
    ]
    track.score(*answered, unanswered)
    assert track.counts() == {"scored": 4}

    reply = track.api.get(f"{track.path}/export")
    job = track.api.score(reply.getvalue(), reuse="false")

    assert (reply.streaming, job["warnings"]) == (True, [])
    for row, spans in zip(track.api.result(job["eval_uid"])["rows"], reversed(answered), strict=True):
        query = track.query(spans)
        assert (row["metadata"]["trace_id"], row["response"]) == (query["trace_id"], query["response"])
        assert {name: score for name, score in row["metrics"].items() if score is not None} == query["metrics"]


def test_filters_choose_what_is_exported(track):
    bad = rag_trace(row=invented())
    track.score(bad, rag_trace(row=grounded()))

    assert list(pages(track, metric="faithfulness", below=0.5)) == [[trace_id(bad)]]
    assert list(pages(track, q="nothing like this")) == [[]]


@pytest.mark.parametrize(("cap", "value"), [("MAX_ROWS", 2), ("MAX_BYTES", 750)])
def test_the_cursor_leads_to_what_one_upload_cannot_hold(track, monkeypatch, cap, value):
    monkeypatch.setattr(f"tracking.queries.export.{cap}", value)
    sent = [rag_trace() for _ in range(4)]
    track.score(*sent)

    newest = [trace_id(spans) for spans in reversed(sent)]
    assert list(pages(track)) == [newest[:2], newest[2:]]


def test_a_query_too_large_for_any_upload_is_left_out(track, monkeypatch):
    monkeypatch.setattr("tracking.queries.export.MAX_BYTES", 750)
    small = rag_trace()
    track.score(small, rag_trace(row=RowFactory(response="Long. " * 200)))

    assert list(pages(track)) == [[trace_id(small)]]
    assert "1 too large" in track.api.get(f"{track.path}/export")["Export-Note"]


def test_each_file_counts_what_it_passes_over(track, monkeypatch):
    monkeypatch.setattr("tracking.queries.export.MAX_ROWS", 1)
    unanswered = [[span({"evalsvc.user_input": "Why?"}, failed=True)] for _ in range(2)]
    track.score(*unanswered, rag_trace(), rag_trace(), [span({"evalsvc.user_input": "Why?"}, failed=True)])
    path = f"{track.path}/export"

    first = track.api.get(path)
    second = track.api.get(path, cursor=first["Next-Cursor"])
    errors = track.api.get(path, status="error")

    assert (first["Left-Out"], second["Left-Out"]) == ("1", "2")
    assert (errors.getvalue(), errors["Export-Note"]) == (b"", "Queries left out: 3 with no answer to score.")
    assert track.api.get(path, q="nothing like this")["Export-Note"] == "No query matches."


def test_metadata_becomes_the_rows_metadata(track):
    track.score(rag_trace({"user.id": "u7", "evalsvc.metadata.Reference": "A1", "evalsvc.metadata.trace_id": "own"}))

    job = track.api.score(track.api.get(f"{track.path}/export").getvalue())

    [row] = track.api.result(job["eval_uid"])["rows"]
    assert row["metadata"].items() > {"user.id": "u7", "metadata.Reference": "A1", "metadata.trace_id": "own"}.items()
    assert row["reference"] is None


def test_nothing_retrieved_is_not_confused_with_nothing_recorded(track):
    root, _, llm = rag_trace()
    track.score(rag_trace(row=RowFactory(retrieved_contexts=[])), [root, llm])

    lines = track.api.get(f"{track.path}/export").getvalue().splitlines()

    assert [json.loads(line)["retrieved_contexts"] for line in lines] == [[], None]
    assert set(json.loads(lines[0])) == {*COLUMNS, "trace_id", "started_at"}
