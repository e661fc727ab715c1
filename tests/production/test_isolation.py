"""Walks every route and page in the URL configuration, as each kind of visitor."""

import json
import re
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from django.apps import apps
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver

from evalsvc.core.models import Invitation, Review
from evalsvc.core.projects import invitations, members
from tests.support.api import Api
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace, trace_id
from tests.support.team import colleague, signed_in

SECRET = "classified"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
PUBLIC = {"/healthz", "/readyz", "/api/schema", "/api/docs", "/admin/login/", "/login", "/logout"}
# The routes that take no id, because they list or create things in the caller's own project.
OWN_THINGS = ("/jobs", "/oneshot/estimate", "/oneshot/read", "/tracks", "/project", "/judges", "/metrics")
POSTS_THAT_READ = ("/oneshot/results", "/oneshot/estimate", "/oneshot/read")
# What any member may post, since it concerns only themselves.
PERSONAL = ("/keys", "/password", "/projects", "/leave")
ROUTES = {simplify_regex(pattern) for _, pattern, *_ in extract_views_from_urlpatterns(get_resolver().url_patterns)}
ADMIN = {route for route in ROUTES if route.startswith("/admin/")}
API = {route for route in ROUTES if "/v1/eval/" in route}
# These go by a secret of their own, which the walk does not have.
BY_SECRET = {"/metrics", "/files/<path:name>", "/join/<str:token>"}
# It finds only a job that is a trial, and has a test of its own.
TRIAL = "/trials/<str:eval_uid>"
PAGES = ROUTES - API - ADMIN - PUBLIC - BY_SECRET - {TRIAL}


@pytest.fixture
def victim(track):
    """Real ids for every parameter that a route takes. A new parameter fails the walk until it is added here."""
    api, row = track.api, RowFactory(user_input=SECRET)
    spans = rag_trace({"session.id": "chat"}, row=row)
    api.patch(track.path, {"name": SECRET})
    members.rename_project(api.project, SECRET)
    invitations.invite(api.project, api.user, "owner")
    track.score(spans)
    job = api.score([row], name=SECRET)
    rule = api.post(f"{track.path}/alerts", {"kind": "silence"}).json()
    api.post("/metrics", {"name": "cites", "kind": "pattern", "pattern": SECRET})
    review = {"metric": "faithfulness", "good": True, "comment": SECRET}
    api.post(f"/oneshot/jobs/{job['eval_uid']}/reviews", {"reviews": [review | {"row_id": 0}]})
    api.post(f"{track.path}/reviews", {"reviews": [review | {"trace_id": trace_id(spans)}]})
    # Whoever first reads topics starts the work on them, which is the one write that a reader may cause.
    api.get(f"/oneshot/jobs/{job['eval_uid']}/topics")
    api.get(f"{track.path}/topics")
    return {
        "metric": "faithfulness",
        "review_uid": str(Review.objects.get(collection=job["eval_uid"]).uid),
        "query_review_uid": str(Review.objects.get(collection=track.uid).uid),
        "metric_name": "cites",
        "eval_uid": job["eval_uid"],
        "other_uid": api.score([row], name=SECRET)["eval_uid"],
        "track_uid": track.uid,
        "trace_id": trace_id(spans),
        "session_id": "chat",
        "id": "chat",
        "alert_uid": rule["alert_uid"],
        "project_uid": str(api.project.uid),
        "user_uid": str(api.user.user_uid),
        "invitation_uid": str(Invitation.objects.get().uid),
        "token": Invitation.objects.get().digest,
        "row_id": "0",
        "prefix": api.user.keys.get().prefix,
        "name": job["result_path"],
    }


def stored():
    models = (model for app in ("core", "oneshot", "tracking") for model in apps.get_app_config(app).get_models())
    # A key's use is noted even when what it asks for is refused.
    return {model: [row | {"last_used_at": None} for row in model.objects.order_by("pk").values()] for model in models}


def send(client, method, route, ids):
    if "track_uid" in route:
        ids = ids | {"review_uid": ids["query_review_uid"]}
    path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: "1" if route in ADMIN else ids[found[1]], route)
    jobs = {"baseline": ids["eval_uid"], "candidate": ids["eval_uid"], "by": "topic"}
    jobs["jobs"] = f"{ids['eval_uid']},{ids['other_uid']}"
    path += "?" + urlencode({**jobs, "project": ids["project_uid"], **ids})
    body = json.dumps({"eval_uid": ids["eval_uid"], "active": False})
    return client.generic(method, path, body, "application/json", headers={"evalsvc-track-uid": ids["track_uid"]})


