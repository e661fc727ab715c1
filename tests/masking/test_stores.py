"""Sends personal data in by every way there is, and searches for it wherever text comes to rest."""

import csv
import io
import json
import logging
import re
from pathlib import Path

import pandas
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue, KeyValueList
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from evalsvc.core.masking import masker_of
from evalsvc.core.work import judging
from evalsvc.scoring.masking import KINDS
from evalsvc_sdk import Client, evaluate
from oneshot.datasets.problems import MAX_QUOTED
from oneshot.models import Job
from oneshot.services import score_again
from tests.decisions.kit import receiving
from tests.support.api import PREFIX, work
from tests.support.factories import jsonl
from tests.support.otlp import PROTOBUF, any_value, export, rag_trace, trace_id
from tests.support.provider import scripted_provider
from tests.support.server import eventually, run_cli
from tests.support.team import signed_in
from tests.support.track import TrackApi
from tracking.alerts.checking import check_alerts
from tracking.alerts.delivery import deliver_due
from tracking.alerts.models import AlertRule

EMAIL, PHONE, CARD = "ada.quillfeather@example.com", "+44 20 7946 0321", "4012888888881881"
IBAN, IP = "GB33 BUKB 2020 1555 5555 55", "203.0.113.177"
ALL = f"{EMAIL}, {PHONE}, {CARD}, {IBAN} and {IP}"
# A part of each is enough to give it away. The last is the card as protobuf writes an integer.
TELLTALES = [
    b"quillfeather",
    b"7946 0321",
    b"4012888888",
    b"2020 1555",
    b"0.113.177",
    any_value(int(CARD)).SerializeToString(),
]
ROW = {
    "user_input": f"Is order 2025550143 of 2024-03-05 paid? I am {ALL}.",
    "response": f"We have {ALL} on file. Penguins deliver parcels.",
    "retrieved_contexts": [f"We have {ALL} on file.", json.dumps({"note": f"\n{EMAIL}", "card": int(CARD)})],
    "reference": f"It was paid from {IBAN}.",
}


def leaks(places):
    """The names of the places that give a value away."""
    contents = {name: each if isinstance(each, bytes) else str(each).encode() for name, each in places.items()}
    return sorted(name for name, content in contents.items() if any(part in content for part in TELLTALES))


