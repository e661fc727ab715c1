"""Run by `make test-wheels`, which installs each wheel in a new environment under WHEELS_INSTALLED_IN."""

import json
import os
import re
import subprocess
from pathlib import Path

import httpx
import pytest

from benchmarks.harness.service import sign_in
from evalsvc.scoring.metrics import STANDARD
from tests.support import server as commands
from tests.support.factories import RowFactory, jsonl

INSTALLED = Path(os.environ["WHEELS_INSTALLED_IN"])


@pytest.fixture(autouse=True)
def users_project(tmp_path, monkeypatch):
    """The installed command runs in a folder whose own modules and templates have the same names as ours."""
    for name in ("dashboard.py", "oneshot.py", "tracking/__init__.py", "templates/base.html"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("raise SystemExit('the wrong file was loaded')")
    (tmp_path / "answers.jsonl").write_bytes(jsonl([RowFactory()]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(commands, "EVALSVC", INSTALLED / "server/bin/evalsvc")


def test_eval_scores_a_file_on_the_embedded_judge(tmp_path):
    run = commands.run_cli("eval", "answers.jsonl", "--out", "result.json", env={"EVALSVC_DATA_DIR": tmp_path / "data"})

    assert run.returncode == 0, run.stderr
    assert json.loads(Path("result.json").read_text())["summary"].keys() == set(STANDARD)


def test_serve_shows_the_demo_on_styled_pages_and_the_sdk_alone_talks_to_it(tmp_path, judge):
    with (
        commands.running_server(tmp_path / "data", judge.env, "--demo") as server,
        httpx.Client(base_url=server.url) as browser,
    ):
        printed = commands.read_demo(server)
        sign_in(browser, "demo", printed["Password"])
        page = browser.get(f"{printed['Job']}/rows/0").text
        static = re.findall(r'"(/static/[^"]+)"', page)
        assets = {path: browser.get(path).status_code for path in ["/api/schema", *static]}

        script = "from evalsvc_sdk import Client, instrument; print(*(job['status'] for job in Client().jobs.list()))"
        env = commands.command_env({"EVALSVC_URL": server.url, "EVALSVC_API_KEY": printed["API key"]})
        listed = subprocess.check_output([INSTALLED / "sdk/bin/python", "-c", script], env=env, text=True)

    assert "Skerry Island" in page
    assert "/static/dashboard/style.css" in assets
    assert set(assets.values()) == {200}
    assert listed == "completed\n"


def test_the_sdk_alone_ranks_the_shipped_example_with_the_command_on_path(tmp_path):
    [script] = INSTALLED.glob("server/lib/*/site-packages/evalsvc/examples/retrieval/rank_settings.py")
    env = commands.command_env({"EVALSVC_DATA_DIR": tmp_path / "data", "PATH": INSTALLED / "server/bin"})

    table = subprocess.check_output([INSTALLED / "sdk/bin/python", script], env=env, text=True)

    assert table.startswith("3 runs on 50 questions")


def test_the_sdk_brings_none_of_the_servers_libraries():
    installed = {path.name for path in INSTALLED.glob("sdk/lib/*/site-packages/*")}

    assert "evalsvc_sdk" in installed
    assert not installed & {"django", "ragas", "numpy", "pandas", "pydantic", "evalsvc"}
