"""Walks every route in the URL configuration as someone who must get nothing from it."""

import json
import re
from urllib.parse import urlencode

import pytest
from django.apps import apps
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.test import Client
from django.urls import get_resolver

from tests.support.api import Api
from tests.support.factories import RowFactory
from tests.support.otlp import rag_trace, trace_id

SECRET = "classified"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
PUBLIC = {"/healthz", "/readyz", "/api/schema", "/api/docs", "/admin/login/", "/login", "/logout"}
# The routes that take no id, because they list or create the caller's own things.
OWN_THINGS = ("/jobs", "/oneshot/estimate", "/tracks", "/keys", "/password")
ROUTES = [simplify_regex(pattern) for _, pattern, *_ in extract_views_from_urlpatterns(get_resolver().url_patterns)]


def is_api(route):
    return "/v1/eval/" in route


@pytest.fixture
def victim(track):
    """Real ids for every parameter that a route takes. A new parameter fails the walk until it is added here."""
    row = RowFactory(user_input=SECRET)
    spans = rag_trace(row=row)
    track.api.patch(track.path, {"name": SECRET})
    track.score(spans)
    job = track.api.score([row], name=SECRET)
    rule = track.api.post(f"{track.path}/alerts", {"url": f"http://127.0.0.1:9/{SECRET}"}).json()
    return {
        "eval_uid": job["eval_uid"],
        "track_uid": track.uid,
        "trace_id": trace_id(spans),
        "alert_uid": rule["alert_uid"],
        "row_id": "0",
        "prefix": track.api.user.keys.get().prefix,
        "name": job["result_path"],
    }


def stored():
    models = (model for app in ("core", "oneshot", "tracking") for model in apps.get_app_config(app).get_models())
    # A key's use is noted even when what it asks for is refused.
    return {model: [row | {"last_used_at": None} for row in model.objects.order_by("pk").values()] for model in models}


def walk(client, ids):
    """Yield each route's statuses, having checked that it showed and changed nothing."""
    before = stored()
    for route in set(ROUTES) - PUBLIC:
        path = re.sub(r"<(?:\w+:)?(\w+)>", lambda m, route=route: "1" if "/admin/" in route else ids[m[1]], route)
        path += "?" + urlencode({"baseline": ids["eval_uid"], "candidate": ids["eval_uid"], **ids})
        body = {"eval_uid": ids["eval_uid"], "active": False}
        options = {"content_type": "application/json", "headers": {"evalsvc-track-uid": ids["track_uid"]}}
        replies = [client.generic(method, path, json.dumps(body), **options) for method in METHODS]
        assert not any(SECRET.encode() in reply.getvalue() for reply in replies), route
        yield route, {reply.status_code for reply in replies} - {405}
    assert stored() == before


def test_without_a_key(victim):
    for route, statuses in walk(Client(), victim):
        assert statuses == {401} if is_api(route) else statuses <= {302, 403, 404}, route


def test_with_the_owners_ingest_key(victim, api):
    for route, statuses in walk(Api(api.user, scope="ingest").client, victim):
        if route.endswith("/ingest/v1/traces"):
            assert statuses == {200}
        else:
            assert statuses == {403} if is_api(route) else statuses <= {302, 403, 404}, route


def test_as_another_tenant(victim, outsider):
    outsider.client.force_login(outsider.user)

    for route, statuses in walk(outsider.client, victim):
        if "/admin/" in route:
            assert statuses <= {302}, route
        elif route != "/" and not route.endswith(OWN_THINGS):
            assert statuses == ({403} if route.startswith("/files/") else {404}), route
