"""What the pages show and do, without a browser."""

import csv
import io
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evalsvc.core import accounts
from evalsvc.core.models import StoredCell
from tests.support.api import work
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import health_check, rag_trace, trace_id
from tests.support.track import TrackApi
from tracking.alerts.models import AlertRule

MARKUP = "<script>alert(1)</script>"
ESCAPED = "&lt;script&gt;alert(1)&lt;/script&gt;"


def page(visitor, path, **query):
    reply = visitor.get(path, query)
    assert reply.status_code == 200
    return reply.text


def upload(visitor, content, filename="data.jsonl", **fields):
    return visitor.post("/jobs", {"file": SimpleUploadedFile(filename, content), **fields})


def listed_rows(text):
    return [int(row_id) for row_id in re.findall(r'/rows/(\d+)[?"]', text)]


def test_markup_shows_as_text_wherever_it_comes_from(visitor, api, track):
    text = f"Refunds take {MARKUP} days."
    row = {"user_input": text, "response": text, "retrieved_contexts": [text], "reference": text, MARKUP: MARKUP}
    job, other = (api.score([row | {"response": answer}], name=MARKUP)["eval_uid"] for answer in (text, "No."))
    spans = rag_trace({f"evalsvc.metadata.{MARKUP}": MARKUP}, row=row, name=MARKUP)
    api.patch(track.path, {"name": MARKUP})
    track.score(spans)
    api.post(f"{track.path}/alerts", {"url": f"http://127.0.0.1:9/{MARKUP}"})
    AlertRule.objects.update(firing_since=timezone.now(), message=MARKUP)
    claims = [{"text": "A claim.", "supported": False, "reason": f"Because {MARKUP}"}]
    StoredCell.objects.filter(metric="faithfulness").update(evidence={"claims": claims})
    accounts.create_key(api.user, name=MARKUP)

    explained = [f"/jobs/{job}/rows/0", f"{track.path}/queries/{trace_id(spans)}"]
    paths = ["/", "/jobs", "/tracks", "/keys", f"/compare?baseline={job}&candidate={other}", *explained]
    paths += [f"/jobs/{job}{rest}" for rest in ("", "/delete", f"?q={MARKUP}")]
    paths += [track.path + rest for rest in ("", "/alerts", "/settings", "/delete", f"?meta.{MARKUP}={MARKUP}")]
    for path in paths:
        reply = visitor.get(path)

        assert ESCAPED in reply.text, path
        assert all(" src=" in tag for tag in re.findall("<script[^>]*>", reply.text)), path
        assert "default-src 'self'" in reply["Content-Security-Policy"]
        assert "unsafe" not in reply["Content-Security-Policy"]
    assert all(f"Because {ESCAPED}" in page(visitor, path) for path in explained)


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1"])
def test_a_formula_stays_text_in_the_csv(visitor, api, formula):
    uid = api.score([RowFactory(user_input=formula, response='Café, "30"\ndays.', reference=formula)])["eval_uid"]

    [row] = csv.DictReader(io.StringIO(visitor.get(f"/jobs/{uid}/result.csv").getvalue().decode("utf-8-sig")))

    assert row["user_input"] == row["reference"] == f"'{formula}"
    assert row["response"] == 'Café, "30"\ndays.'
    assert float(row["context_recall"]) == api.result(uid)["rows"][0]["metrics"]["context_recall"]


def test_the_number_of_sql_queries_does_not_grow_with_what_is_shown(visitor, api, track):
    def counts(size):
        rows = RowFactory.create_batch(size, retrieved_contexts=[f"Refunds take {n} days." for n in range(size)])
        jobs = [api.score(rows, metrics="faithfulness")["eval_uid"] for _ in range(size)]
        tracks = [TrackApi(api) for _ in range(size)]
        traces = [rag_trace(row=row, start=timezone.now() - timedelta(hours=n)) for n, row in enumerate(rows)]
        for each in tracks:
            each.score(*traces)
            accounts.create_key(api.user)
            api.post(f"{tracks[0].path}/alerts", {"kind": "silence"})
        AlertRule.objects.update(firing_since=timezone.now())
        job, path = f"/jobs/{jobs[0]}", tracks[0].path
        paths = ["/", "/jobs", "/tracks", "/keys", job, f"{job}/rows/0", f"{job}/result.csv", path, f"{path}/alerts"]
        paths += [f"{path}/queries/{trace_id(traces[0])}", f"/compare?baseline={jobs[0]}&candidate={jobs[1]}"]
        return [sql_queries(path) for path in paths]

    def sql_queries(path):
        with CaptureQueriesContext(connection) as queries:
            assert visitor.get(path).status_code == 200
        return len(queries)

    assert counts(2) == counts(6)


