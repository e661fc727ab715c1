from contextlib import nullcontext

import pytest
from django.db import connection

from benchmarks.harness.servers import Postgres
from evalsvc.core.work import judging
from evalsvc.scoring.judges.provider.retries import RetryPolicy
from tests.settings import ON_POSTGRES
from tests.support.api import Api
from tests.support.factories import UserFactory
from tests.support.server import require, running_server
from tests.support.stub import stub_judge
from tests.support.track import TrackApi

# These files take longest, so they start first, and the short ones fill the gaps at the end.
LONGEST = {"faults", "browser", "serve", "live", "releases", "clients", "generated_requests", "embedded_judge", "eval"}


def pytest_collection_modifyitems(items):
    items.sort(key=lambda test: test.path.stem.removeprefix("test_") not in LONGEST)
    if ON_POSTGRES:
        items[:] = [test for test in items if {"db", "transactional_db"} & set(test.fixturenames)]


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each process has a database to itself: SQLite in memory, or a PostgreSQL server of its own."""
    require(*Postgres.PROGRAMS if ON_POSTGRES else ())
    with Postgres() if ON_POSTGRES else nullcontext() as server:
        if server:
            connection.settings_dict["PORT"] = server.port
        yield


@pytest.fixture(scope="session")
def judge():
    with stub_judge() as stub:
        yield stub
        judging.close()


@pytest.fixture(scope="session")
def server(judge, tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server"), judge.env) as running:
        yield running


@pytest.fixture
def service(db, settings, judge, tmp_path, monkeypatch):
    """The service in this process, with an empty store. Work waits until a test calls `work()`."""
    settings.JUDGE = judge.config()
    files = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = {**settings.STORAGES, "default": files}
    monkeypatch.setattr("evalsvc.scoring.engine.DEFAULT_RETRIES", RetryPolicy(waits=(0.01, 0.01)))
    judge.reset()


@pytest.fixture
def api(service):
    return Api(UserFactory())


@pytest.fixture
def outsider(service):
    return Api(UserFactory())


@pytest.fixture
def track(api, settings):
    settings.TRACE_GRACE_SECONDS = 0
    return TrackApi(api)
