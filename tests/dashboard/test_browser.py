"""Journeys through a real server in real Chromium. axe checks each page on the way, in light and in dark."""

import io
import re
from functools import partial

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from evalsvc_sdk import Client
from tests.dashboard.test_gaps import prompted_trace
from tests.support.browser import chromium, sign_in
from tests.support.factories import RowFactory, jsonl
from tests.support.otlp import PROTOBUF, export, health_check, rag_trace, span
from tests.support.server import run_cli, running_server
from tests.support.stub import stub_judge

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 700}
PATIENCE_MS = 90_000
USER = "reader"
# Only the findings come back, since axe's whole report takes longer to carry than to make.
SERIOUS_VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(each => ["serious", "critical"].includes(each.impact)).map(each => [each.id, each.nodes[0].html])"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    # A slow judge and few calls at once, so that there is progress to watch.
    with stub_judge(latency_ms=30) as judge:
        env = judge.env | {"EVALSVC_TRACE_GRACE_SECONDS": 0, "EVALSVC_JUDGE_CONCURRENCY": 4}
        with running_server(tmp_path_factory.mktemp("site"), env) as server:
            yield server


@pytest.fixture(scope="module")
def password(site):
    return run_cli("user", "create", USER, env=site.env).stdout.strip()


@pytest.fixture(scope="module")
def key(site):
    return site.key(USER)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, site, password):
    """Signed in. The test fails if the console showed an error, which includes any breach of the CSP."""
    errors = []
    with browser.new_context(base_url=site.url, viewport=DESKTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        sign_in(page, USER, password)
        yield page
    assert errors == []


def audit(page):
    page.wait_for_load_state()
    page.evaluate(Axe().axe_script + "; null")
    for scheme, size in (("dark", PHONE), ("light", DESKTOP)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        assert page.evaluate(SERIOUS_VIOLATIONS) == [], (page.url, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    audit(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def upload(page, rows):
    page.get_by_label("Dataset").set_input_files({"name": "a.jsonl", "mimeType": "text/plain", "buffer": jsonl(rows)})
    press(page, "Upload and score")


def faithful(number):
    return RowFactory(number=number, response=f"Refunds for order {number} take 30 days.")


def test_upload_watch_progress_and_open_the_worst_row(page):
    audit(page)
    follow(page, "Jobs")
    upload(page, [{"question": "Why?"}])
    expect(page.get_by_role("alert")).to_contain_text("Line 1")
    audit(page)

    upload(page, [*map(faithful, range(29)), RowFactory(user_input="The worst one?")])
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("Completed")).to_be_visible()
    audit(page)
    page.locator("tbody a").first.click()

    expect(page.get_by_role("heading", level=1)).to_have_text("The worst one?")
    expect(page.locator("#claim-2")).to_contain_text(re.compile("Not supported.*Shipping is free", re.DOTALL))
    audit(page)
    page.go_back()
    follow(page, "Delete")


def test_compare_two_jobs(page, site, key):
    runs = {"Before": map(faithful, range(12)), "After": (RowFactory(number=number) for number in range(12))}
    with Client(site.url, key) as client:
        uids = [
            client.jobs.create(io.BytesIO(jsonl(rows)), name=name, metrics=["faithfulness"])["eval_uid"]
            for name, rows in runs.items()
        ]
        for uid in uids:
            client.jobs.wait(uid)

    follow(page, "Compare")
    for side, uid in zip(("Baseline", "Candidate"), uids, strict=True):
        page.get_by_label(side).select_option(uid)
    press(page, "Compare")

    expect(page.get_by_role("row", name="Faithfulness")).to_contain_text("Worse")
    expect(page.locator("article mark").first).to_have_text("Shipping is free.")
    audit(page)


def test_create_a_track_send_a_trace_and_open_its_query(page, site, key):
    follow(page, "Tracks")
    page.get_by_label("Name").fill("Help desk")
    press(page, "Create track")
    expect(page.get_by_role("heading", name="Send traces")).to_be_visible()
    audit(page)

    path = page.url.removeprefix(site.url)
    headers = {"Content-Type": PROTOBUF, "evalsvc-track-uid": path.removeprefix("/tracks/")}
    with site.api(key) as api:
        api.post("/ingest/v1/traces", content=export(health_check()), headers=headers)
        chip = page.get_by_role("link", name="Not a query")
        chip.focus()
        chip.element_handle().wait_for_element_state("hidden")  # A poll has replaced it.
        expect(chip).to_be_focused()
        api.post("/ingest/v1/traces", content=export(rag_trace(row=RowFactory(number=77))), headers=headers)
    expect(page.get_by_role("link", name="order 77")).to_be_visible()
    audit(page)
    follow(page, "order 77")

    expect(page.get_by_role("main")).to_contain_text("30 prompt, 12 completion")
    expect(page.get_by_role("main")).to_contain_text("input.value")
    follow(page, "Help desk")
    follow(page, "Alerts")
    press(page, "Add rule")
    expect(page.get_by_role("cell", name="Cannot fire")).to_be_visible()
    audit(page)
    page.goto(path)
    follow(page, "Settings")
    for path in ("/", "/tracks"):
        page.goto(path)
        audit(page)


def test_learn_why_traces_are_unread_and_check_answers_against_the_prompt(page, site, key):
    with site.api(key) as api:
        uid = api.post("/tracks", json={"name": "No retriever"}).json()["track_uid"]
        send = partial(api.post, "/ingest/v1/traces", headers={"Content-Type": PROTOBUF, "evalsvc-track-uid": uid})
        page.goto(f"/tracks/{uid}")
        send(content=export([span({"acme." + "long_name" * 9: "Why?"}, name="<b>ask</b>")], prompted_trace()))
        expect(page.get_by_text("Recent queries with no contexts: 1 of 1.")).to_be_visible()
        follow(page, "Not a query")
        expect(page.get_by_role("table")).to_contain_text("Seen: 1 span (<b>ask</b>)")

        press(page, "Check against the prompt")
        expect(page.get_by_text("will be checked against their prompt")).to_be_visible()
        follow(page, "Settings")
        expect(page.get_by_label("Check answers against the prompt")).to_be_checked()


def test_review_twenty_rows_by_keyboard_and_see_the_estimate(page, site, key):
    def strike(name):
        page.locator("#review[data-ready]").wait_for()
        with page.expect_navigation():
            page.keyboard.press(name)

    with Client(site.url, key) as client:
        rows = jsonl(faithful(number) if number % 2 else RowFactory(number=number) for number in range(30))
        uid = client.jobs.create(io.BytesIO(rows), metrics=["faithfulness"])["eval_uid"]
        client.jobs.wait(uid)
        page.goto(f"/jobs/{uid}")
        page.get_by_role("link", name="Review some rows").press("Enter")
        page.locator("#review[data-ready]").wait_for()
        progress, comment = page.get_by_role("region", name="Progress"), page.get_by_label("Comment")

        for name in ("Alt+b", "Shift+B", "c", *"bugs", "Escape"):
            page.keyboard.press(name)
        with page.expect_navigation():
            page.keyboard.down("s")
        page.locator("#review[data-ready]").wait_for()
        page.keyboard.down("s")  # It is still held.
        page.keyboard.up("s")
        expect(progress).to_contain_text("0 of 30 reviewed, 1 skipped")
        strike("u")
        expect(comment).to_have_value("bugs")

        for _ in range(20):
            expect(progress).not_to_contain_text("are good")
            strike("b" if page.get_by_text("Shipping is free").count() else "g")
        expect(progress).to_contain_text(re.compile(r"20 of 30 reviewed, 0 skipped.*% are good.*from 20", re.DOTALL))
        audit(page)
        assert client.jobs.reviews(uid).agreement("faithfulness")["auroc"] == 1

    follow(page, "Does the judge agree?")
    expect(page.get_by_text("Better than chance")).to_be_visible()
    page.goto(f"/jobs/{uid}")
    expect(page.get_by_text("% are good")).to_be_visible()


def test_make_and_revoke_a_key(page, site):
    follow(page, "Keys")
    page.get_by_label("Name").fill("W" * 100)
    press(page, "Create key")
    secret = re.search(r"evk_\w+", page.get_by_role("status").inner_text())[0]
    audit(page)

    with site.api(secret) as api:
        assert api.get("/tracks").status_code == 200
        press(page, f"Revoke {secret[:16]}")
        expect(page.get_by_text("It was last used on")).to_be_visible()
        press(page, "Revoke the key")
        expect(page.get_by_text("no longer works")).to_be_visible()
        assert api.get("/tracks").status_code == 401
    assert secret not in page.content()


def test_read_the_api_docs_and_sign_out(page):
    page.get_by_role("link", name="API", exact=True).click()
    expect(page.get_by_text("/api/v1/eval/oneshot/jobs").first).to_be_visible()
    page.goto("/password")
    audit(page)

    page.get_by_text(USER, exact=True).click()
    press(page, "Sign out")

    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    audit(page)


def test_a_colleague_is_invited_and_as_a_viewer_cannot_change_the_track(page, browser, site, key):
    with site.api(key) as api:
        track = f"/tracks/{api.post('/tracks', json={'name': 'Shared bot'}).json()['track_uid']}"
        page.get_by_text(USER, exact=True).click()
        follow(page, "Invite a colleague")
        page.get_by_label("Role", exact=True).select_option("viewer")
        page.get_by_role("button", name="Create link").click()
        link = page.get_by_role("status").locator("pre").inner_text()
        audit(page)

        with browser.new_context(base_url=site.url, viewport=DESKTOP) as context:
            guest = context.new_page()
            guest.goto(link)
            audit(guest)
            guest.get_by_label("Username").fill("colleague")
            for label in ("Password", "Password confirmation"):
                guest.get_by_label(label, exact=True).fill("seven ferries at dawn")
            guest.keyboard.press("Enter")
            follow(guest, "Shared bot")
            expect(guest.get_by_role("heading", name="Shared bot")).to_be_visible()
            audit(guest)
            expect(guest.get_by_role("button", name="Disable")).to_have_count(0)
            token = next(cookie["value"] for cookie in context.cookies() if cookie["name"] == "csrftoken")
            refused = context.request.post(f"{track}/switch", form={"csrfmiddlewaretoken": token, "active": "false"})
            assert (refused.status, "You are a viewer" in refused.text()) == (403, True)

            guest.goto(f"{track}/review")
            expect(guest.get_by_text("you cannot review")).to_be_visible()
            expect(guest.get_by_role("button", name="Good")).to_have_count(0)
            verdict = {"csrfmiddlewaretoken": token, "metric": "faithfulness", "item": "1", "verdict": "good"}
            assert context.request.post(guest.url, form=verdict).status == 403

        assert api.get(track).json()["active"]
    follow(page, "Projects")
    audit(page)
    follow(page, "Members")
    expect(page.get_by_label("Role of colleague", exact=True)).to_have_value("viewer")
    audit(page)
