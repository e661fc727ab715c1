"""`evaluate` with no URL, and the example that the README shows."""

import re
import subprocess
import sys

import psutil
import pytest

from evalsvc_sdk import ConfigurationError, evaluate
from evalsvc_sdk.experiments.service import embedded
from tests.support.server import command_env
from tests.support.stub import ROOT

SCRIPT = ROOT / "examples/retrieval/rank_settings.py"


def test_the_example_ranks_three_settings_with_no_server_and_no_model(server, tmp_path):
    # The server's store saves making one. With an empty folder of models, any use of one would fail.
    env = command_env({"EVALSVC_DATA_DIR": server.env["EVALSVC_DATA_DIR"], "EVALSVC_MODEL_DIR": tmp_path})

    run = subprocess.run([sys.executable, SCRIPT], env=env, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    assert run.returncode == 0, run.stderr
    assert re.findall(r"(fields=.*stem=\w+) .* (best|worse)$", run.stdout, re.MULTILINE)[:3] == [
        ("fields=title text, stem=True", "best"),
        ("fields=title text, stem=False", "worse"),
        ("fields=title, stem=False", "worse"),
    ]
    readme = (ROOT / "README.md").read_text()
    assert all(line in readme for line in SCRIPT.read_text().splitlines()[-2:] + run.stdout.splitlines()[1:5])


def test_the_service_is_started_once_and_again_when_a_setting_changes(server, monkeypatch):
    def score():
        data = [{"user_input": "Why?", "reference_context_ids": [1]}]
        return evaluate(data, lambda question: {"ids": [1]}, progress=False).summary["retrieval_recall"]["mean"]

    def services():
        return [child for child in psutil.Process().children() if "attach" in child.cmdline()]

    monkeypatch.setenv("EVALSVC_DATA_DIR", server.env["EVALSVC_DATA_DIR"])
    try:
        assert score() == 1
        [first] = services()
        assert score() == 1
        assert services() == [first]

        monkeypatch.setenv("EVALSVC_DATABASE_URL", "nonsense")
        with pytest.raises(ConfigurationError, match=r"did not start.*EVALSVC_DATABASE_URL"):
            score()
        assert services() == []
    finally:
        embedded.stop()
