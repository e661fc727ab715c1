"""`evalsvc serve`, `key` and `user`."""

import json
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from evalsvc.cli.demo.reviews import REVIEWS
from evalsvc.cli.demo.traffic import EXAMPLE_QUERIES, QUERIES
from evalsvc.core.made_up import MADE_UP_REVIEWER
from evalsvc.scoring.metrics import STANDARD
from tests.support.browser import chromium, sign_in
from tests.support.server import eventually, migrated, read_demo, run_cli, running_server

FOLLOW_UP = Path(__file__).parents[1] / "cases/37-follow-up-turn"


def scored_queries(api, track, count):
    def listed():
        queries = api.get(f"/tracks/{track['track_uid']}/queries", params={"limit": 500}).json()["queries"]
        return queries if len(queries) >= count else None

    return eventually(listed)


def made_up_reviews(api, track):
    def listed():
        reviews = api.get(f"/tracks/{track['track_uid']}/reviews", params={"limit": 500}).json()["reviews"]
        return [review for review in reviews if review["reviewer"] == MADE_UP_REVIEWER]

    return eventually(listed)


@pytest.fixture
def demo(tmp_path):
    with running_server(tmp_path, {"EVALSVC_TRACE_GRACE_SECONDS": 0}, "--demo") as server:
        yield server


def check_the_captured_follow_up(api):
    """It is here because this server has the embedded judge loaded."""
    [expected] = json.loads((FOLLOW_UP / "expected.json").read_text())["queries"]
    track = api.post("/tracks", json={"name": "library"}).json()
    headers = {"Content-Type": "application/json", "evalsvc-track-uid": track["track_uid"]}
    api.post("/ingest/v1/traces", content=(FOLLOW_UP / "request.json").read_bytes(), headers=headers)

    [query] = scored_queries(api, track, 1)

    assert query["user_input"] == expected["user_input"] != query["standalone_question"]
    assert query["diagnosis"] not in expected["diagnosis_not"]


def visit_the_conversation_and_the_failing_topic(server, printed):
    with chromium() as browser:
        page = browser.new_page(base_url=server.url)
        sign_in(page, "demo", printed["Password"])
        page.goto(printed["Track"])
        page.get_by_role("link", name="Whole conversation").first.click()
        expect(page.get_by_text("It first went wrong at turn 3: Hallucination")).to_be_visible()
        follow_up = page.get_by_role("listitem").filter(has_text="Yes please")
        expect(follow_up.locator(".badge")).to_have_text("OK")
        follow_up.get_by_role("link").click()
        expect(page.get_by_label("Earlier turns")).to_contain_text("Shall I explain how to book a cabin?")

        page.goto(printed["Track"])
        page.get_by_role("link", name="Topics").first.click()
        flagged = page.get_by_role("heading").filter(has_text="Clearly worse")
        expect(flagged.filter(has_text="electric car").first).to_be_visible(timeout=120_000)


def test_the_demo_scores_the_examples_on_the_embedded_judge(demo):
    printed = read_demo(demo)
    with demo.api(printed["API key"]) as api:
        [job] = api.get("/oneshot/jobs").json()["jobs"]
        rows = api.get(f"/oneshot/jobs/{job['eval_uid']}/rows", params={"worst": "faithfulness"}).json()["rows"]
        [track] = api.get("/tracks").json()["tracks"]
        queries = scored_queries(api, track, QUERIES)
        track = api.get(f"/tracks/{track['track_uid']}").json()
        reviews = made_up_reviews(api, track)
        agreement = api.get(f"/tracks/{track['track_uid']}/agreement", params={"metric": "faithfulness"}).json()
        check_the_captured_follow_up(api)

    assert all(re.search(rf"{metric}\b.*\d\.\d\d", printed["output"]) for metric in STANDARD)
    assert printed["Password"]
    assert printed["Job"] == f"{demo.url}/jobs/{job['eval_uid']}"
    assert job["judge"]["kind"] == "embedded"
    assert rows[0]["metadata"]["case"] == "invented"
    diagnosed = {(row["metadata"]["case"], row["diagnosis"]) for row in rows}
    assert diagnosed >= {("invented", "hallucination"), ("retrieval_miss",) * 2, ("refusal",) * 2, ("good", "ok")}
    assert rows[0]["metrics"]["faithfulness"] < rows[1]["metrics"]["faithfulness"]
    tracked = {query["user_input"]: query["metrics"] for query in queries}
    assert all(tracked[row["user_input"]] == row["metrics"] for row in rows)
    assert sum(track["traces"].values()) == QUERIES
    assert track["usage_today"]["cells_reused"] >= EXAMPLE_QUERIES * len(STANDARD)
    assert agreement["good_rate"]["count"] == len(reviews) == REVIEWS
    assert all("Made up" in review["comment"] for review in reviews)
    visit_the_conversation_and_the_failing_topic(demo, printed)