def test_rows_come_worst_first_and_can_be_filtered_and_paged(visitor, api):
    good = [
        RowFactory(response="Refunds take 30 days.", retrieved_contexts=["Refunds take 30 days."]) for _ in range(26)
    ]
    uid = api.score([*good, RowFactory(), RowFactory(response="")], metrics="faithfulness")["eval_uid"]
    path = f"/jobs/{uid}"

    first = page(visitor, path)
    second = page(visitor, path + re.search(r'rel="next" href="([^#]*)', first)[1])

    assert listed_rows(first) + listed_rows(second) == [26, *range(26), 27]
    assert "an input is empty (1)" in first
    assert listed_rows(page(visitor, path, q="SHIPPING")) == [26]
    assert listed_rows(page(visitor, path, null="faithfulness")) == [27]
    assert "No score: an input is empty." in page(visitor, f"{path}/rows/27")
    assert f'href="{path}/rows/26?q=SHIPPING"' in page(visitor, path, q="SHIPPING")
    assert f'href="{path}?q=SHIPPING#list"' in page(visitor, f"{path}/rows/26", q="SHIPPING")


def test_a_row_sets_each_claim_beside_its_verdict_and_passage(visitor, api):
    uid = api.score([RowFactory(number=7)])["eval_uid"]

    supported, invented = re.findall(r'id="claim-\d">(.*?)</li>', page(visitor, f"/jobs/{uid}/rows/0"), re.DOTALL)

    assert ">Supported<" in supported
    assert re.search("Nearest passage, in context 1.*Refunds for order 7 take 30 days.", supported, re.DOTALL)
    assert ">Not supported<" in invented
    assert "Shipping is free" in invented


def test_a_refused_upload_lists_its_problems_by_line(visitor, api):
    text = upload(visitor, jsonl([RowFactory(), {"question": "Why?", "response": "So."}]) + b"{oops\n").text

    assert re.search("Line 2:.*rename <code>question</code> to .*Line 3:.*not valid JSON", text)
    assert "must end in one of .jsonl" in upload(visitor, b"a,b", "data.pdf").text
    assert api.get("/oneshot/jobs").json()["jobs"] == []


def test_a_job_is_uploaded_with_options_downloaded_and_deleted(visitor, api):
    content = jsonl([RowFactory()])
    api.score(content)
    path = upload(visitor, content, name="Mine", metrics=["faithfulness", "context_recall"], afresh="on").url
    assert "0 of 1 rows scored" in page(visitor, path)
    work()

    job = api.job(path.removeprefix("/jobs/"))
    assert (job["name"], job["metrics_computed"]) == ("Mine", ["faithfulness", "context_recall"])
    assert job["usage"]["cells_reused"] == 0
    assert job["eval_uid"].encode() in visitor.get(f"{path}/result.json", follow=True).getvalue()
    visitor.post(f"{path}/delete")
    assert visitor.get(path).status_code == 404


def test_a_cancelled_job_says_so(visitor, api):
    uid = api.submit([RowFactory()])

    assert ">Cancelled<" in visitor.post(f"/jobs/{uid}/cancel", follow=True).text
    assert visitor.get(f"/compare?baseline={uid}&candidate={uid}").status_code == 422


def test_a_track_is_configured_paused_and_deleted(visitor, track):
    form = {"name": "New", "sample_rate": 0.5, "daily_token_budget": 9000, "retention_days": 7}

    assert "less than or equal to 1" in visitor.post(f"{track.path}/settings", form | {"sample_rate": 2}).text
    visitor.post(f"{track.path}/settings", form)
    visitor.post(f"{track.path}/switch", {"active": "false"})

    assert track.detail().items() >= (form | {"active": False, "metrics": None}).items()
    visitor.post(f"{track.path}/delete")
    assert visitor.get(track.path).status_code == 404


