"""Gates, comparisons and dry runs from the terminal."""

import json
import re
from subprocess import CompletedProcess

import pytest
from typer.testing import CliRunner

from evalsvc.cli.connection import where_to_read
from evalsvc.cli.errors import CommandError
from evalsvc.cli.main import app
from evalsvc_sdk import Client
from tests.decisions.kit import grounded, invented, numbered
from tests.decisions.test_outcomes import good, ruined
from tests.support.factories import RowFactory, jsonl
from tests.support.server import run_cli

EMPTY = {"response": ""}


@pytest.fixture(scope="module")
def remote(server):
    return {"EVALSVC_URL": server.url, "EVALSVC_API_KEY": server.key("gates")}


@pytest.fixture
def evaluate(remote, tmp_path, monkeypatch):
    """In this process, which is far quicker. An error is raised, where the command would exit with 2."""
    monkeypatch.chdir(tmp_path)

    def run(rows, *options):
        (tmp_path / "rows.jsonl").write_bytes(jsonl(rows))
        ran = CliRunner().invoke(app, ["eval", "rows.jsonl", *options], env=remote, catch_exceptions=False)
        return CompletedProcess(options, ran.exit_code, ran.stdout, ran.stderr)

    return run


def failures(run):
    found = re.findall("Gate failed: (.*)", run.stderr)
    assert run.returncode == (1 if found else 0), run.stderr
    return found


def test_require_tests_each_mean_and_the_result_is_saved_all_the_same(evaluate, tmp_path):
    met = ["--require=faithfulness>=0.5", "--require=faithfulness <= .5"]
    missed = ["--require=faithfulness>=0.6", "--require=faithfulness<=0.4", "--require=context_recall>=0"]
    rows = numbered(RowFactory, 2, reference=None)

    assert failures(evaluate(rows, *met)) == []
    assert failures(evaluate(rows, *met, *missed, "--out=result.json")) == [
        "faithfulness is 0.5, and must be >= 0.6.",
        "faithfulness is 0.5, and must be <= 0.4.",
        "context_recall was not computed. It needs reference, which no row has.",
    ]
    assert (tmp_path / "result.json").exists()


def test_nulls_count_among_the_rows_that_carry_the_columns(evaluate):
    rows = [*numbered(grounded, 4), grounded() | EMPTY, *numbered(RowFactory, 5, retrieved_contexts=None)]
    gate = ["--metrics=faithfulness", "--require=faithfulness>=0.9"]

    assert failures(evaluate(rows, *gate)) == [
        "faithfulness is null on 1 of 5 rows (1 empty_input), more than --max-nulls 0.1."
    ]
    assert failures(evaluate(rows, *gate, "--max-nulls=0.2")) == []


@pytest.mark.parametrize(
    ("metric", "broken"), [("context_relevance", EMPTY), ("faithfulness", EMPTY | {"retrieved_contexts": None})]
)
def test_mostly_empty_answers_fail_even_where_the_metric_cannot_see_them(evaluate, metric, broken):
    rows = [grounded(), grounded() | broken, grounded() | broken]

    run = evaluate(rows, f"--metrics={metric}", f"--require={metric}>=0")

    assert failures(run) == ["The answer is empty on 2 of 3 rows."]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--require=honesty>=0.5"], "is not a metric"),
        (["--require=faithfulness"], "Quote it"),
        (["--require=faithfulness>=80"], "from 0 to 1"),
        (["--require=faithfulness>=0.5", "--metrics=context_recall"], "leaves out"),
        (["--max-nulls=nan"], "share from 0 to 1"),
    ],
)
def test_a_bad_gate_is_bad_input(evaluate, options, complaint):
    with pytest.raises(CommandError, match=complaint):
        evaluate([grounded()], *options)