def files_in(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def tables():
    def stored(field):
        return bytes(field) if isinstance(field, bytes | memoryview) else str(field).encode()

    rows = {model.__name__: model._base_manager.values_list() for model in apps.get_models()}
    return {name: b" ".join(stored(field) for row in found for field in row) for name, found in rows.items()}


@pytest.fixture
def everywhere(service, settings, tmp_path, caplog):
    """Returns a function that gives all that is stored or logged, and all that the judge was sent."""
    caplog.set_level(logging.INFO)
    with scripted_provider() as provider:
        settings.JUDGE = provider.config()

        def places():
            assert provider.chats
            requests = [request.body for request in provider.requests]
            return tables() | files_in(tmp_path) | {"judge": requests, "log": caplog.text}

        yield places
        judging.close()


@pytest.fixture
def hidden(api):
    return masker_of(api.project, KINDS).text


def pairs(**values):
    return [KeyValue(key=key, value=any_value(value)) for key, value in values.items()]


def stuffed_export():
    """A query with personal data in every field that OTLP has."""
    attributes = {"user.id": EMAIL, f"evalsvc.metadata.{IP}": "seen", "card": int(CARD), "mixed": [0.5, [ALL]]}
    spans = rag_trace(
        attributes | {"as float": float(CARD), "url": "/?to=ada.quillfeather%40example.com"}, ROW, name=ALL
    )
    nested = AnyValue(kvlist_value=KeyValueList(values=pairs(**{EMAIL: [PHONE]})))
    raw = AnyValue(bytes_value=b"\xff" + ALL.encode())
    spans[0].attributes.extend([KeyValue(key="nested", value=nested), KeyValue(key="raw", value=raw)])
    spans[2].status.message = spans[2].trace_state = ALL
    spans[2].events.add(name=ALL, attributes=pairs(message=ALL))
    spans[2].events.extend(Span.Event(name="new_token", attributes=pairs(token=part)) for part in EMAIL.partition("@"))
    spans[2].links.add(trace_state=ALL, attributes=pairs(cause=ALL))
    spans[2].MergeFromString(b"\xfa\x07" + bytes([len(EMAIL)]) + EMAIL.encode())  # A field that OTLP has not yet.
    request = ExportTraceServiceRequest.FromString(export(spans))
    [resource_spans] = request.resource_spans
    resource_spans.resource.attributes.extend(pairs(**{"host.ip": [IP], "service.version": "1.2.3.4"}))
    scope = resource_spans.scope_spans[0].scope
    scope.name, scope.version = EMAIL, PHONE
    scope.attributes.extend(pairs(owner=ALL))
    return spans, request.SerializeToString()


def test_a_track_keeps_no_value_and_passes_none_on(api, everywhere, hidden, settings):
    settings.TRACE_GRACE_SECONDS, settings.WEBHOOK_ALLOW_PRIVATE = 0, True
    track, (spans, body) = TrackApi(api, mask=list(KINDS), metrics=["faithfulness"]), stuffed_export()
    with receiving() as receiver:
        rule = {"url": receiver.url, "kind": "metric_floor", "metric": "faithfulness", "threshold": 0.9}
        assert api.post(f"{track.path}/alerts", rule).status_code == 200
        assert track.post(body).status_code == 200
        track.score(*(rag_trace(row=ROW | {"user_input": f"Is {IP} my address {n}?"}) for n in range(9)))
        said = {"trace_id": trace_id(spans), "good": False, "comment": ALL}
        assert api.post(f"{track.path}/feedback", said).status_code == 200
        assert api.post(f"{track.path}/reviews", {"reviews": [said | {"metric": "faithfulness"}]}).status_code == 200
        for _ in range(2):
            AlertRule.objects.update(due_at=timezone.now())
            check_alerts()
            deliver_due()

    query = track.query(spans)
    assert query["user_input"] == hidden(ROW["user_input"])
    assert "order 2025550143 of 2024-03-05" in query["user_input"]
    assert json.loads(query["retrieved_contexts"][1]) == {"note": f"\n{hidden(EMAIL)}", "card": hidden(CARD)}
    assert query["metadata"] == {"user.id": hidden(EMAIL), hidden(IP): "seen", "service.version": "1.2.3.4"}
    assert len(track.queries(**{"meta.user.id": EMAIL.upper()}, q=PHONE)) == 1
    shown = {"query": query, "export": api.get(f"{track.path}/export").getvalue(), "webhook": receiver.messages}
    assert [name for name, each in shown.items() if hidden(EMAIL) not in str(each)] == []
    assert leaks(everywhere() | shown) == []

    assert api.patch(track.path, {"mask": []}).json()["mask"] == []
    track.score(rag_trace(row=ROW))
    assert {"Trace", "judge"} < set(leaks(everywhere()))


PIECES = ["Write to ada", ".quillfeather@exam", "ple.com now."]


@pytest.mark.parametrize(
    "output",
    [
        "".join(f"data: {json.dumps({'token': piece})}\n\n" for piece in PIECES),
        "".join(f"data: {''.join(PIECES[:count])}\n\n" for count in (1, 2, 3)),
        [f"0:{json.dumps(piece)}" for piece in PIECES],
        json.dumps(PIECES),
        PIECES,
    ],
    ids=["events", "growing", "frames", "json", "pieces"],
)
def test_a_value_that_a_stream_cut_in_two_is_masked(track, hidden, output):
    track.api.patch(track.path, {"mask": ["email"], "metrics": ["faithfulness"]})
    spans = rag_trace(row={"user_input": "Who?", "response": output, "retrieved_contexts": ["Ada."]})
    track.score(spans)

    assert any(hidden(EMAIL).encode() in table for table in tables().values())
    assert leaks(tables()) == []
    if output is not PIECES:
        assert hidden(EMAIL) in track.query(spans)["response"]


def upload_in(format):
    row = {"Question": ROW["user_input"], **ROW, "customer": EMAIL, "paid with": int(CARD), IP: "seen"}
    del row["user_input"]
    file = io.BytesIO()
    if format == "csv":
        return pandas.DataFrame([row]).to_csv(index=False, quoting=csv.QUOTE_ALL).encode()
    if format == "parquet":
        pandas.DataFrame([row]).to_parquet(file)
    return file.getvalue() or jsonl([row | {"history": [{"role": "user", "content": ALL}]}])


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_a_job_keeps_no_value_and_passes_none_on(api, everywhere, hidden, format):
    options = {"columns": '{"user_input": "Question"}', "params": json.dumps({"to": EMAIL}), "format": "auto"}
    if format != "jsonl":  # Once a file is read its format is forgotten, so one of them tries every metric.
        options["metrics"] = "faithfulness"
    job = api.score(upload_in(format), filename=f"{CARD}.{format}", mask="ip, iban,card,phone,email", **options)
    uid, path = job["eval_uid"], f"/oneshot/jobs/{job['eval_uid']}"
    review = {"row_id": 0, "metric": "faithfulness", "good": False, "comment": ALL}
    assert api.post(f"{path}/reviews", {"reviews": [review]}).status_code == 200
    again = score_again(Job.objects.get(uid=uid), "default")
    work()

    assert (job["status"], job["mask"], job["params"]) == ("completed", list(KINDS), {"to": hidden(EMAIL)})
    assert len(api.get("/oneshot/jobs", **{"param.to": EMAIL}).json()["jobs"]) == 2
    assert api.patch(path, {"name": ALL}).json()["name"] == hidden(ALL)
    [row] = api.get(f"{path}/rows", **{"meta.customer": EMAIL}).json()["rows"]
    assert row["response"] == hidden(ROW["response"])
    assert (row["metadata"]["paid with"], row["metadata"][hidden(IP)]) == (hidden(CARD), "seen")
    assert api.result(again.uid)["rows"] == api.result(uid)["rows"]
    assert api.job(again.uid)["mask"] == list(KINDS)
    assert leaks(everywhere()) == []


def test_each_project_has_its_own_placeholders(api, outsider):
    def read(api):
        file = SimpleUploadedFile("a.jsonl", jsonl([{"user_input": EMAIL}]))
        return api.client.post(f"{PREFIX}/oneshot/read", {"file": file, "mask": "email"}).json()["rows"]

    assert read(api) == read(api) != read(outsider)


def test_a_refusal_does_not_quote_a_value(api, hidden):
    reply = api.upload([{"user_input": "Who?", "response": "Ada.", EMAIL: float("nan")}], mask="email")

    assert reply.status_code == 422
    assert hidden(EMAIL) in reply.json()["detail"]
    assert leaks({"reply": reply.content}) == []


@pytest.mark.parametrize("value", [EMAIL, CARD, IBAN])
def test_a_refusal_does_not_quote_half_of_one(api, value):
    headless = f'"{"Please look me up as":{MAX_QUOTED - len(value) + 3}}{value} today",Done\nWho?,Ada.\n'
    reply = api.upload(headless.encode(), filename="a.csv", format="csv", mask=",".join(KINDS))

    assert "Please look me up as" in reply.json()["detail"]
    assert leaks({"reply": reply.content}) == []


def test_a_conversation_is_masked_in_its_history_and_its_standalone_question(api, everywhere, hidden, settings):
    settings.TRACE_GRACE_SECONDS = 0
    track = TrackApi(api, mask=list(KINDS), metrics=["context_relevance"])
    first, second = (rag_trace({"session.id": EMAIL}, row) for row in (ROW, ROW | {"user_input": "Yes please"}))
    track.score(first, second)

    query = track.query(second)
    assert hidden(EMAIL) in query["history"][0]["content"]
    assert query["standalone_question"]
    assert len(api.get(f"{track.path}/sessions/{EMAIL}").json()["queries"]) == 2
    assert leaks(everywhere()) == []


def test_a_pattern_is_said_not_to_see_what_was_masked(api):
    define = json.dumps({"no_card": {"kind": "pattern", "pattern": "[0-9]{16}"}})
    [warning] = api.upload([ROW], mask="card", define=define).json()["warnings"]
    assert "masked text" in warning


def test_an_unknown_kind_is_refused_with_the_choices(api, track):
    for reply in (api.upload([ROW], mask="email,name"), api.patch(track.path, {"mask": ["email", "name"]})):
        assert reply.status_code == 422
        assert "email, phone, card, iban, ip" in reply.json()["detail"]
    assert api.patch(track.path, {"mask": "email"}).status_code == 422
    assert (track.detail()["mask"], Job.objects.count()) == ([], 0)


def test_the_pages_set_the_mask(api, track):
    browser = signed_in(api.user)
    browser.post(f"/tracks/{track.uid}/settings", {"name": "bot", "sample_rate": 1, "mask": ["iban", "email"]})
    page = browser.post("/jobs", {"file": SimpleUploadedFile("a.jsonl", jsonl([ROW])), "mask": KINDS}, follow=True)

    assert track.detail()["mask"] == ["email", "iban"]
    assert "Masked: email, phone, card, iban, ip" in page.text
    assert leaks(tables()) == []


@pytest.fixture(scope="module")
def key(server):
    return server.key("masking")


def test_evaluate_asks_the_app_the_real_question_and_pairs_the_masked_one(server, key):
    def app(question):
        return {"ids": [1 if EMAIL in question else 0]}

    data = [{"user_input": f"I am {EMAIL}.", "reference_context_ids": [1]}]
    options = {"mask": iter(["email"]), "url": server.url, "api_key": key, "progress": False}
    first = evaluate(data, app, **options)
    second = evaluate(data, app, baseline=first, **options | {"mask": "email"})

    assert second.rows[0]["metrics"]["retrieval_recall"] == 1
    assert second.rows[0]["user_input"] == first.rows[0]["user_input"]
    assert leaks({"rows": first.rows}) == []


def test_no_byte_in_a_real_servers_folder_holds_a_value(server, key, tmp_path):
    _, body = stuffed_export()
    (tmp_path / "a.jsonl").write_bytes(jsonl([ROW]))
    remote = {"EVALSVC_URL": server.url, "EVALSVC_API_KEY": key}
    with Client(server.url, key) as client, server.api(key) as api:
        track_uid = client.tracks.create("bot", mask=KINDS)["track_uid"]
        headers = {"evalsvc-track-uid": track_uid, "content-type": PROTOBUF}
        api.post("/ingest/v1/traces", content=body, headers=headers).raise_for_status()
        report = run_cli("eval", tmp_path / "a.jsonl", "--mask", "email,phone", "--mask", "card,iban,ip", env=remote)
        assert report.returncode == 0, report.stderr
        [row] = client.jobs.rows(next(client.jobs.list())["eval_uid"])
        [query] = eventually(lambda: list(client.tracks.queries(track_uid)))

    assert query["user_input"] == row["user_input"]
    files = files_in(server.env["EVALSVC_DATA_DIR"])
    placeholder = re.search(r"email_\d+", row["user_input"])[0].encode()
    assert {Path(name).suffix[:8] for name, content in files.items() if placeholder in content} == {
        ".sqlite3",
        ".jsonl",
        ".json",
    }
    assert leaks(files | {"report": report.stdout}) == []
