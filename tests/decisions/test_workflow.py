"""The GitHub workflow in `examples/ci`."""

import os
import subprocess
from pathlib import Path

import yaml

from tests.decisions.kit import grounded, invented, numbered
from tests.support.factories import jsonl
from tests.support.server import EVALSVC, command_env, require

WORKFLOW = Path(__file__).parents[2] / "examples/ci/evalsvc.yml"


def run_step(name, folder, env):
    """As GitHub's runner does."""
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["evaluate"]["steps"]
    (script,) = [step["run"] for step in steps if step.get("name") == name]
    env = command_env({"PATH": f"{EVALSVC.parent}:{os.environ['PATH']}", "GITHUB_SHA": "0a1b2c3", **env})
    return subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=env, capture_output=True, text=True)


def test_actionlint_finds_no_fault():
    require("actionlint", "shellcheck")

    linted = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)

    assert (linted.returncode, linted.stdout) == (0, "")


def test_the_first_run_passes_and_a_worse_pull_request_fails_against_it(server, tmp_path):
    require("jq")
    remote = {"EVALSVC_URL": server.url, "EVALSVC_API_KEY": server.key("workflow")}

    def score(ref, make):
        (tmp_path / "answers.jsonl").write_bytes(jsonl(numbered(make, 8, reference=None)))
        run = run_step("Score and compare", tmp_path, remote | {"GITHUB_REF_NAME": ref})
        return run, (tmp_path / "report.md").read_text()

    first, report = score("main", grounded)
    assert first.returncode == 0, first.stderr
    assert "No completed job has branch=main." in first.stderr
    assert "Nothing was compared" in report

    worse, report = score("7/merge", invented)
    assert worse.returncode == 1, worse.stderr
    assert report.startswith("## ❌ Gate failed: regressed\n")


def test_a_refused_key_is_not_taken_for_the_first_run(server, tmp_path):
    summary = tmp_path / "summary.md"

    scoring = run_step("Score and compare", tmp_path, {"EVALSVC_URL": server.url, "EVALSVC_API_KEY": "revoked"})
    run_step("Post the report", tmp_path, {"GITHUB_STEP_SUMMARY": summary, "PULL_REQUEST": ""})

    assert scoring.returncode != 0
    assert scoring.stderr.count("Error:") == 1
    assert "did not finish" in summary.read_text()
