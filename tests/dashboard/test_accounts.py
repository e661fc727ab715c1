"""Several tabs, keys, and the pages that say what went wrong."""

import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dashboard.pages.forms import NewKey
from dashboard.templatetags.pages import with_code
from evalsvc.core import accounts
from tests.dashboard.test_repeats import form
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace

HTML = {"Accept": "text/html"}
FROM_KEYS = {"Referer": "http://testserver/keys"}


@pytest.fixture
def browser():
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def credentials(api):
    return {"username": api.user.username, "password": accounts.reset_password(api.user)}


@pytest.mark.parametrize(("wanted", "reached"), [("/jobs", "/jobs"), ("", "/"), ("//elsewhere.invalid/", "/")])
def test_signing_in_from_a_second_tab_goes_on(browser, credentials, wanted, reached):
    second_tab = form(browser, "/login", **credentials, next=wanted)
    browser.post("/login", form(browser, "/login", **credentials))

    assert browser.post("/login", second_tab).url == reached


def test_a_second_tab_that_names_someone_else_is_asked_again(browser, credentials):
    second_tab = form(browser, "/login", username="other", password="x")
    browser.post("/login", form(browser, "/login", **credentials))

    reply = browser.post("/login", second_tab, follow=True)

    assert reply.request["PATH_INFO"] == "/login"
    assert "Please try again" in reply.text


def test_a_form_from_before_the_latest_sign_in_changes_nothing_and_leads_back(browser, credentials, api):
    browser.post("/login", form(browser, "/login", **credentials))
    old = form(browser, scope="full")
    assert [browser.post("/logout", old).url for _ in range(2)] + [browser.get("/logout").url] == ["/login"] * 3
    browser.post("/login", form(browser, "/login", **credentials))

    reply = browser.post("/keys", old, headers=FROM_KEYS, follow=True)

    assert (reply.status_code, "nothing was changed" in reply.text) == (200, True)
    assert api.user.keys.count() == 1
    assert browser.post("/logout", old, headers={"Referer": "http://elsewhere.invalid/"}).status_code == 403
    assert browser.post("/logout", old, headers=FROM_KEYS).url == "/login"
    assert browser.get("/keys").status_code == 302


def test_revoking_asks_first_and_says_when_the_key_was_last_used(visitor, api):
    path = f"/keys/{api.key[:16]}/revoke"
    assert "No use recorded" in visitor.get("/keys").text
    api.get("/tracks")

    assert "It was last used on" in visitor.get(path).text
    assert "No use recorded" not in visitor.get("/keys").text
    assert api.get("/tracks").status_code == 200
    visitor.post(path)
    assert api.get("/tracks").status_code == 401


def test_a_busy_keys_use_is_written_once_a_minute(api):
    def writes():
        with CaptureQueriesContext(connection) as queries:
            api.get("/tracks")
        return sum(query["sql"].startswith("UPDATE") for query in queries)

    assert [writes(), writes()] == [1, 0]
    api.user.keys.update(last_used_at=timezone.now() - accounts.LAST_USE_PRECISION)
    assert [writes(), writes()] == [1, 0]


def test_search_ignores_case_in_every_alphabet(visitor, api, track):
    texts = ["Où est l'École (nord)?", "E\u0301cole?", "Η οδός", "МОСКВА 100%", "ecole"]  # noqa: RUF001
    uid = api.score([RowFactory(user_input=text) for text in texts], metrics="faithfulness")["eval_uid"]
    track.score(rag_trace(row=RowFactory(response="À l'École.")), rag_trace())
    expected = {"école": [0, 1], "ÉCOLE (": [0], "ΟΔΌΣ": [2], "москва 100%": [3], "é.*": [], "é\\[": [], "ECOLE": [4]}

    for text, rows in expected.items():
        found = re.findall(r'/rows/(\d+)[?"]', visitor.get(f"/jobs/{uid}", {"q": text}).text)
        assert sorted(map(int, found)) == rows, text
    assert len(track.queries(q="école")) == 1


def test_a_trailing_slash_works_on_pages_but_not_in_the_api(visitor, api, track):
    for path in ("/jobs", "/keys", "/login", track.path, f"{track.path}/alerts"):
        assert visitor.get(f"{path}/?q=a").url == f"{path}?q=a"
    assert visitor.post("/tracks/", {"name": "A"}).status_code == 308
    assert api.get("/tracks/").status_code == api.client.get("/v1/eval/tracks/").status_code == 404
    assert "deleted" not in visitor.get("/jbos/", headers=HTML).text


def test_an_error_page_has_a_plain_heading_and_a_way_back(visitor, track):
    refused = visitor.get("/jobs?cursor=x", headers=FROM_KEYS)
    button_only = visitor.get(f"{track.path}/switch", headers={"Referer": "http://elsewhere.invalid/"})

    assert (refused.status_code, button_only.status_code) == (422, 405)
    assert "<h1>That request needs a change</h1>" in refused.text
    assert 'href="http://testserver/keys">Go back' in refused.text
    assert "Go to the home page" in button_only.text
    assert "Go back" not in button_only.text


def test_backticks_become_code_and_markup_stays_text():
    refused = NewKey({"scope": "`<b>`"}, may_change=True)

    assert with_code("Rename `<a>` & ` <i>") == "Rename <code>&lt;a&gt;</code> &amp; ` &lt;i&gt;"
    assert "<code>&lt;b&gt;</code>" in refused["scope"].as_field_group()