def test_a_track_lists_searches_and_exports_its_traces(visitor, track):
    found, other, unscored = rag_trace(row=RowFactory(user_input="Where is my parcel?")), rag_trace(), health_check()
    track.score(found, other, unscored)
    blank_form = dict.fromkeys(("diagnosis", "metric", "below", "since"), "")

    searched = page(visitor, track.path, q="parcel", **blank_form)

    assert (trace_id(found) in searched, trace_id(other) in searched) == (True, False)
    assert visitor.get(f"{track.path}/export?q=parcel").getvalue().count(b"\n") == 1
    assert track.queries(state="not_a_query")[0]["reason"] in page(visitor, track.path, state="not_a_query")


def test_an_alert_rule_is_made_with_only_the_fields_of_its_kind(visitor, track):
    form = {"kind": "silence", "metric": "faithfulness", "threshold": 0.5, "minutes": 5, "format": "webhook"}

    created = visitor.post(f"{track.path}/alerts", form | {"url": "http://127.0.0.1:9/hook"})

    [rule] = track.api.get(f"{track.path}/alerts").json()["alerts"]
    assert (rule["kind"], rule["minutes"], rule["metric"]) == ("silence", 5, None)
    assert "whsec_" in created.text
    assert "whsec_" not in page(visitor, f"{track.path}/alerts")
    tested = visitor.post(f"{track.path}/alerts/{rule['alert_uid']}/test", follow=True)
    assert "EVALSVC_WEBHOOK_ALLOW_PRIVATE" in tested.text


@pytest.mark.parametrize(
    "query",
    [
        *("cursor=x", "worst=x", "diagnosis=x", "q=%00", "below=nan", "metric=x", "state=x", "meta.=%00", "since=x"),
        *("since=0001-01-01", "until=0001-01-01", "since=9999-12-31T23:59", "until=9999-12-31T23:59", "baseline=%00"),
    ],
)
def test_an_edited_address_never_breaks_a_page(visitor, api, track, query):
    track.score(rag_trace())
    job = f"/jobs/{api.score([RowFactory()], metrics='faithfulness')['eval_uid']}"

    for path in ("/jobs", "/tracks", "/compare", job, f"{job}/rows/{10**30}", track.path, f"{track.path}/export"):
        assert visitor.get(f"{path}?{query}").status_code in (200, 404, 422)


def test_empty_pages_offer_a_snippet(visitor, api):
    for path in ("/", "/jobs", "/tracks", "/compare"):
        assert re.search("<pre>[^<]*http://testserver", page(visitor, path)), path
    track = TrackApi(api)
    assert f"evalsvc-track-uid={track.uid}" in page(visitor, track.path)


def test_failed_sign_ins_are_throttled_until_the_password_is_reset(api):
    def sign_in(password):
        return Client().post("/login", {"username": api.user.username, "password": password}).status_code

    password = accounts.reset_password(api.user)

    assert [sign_in("wrong") for _ in range(5)] == [200] * 4 + [429]
    assert sign_in(password) == 429
    assert sign_in(accounts.reset_password(api.user)) == 302


@pytest.mark.parametrize("name", ["a\0b", "x" * 5000, ""])
def test_an_odd_name_fails_to_sign_in_like_any_other(service, name):
    assert Client().post("/login", {"username": name, "password": "a\0b"}).status_code == 200
    assert Client().post("/login", {"username": name, "password": "wrong"}).status_code == 200


def test_a_password_is_changed_and_signing_out_ends_the_session(api):
    old, new, client = accounts.reset_password(api.user), "seven ferries at dawn", Client()
    client.force_login(api.user)

    client.post("/password", {"old_password": old, "new_password1": new, "new_password2": new})
    client.post("/logout")

    assert client.get("/jobs").url == "/login?next=/jobs"
    assert client.post("/login", {"username": api.user.username, "password": new}).url == "/"


def test_a_form_from_another_site_is_refused(api):
    client = Client(enforce_csrf_checks=True)
    client.force_login(api.user)

    assert client.post("/keys", {"scope": "full"}).status_code == 403
    assert api.user.keys.count() == 1