def walk(client, ids):
    """Yield each route's statuses, having checked that it showed and changed nothing."""
    before = stored()
    for route in ROUTES - PUBLIC:
        replies = [send(client, method, route, ids) for method in METHODS]
        assert not any(SECRET.encode() in reply.getvalue() for reply in replies), route
        yield route, {reply.status_code for reply in replies} - {405}
    assert stored() == before


@contextmanager
def noting_writes():
    """Reading every table after every request would take most of the time."""
    writes = []

    def note(execute, sql, *arguments):
        if not re.match(r'SELECT|SAVEPOINT|RELEASE|UPDATE "core_apikey" SET "last_used_at" = \S+ WHERE', sql.lstrip()):
            writes.append(sql)
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        yield writes


def attempts(client, routes, ids):
    """Yield the status of each request that a route takes, and whether it changed anything. Each is then undone."""
    before = stored()
    for route in sorted(routes):
        for method in METHODS:
            with transaction.atomic(), noting_writes() as writes:
                status = send(client, method, route, ids).status_code
                changed = bool(writes) and stored() != before
                transaction.set_rollback(True)
            if status != 405:
                yield method, route, status, changed


def test_without_a_key(victim):
    for route, statuses in walk(Client(), victim):
        assert statuses == {401} if route in API else statuses <= {302, 403, 404}, route


def test_with_the_owners_ingest_key(victim, api):
    for route, statuses in walk(Api(api.user, scope="ingest").client, victim):
        if route.endswith("/ingest/v1/traces"):
            assert statuses == {200}
        elif route in API and route.endswith("/feedback"):  # It takes the key, and finds no verdict in the body.
            assert statuses == {422}
        else:
            assert statuses == {403} if route in API else statuses <= {302, 403, 404}, route


@pytest.mark.parametrize("was_an_owner", [False, True], ids=["stranger", "removed"])
def test_from_outside_the_project(victim, api, outsider, was_an_owner):
    outsider.client.force_login(outsider.user)
    if was_an_owner:
        members.set_role(api.project, outsider.user, "owner")
        assert SECRET in outsider.client.get(f"/tracks/{victim['track_uid']}").text
        members.remove_member(api.project, outsider.user)

    for route, statuses in walk(outsider.client, victim):
        if route in ADMIN:
            assert statuses <= {302}, route
        elif route != "/password" and not (route in API and route.endswith(OWN_THINGS)):
            assert statuses == ({403} if route.startswith("/files/") else {404}), route


@pytest.mark.parametrize("scope", ["full", "read"])
def test_with_the_key_of_a_removed_member(victim, api, scope):
    leaver = colleague(api, "owner", scope)
    members.remove_member(api.project, leaver.user)

    assert {status for _, _, status, _ in attempts(leaver.client, API, victim)} == {401}


@pytest.mark.parametrize("scope", ["full", "read"])
@pytest.mark.parametrize("role", ["viewer", "member", "owner"])
def test_the_api_as_a_member(victim, api, role, scope):
    may_write = role != "viewer" and scope == "full"

    for method, route, status, changed in attempts(colleague(api, role, scope).client, API, victim):
        if may_write or method == "GET" or route.endswith(POSTS_THAT_READ):
            assert status in (200, 422), (method, route)
        else:
            assert status == 403, (method, route)
        assert may_write or not changed, (method, route)


@pytest.mark.parametrize("role", ["viewer", "member", "owner"])
def test_the_pages_as_a_member(victim, api, role):
    def may(method, route):
        if role == "owner" or route.endswith(PERSONAL):
            return True
        if route.endswith("/revoke"):  # The key is someone else's.
            return False
        if method == "GET" and not route.endswith(("/delete", "/remove", "/erase")):
            return True
        return role == "member" and not route.startswith("/projects/")

    for method, route, status, changed in attempts(signed_in(colleague(api, role).user), PAGES, victim):
        assert status in ((200, 302, 422) if may(method, route) else (403, 404)), (method, route)
        assert not changed or (may(method, route) and method == "POST"), (method, route)
