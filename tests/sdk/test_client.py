"""The client against servers that misbehave."""

import re
import subprocess
import sys

import pytest

from evalsvc_sdk import ApiError, Client, ConfigurationError, NetworkError

HANG_UP = (None, None)
COMPLETED = (200, {"status": "completed"})


@pytest.fixture
def client(scripted):
    with Client(scripted.url, "key") as client:
        yield client


def link_to(url):
    return 200, {"result": {"files": {"result.json": url}}}


def test_waiting_rides_out_an_outage(scripted, client):
    scripted.replies = [HANG_UP, (502, "<h1>Bad Gateway</h1>"), (429, {"detail": "Slow down."}), COMPLETED]
    assert client.jobs.wait("uid") == {"status": "completed"}


def test_waiting_gives_up_on_a_long_outage(dead_url):
    with Client(dead_url, "key") as client, pytest.raises(NetworkError, match=dead_url):
        client.jobs.wait("uid", max_outage=0.05)


@pytest.mark.parametrize(("status", "advice"), [(200, "URL"), (302, "URL"), (413, "smaller files"), (502, "down")])
def test_a_web_page_is_not_taken_for_a_reply(scripted, client, status, advice):
    scripted.replies = [(status, "<html>")]
    with pytest.raises(ApiError, match=f"answered {status}.*{advice}"):
        client.jobs.get("uid")


def test_the_key_is_not_sent_to_a_signed_link(scripted, client):
    scripted.replies = [link_to(f"{scripted.url}/file?signature=a%2Fb"), (200, {"rows": []})]
    assert client.jobs.result("uid") == {"rows": []}
    assert scripted.requests == [("/api/v1/eval/oneshot/results", "Bearer key"), ("/file?signature=a%2Fb", None)]


def test_a_refused_download_does_not_show_the_signature(scripted, client):
    scripted.replies = [link_to(f"{scripted.url}/file?signature=secret"), (403, "<Error/>")]
    with pytest.raises(ApiError) as caught:
        client.jobs.result("uid")
    assert str(caught.value) == f"The download failed: {scripted.url} answered 403 Forbidden."


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_traffic_skips_an_ambient_proxy(scripted, dead_url, monkeypatch, host):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, dead_url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    url = f"http://{host}:{scripted.server_port}"
    scripted.replies = [link_to(f"{url}/file"), (200, {"rows": []})]
    with Client(url, "key") as client:
        assert client.jobs.result("uid") == {"rows": []}


@pytest.mark.parametrize(
    ("url", "key", "named"),
    [
        (None, "key", "Set EVALSVC_URL"),
        ("http://127.0.0.1", None, "Set EVALSVC_API_KEY"),
        ("127.0.0.1:8000", "key", "server's root"),
        ("http://127.0.0.1:port", "key", "server's root"),
        ("http://127.0.0.1", "\u201ckey\u201d", "API key"),
    ],
)
def test_bad_settings_are_named(url, key, named):
    with pytest.raises(ConfigurationError, match=named):
        Client(url, key)


@pytest.mark.parametrize("path", ["", "/", "/api", "/api/v1/eval/", "/v1/eval"])
def test_the_url_may_end_in_the_base_path(scripted, path):
    scripted.replies = [COMPLETED]
    with Client(f"{scripted.url}/prefix{path}", "key") as client:
        client.jobs.get("uid")
    assert scripted.requests == [("/prefix/api/v1/eval/oneshot/jobs/uid", "Bearer key")]


def test_the_sdk_imports_nothing_of_the_server():
    check = "import sys, evalsvc_sdk; print({'evalsvc', 'django', 'opentelemetry'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_evaluate_imports_no_heavy_library():
    heavy = "{'evalsvc', 'numpy', 'opentelemetry', 'pandas', 'pydantic'}"
    check = f"import sys; from evalsvc_sdk import evaluate, rank; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


@pytest.mark.parametrize(("name", "fields"), [("rows.jsonl", [b"reuse"]), ("rows.xlsx", [b"reuse", b"format"])])
def test_only_another_format_adds_a_field_to_an_upload(scripted, client, tmp_path, name, fields):
    (tmp_path / name).write_text("")
    scripted.replies = [COMPLETED]
    client.jobs.create(tmp_path / name)
    assert re.findall(rb' name="(\w+)"', scripted.body) == [*fields, b"file"]


def test_an_id_of_two_dots_cannot_delete_the_job_or_track_above_it(scripted, client):
    scripted.replies = [(200, {"message": "Deleted"})] * 2

    client.alerts.delete("uid", "..")
    client.jobs.reviews("uid").delete("..")

    paths = [path.removeprefix("/api/v1/eval") for path, _ in scripted.requests]
    assert paths == ["/tracks/uid/alerts/%2E%2E", "/oneshot/jobs/uid/reviews/%2E%2E"]