def test_first_commands_may_race_for_a_new_data_folder(tmp_path):
    env = {"EVALSVC_DATA_DIR": tmp_path / "new"}

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: run_cli("key", "create", "someone", env=env), range(3)))

    assert all(re.fullmatch(r"evk_\w+\n", run.stdout) for run in runs)
    assert run_cli("key", "list", env=env).stdout.count("someone") == 3
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o700


def test_a_key_is_made_and_revoked_beside_a_running_server(server):
    key = server.key("revoked")
    with server.api(key) as api:
        assert api.get("/oneshot/jobs").status_code == 200
        prefix = run_cli("key", "list", "revoked", env=server.env).stdout.split()[0]
        run_cli("key", "revoke", prefix, env=server.env)

        assert api.get("/oneshot/jobs").status_code == 401


def test_an_admin_signs_in_with_the_printed_password(server):
    password = run_cli("user", "create", "operator", "--admin", env=server.env).stdout.strip()

    with httpx.Client(base_url=server.url, follow_redirects=True) as browser:
        browser.get("/admin/")
        form = {"username": "operator", "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}

        assert "API keys" in browser.post("/admin/login/?next=/admin/", data=form).text
        assert browser.get("/static/admin/css/base.css").status_code == 200


@pytest.mark.parametrize(
    ("args", "env", "message"),
    [
        (["serve", "--port", "0"], {}, "Another `evalsvc serve`"),
        (["serve", "--demo", "--host", "0.0.0.0"], {}, "loopback"),
        (["key", "revoke", "nonsense"], {}, "no such key"),
        (["key", "create", "two words"], {}, "not a usable name"),
        (["key", "list"], {"EVALSVC_JUDGE_CONCURRENCY": "0"}, "EVALSVC_JUDGE_CONCURRENCY"),
        (["key", "list"], {"EVALSVC_JUDGE_BASE_URL": "localhost:11434"}, "EVALSVC_JUDGE_BASE_URL"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(server, args, env, message):
    run = run_cli(*args, env=server.env | env)

    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert message in run.stderr


@pytest.mark.parametrize("content_type", ["a/b; charset=hex", "a/b; x*=bogus''%41"])
def test_an_odd_charset_is_ignored(server, content_type):
    assert httpx.get(f"{server.url}/healthz?a=1", headers={"Content-Type": content_type}).status_code == 200


def test_a_port_in_use_is_explained(server, tmp_path):
    run = run_cli("serve", "--port", httpx.URL(server.url).port, env={"EVALSVC_DATA_DIR": migrated(tmp_path)})

    assert run.returncode == 2
    assert "--port" in run.stderr


def test_the_demos_secrets_are_the_same_on_each_run(judge, tmp_path):
    printed = []
    for _ in range(2):
        with running_server(migrated(tmp_path), judge.env, "--demo") as server:
            printed.append(itemgetter("Password", "API key")(read_demo(server)))

    assert printed[0] == printed[1]