def test_compare_gates_on_ids_and_on_files_with_no_server(remote, tmp_path):
    ids = {}
    empty = [row | EMPTY for row in numbered(grounded, 8)]
    with Client(*remote.values()) as client:
        for name, rows in {"good": numbered(grounded, 8), "bad": numbered(invented, 8), "empty": empty}.items():
            (tmp_path / "rows.jsonl").write_bytes(jsonl(rows))
            ids[name] = client.jobs.create(tmp_path / "rows.jsonl", metrics=["faithfulness"])["eval_uid"]
            client.jobs.wait(ids[name])
            with (tmp_path / name).open("wb") as file:
                client.jobs.download(ids[name], file)

    by_id = run_cli("compare", ids["good"], ids["bad"], "--fail-on-regression", env=remote)
    by_file = run_cli("compare", "good", "bad", "--fail-on-regression", cwd=tmp_path)
    broken = run_cli("compare", "good", "empty", "--fail-on-regression", cwd=tmp_path)

    assert failures(by_id) == failures(by_file) == ["faithfulness is worse by 1.000."]
    assert by_id.stdout == by_file.stdout
    assert re.search(r"faithfulness +1.000 +0.000 +-1.000 +\[-1.000, -1.000\] +8 +worse", by_id.stdout)
    assert "Most of the candidate's answers are empty." in failures(broken)
    assert failures(run_cli("compare", ids["good"], ids["bad"], env=remote)) == []
    assert failures(run_cli("compare", ids["bad"], ids["good"], "--fail-on-regression", env=remote)) == []


def test_an_inconclusive_comparison_says_so_and_fails_only_a_tolerance(tmp_path):
    rows = [good(number) | {"row_id": number} for number in range(8)]
    for name, spoiled in {"before": 0, "after": 4}.items():
        saved = [ruined(row) if row["row_id"] < spoiled else row for row in rows]
        (tmp_path / name).write_text(json.dumps({"rows": saved}))

    lenient, strict = (
        run_cli("compare", "before", "after", gate, cwd=tmp_path)
        for gate in ("--fail-on-regression", "--tolerance=0.1")
    )

    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert "Inconclusive" in lenient.stderr
    assert "passed" not in lenient.stderr
    assert "Losses: 4" in lenient.stdout
    assert "faithfulness may be worse by as much as" in failures(strict)[0]


@pytest.mark.parametrize(
    ("baseline", "complaint"),
    [
        ("missing.json", "Cannot read"),
        ("other.json", "is not a result.json"),
        ("00000000-0000-0000-0000-000000000000", "not one of each"),
    ],
)
def test_compare_names_what_it_cannot_read(tmp_path, baseline, complaint):
    (tmp_path / "other.json").write_text('{"rows": [1]}')

    run = run_cli("compare", baseline, "other.json", cwd=tmp_path)

    assert (run.returncode, run.stdout) == (2, "")
    assert complaint in run.stderr


def test_a_dry_run_checks_the_file_and_makes_no_job(evaluate, remote):
    with Client(*remote.values()) as client:
        jobs = list(client.jobs.list())
        valid = evaluate(numbered(RowFactory, 3), "--dry-run", "--metrics=faithfulness")
        with pytest.raises(CommandError, match="user_input=question"):
            evaluate([{"question": "q", "response": "a"}], "--dry-run")
        assert list(client.jobs.list()) == jobs

    assert valid.returncode == 0
    assert re.search(r"Planned\n  faithfulness\n.*judge calls +6\n", valid.stdout, re.DOTALL)


def test_compare_explains_the_empty_baseline_of_a_first_run():
    with pytest.raises(CommandError, match="no baseline yet"):
        CliRunner().invoke(app, ["compare", "", "candidate.json"], catch_exceptions=False)


@pytest.mark.parametrize(
    ("url", "said"),
    [("http://ci:secret@127.0.0.1:9/api/", "at http://127.0.0.1:9/jobs/17"), ("", "set EVALSVC_URL")],
)
def test_eval_says_where_the_job_can_be_read(monkeypatch, url, said):
    monkeypatch.setenv("EVALSVC_URL", url)

    assert said in where_to_read("17")
