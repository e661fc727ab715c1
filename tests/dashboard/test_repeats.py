"""A form that is sent twice does its work once."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client

from benchmarks.harness.service import sign_in
from evalsvc.core import accounts
from evalsvc.core.models import Submission
from evalsvc.core.web import repeats
from oneshot.models import Job
from tests.support.factories import RowFactory, jsonl
from tests.support.server import run_cli
from tracking.alerts.models import AlertRule, Delivery
from tracking.models import Track

RULE = {"kind": "silence", "format": "webhook", "url": "http://127.0.0.1:9/hook"}


@pytest.fixture
def visitor(api):
    client = Client(enforce_csrf_checks=True)
    client.force_login(api.user)
    return client


def form(client, path="/keys", **values):
    """What a browser would send from a newly drawn page."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]
    return {"csrfmiddlewaretoken": token, **values}


def secret(reply):
    return re.search(r"evk_\w{48}|whsec_[\w+/=]+", reply.text)[0]


def upload(visitor, values, content):
    return visitor.post("/jobs", values | {"file": SimpleUploadedFile("a.jsonl", content)})


def age(by):
    Submission.objects.update(sent_at=F("sent_at") - by)


def test_a_repeat_shows_the_same_key_which_is_not_stored_in_the_clear(visitor, api):
    values = form(visitor, name="app", scope="full")

    first, second = visitor.post("/keys", values), visitor.post("/keys", values)

    assert secret(first) == secret(second)
    assert dict(first.headers) == dict(second.headers)
    assert api.user.keys.filter(name="app").count() == 1
    assert secret(first).encode() not in bytes(Submission.objects.get().sealed_reply)


def test_a_late_reload_makes_no_key_and_shows_none(visitor, api):
    values = form(visitor, name="app", scope="full")
    visitor.post("/keys", values)
    age(repeats.REPLY_LIFETIME)

    assert visitor.post("/keys", values).url == "/keys"
    assert api.user.keys.filter(name="app").count() == 1
    repeats.forget_old_submissions()
    assert Submission.objects.get().sealed_reply is None
    age(timedelta(days=14))
    repeats.forget_old_submissions()
    assert not Submission.objects.exists()


def test_a_repeated_upload_lands_on_the_first_job_and_another_file_makes_another(visitor):
    values, content = form(visitor), jsonl([RowFactory()])

    first, second, other = (upload(visitor, values, each).url for each in (content, content, jsonl([RowFactory()])))

    assert first == second != other
    assert Job.objects.count() == 2


def test_only_the_same_values_from_the_same_page_are_a_repeat(visitor):
    values = form(visitor, name="A")

    for each in (values, values, values | {"name": "B"}, form(visitor, name="A")):
        visitor.post("/tracks", each)

    assert sorted(Track.objects.values_list("name", flat=True)) == ["A", "A", "B"]


def test_a_rule_is_added_once_and_tested_once(visitor, track):
    path, values = f"{track.path}/alerts", form(visitor, **RULE)

    assert secret(visitor.post(path, values)) == secret(visitor.post(path, values))
    path, values = f"{path}/{AlertRule.objects.get().uid}/test", form(visitor)
    assert visitor.post(path, values).url == visitor.post(path, values).url
    assert Delivery.objects.count() == 1


def test_a_refused_form_can_be_sent_again(visitor, api, settings):
    values, content = form(visitor), jsonl([RowFactory()])
    api.submit([RowFactory()])
    settings.MAX_UNFINISHED_JOBS = 1
    assert upload(visitor, values, content).status_code == 200

    settings.MAX_UNFINISHED_JOBS = 2

    assert upload(visitor, values, content).status_code == 302


def test_a_repeated_delete_lands_on_the_list_also_from_a_second_tab(visitor, track):
    path, values, other_tab = f"{track.path}/delete", form(visitor), form(visitor)
    visitor.post(path, values)
    del visitor.cookies["messages"]  # A browser drops the first reply of a double click.

    assert "was deleted" in visitor.post(path, values, follow=True).text
    assert visitor.post(path, other_tab).url == "/tracks"


def test_a_double_click_on_a_new_password_keeps_the_session(api):
    old, new, client = accounts.reset_password(api.user), "seven ferries at dawn", Client()
    client.force_login(api.user)
    values, session = form(client, old_password=old, new_password1=new, new_password2=new), client.session.session_key
    client.post("/password", values)
    client.cookies["sessionid"] = session

    assert "Your password was changed" in client.post("/password", values, follow=True).text
    assert client.get("/keys").status_code == 200


def test_a_script_can_reuse_its_token(visitor, track):
    values = form(visitor)
    for active in ("false", "true", "false"):
        visitor.post(f"{track.path}/switch", values | {"active": active})
    for _ in range(2):
        visitor.post("/tracks", {"csrfmiddlewaretoken": visitor.cookies["csrftoken"].value, "name": "A"})

    assert track.detail()["active"] is False
    assert Track.objects.filter(name="A").count() == 2


def test_a_reply_is_not_repeated_after_signing_out(visitor):
    values = form(visitor, scope="full")
    visitor.post("/keys", values)
    visitor.post("/logout", form(visitor))

    assert visitor.post("/keys", values).url == "/login?next=/keys"


def test_a_form_whose_server_died_is_not_run_again(visitor):
    values = form(visitor, name="A")
    visitor.post("/tracks", values)
    Submission.objects.update(location="", sealed_reply=None)
    age(repeats.PATIENCE)

    assert visitor.post("/tracks", values).status_code == 409
    assert Track.objects.count() == 1


def test_the_admins_forms_are_covered(api, admin_client):
    path = "/admin/core/apikey/add/"
    values = form(admin_client, path, owner=api.user.pk, scope="full")

    assert secret(admin_client.post(path, values)) == secret(admin_client.post(path, values))


def test_clicks_that_arrive_together_make_one_key(server):
    password = run_cli("user", "create", "hasty", env=server.env).stdout.strip()
    with httpx.Client(base_url=server.url, timeout=60) as browser, ThreadPoolExecutor(6) as pool:
        sign_in(browser, "hasty", password)
        values = form(browser, scope="full")

        shown = set(pool.map(lambda _: secret(browser.post("/keys", data=values)), range(6)))

        assert len(shown) == browser.get("/keys").text.count("/revoke") == 1
