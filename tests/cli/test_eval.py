import json
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from importlib.metadata import version

import pytest

from evalsvc.cli.demo.run import show_demo
from evalsvc.cli.unused_imports import UNUSED_OF_OPENAI
from evalsvc.scoring.metrics import STANDARD
from evalsvc_sdk import Client
from tests.support.server import EVALSVC, command_env, migrated, run_cli

CONTEXT = "Refunds take 30 days."
GOOD = {"user_input": "How long do refunds take?", "response": CONTEXT, "retrieved_contexts": [CONTEXT]}
INVENTED = GOOD | {"response": "Penguins deliver parcels."}
# The judge answers this row with errors, and the retries keep its job running.
STUCK = {"user_input": "Why?", "response": "[[judge-fails]]"}


@pytest.fixture(scope="module")
def remote(server):
    return {"EVALSVC_URL": server.url, "EVALSVC_API_KEY": server.key("eval")}


@pytest.fixture
def embedded(judge, tmp_path):
    return {"EVALSVC_DATA_DIR": migrated(tmp_path / "data"), **judge.env}


@pytest.fixture
def client(remote):
    with Client(remote["EVALSVC_URL"], remote["EVALSVC_API_KEY"]) as client:
        yield client
        for job in client.jobs.list():
            client.jobs.delete(job["eval_uid"])


@pytest.fixture
def dataset(tmp_path):
    def write(*rows):
        path = tmp_path / "answers.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        return path

    return write


def error_of(run):
    assert (run.returncode, run.stdout) == (2, "")
    assert "Traceback" not in run.stderr
    return run.stderr


def interrupt(path, env):
    """Press Ctrl-C once the job has started. Returns its id and the last words of the command."""
    with subprocess.Popen(
        [EVALSVC, "eval", path],
        env=command_env(env),
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        uid = next(line for line in process.stderr if line.startswith("Started job")).split()[-1]
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 2
    return uid, message


def test_the_report_is_whole_on_a_narrow_terminal(dataset, remote, client, tmp_path):
    path, out = dataset(GOOD, INVENTED | {"ground_truth": "g"}), tmp_path / "result.json"
    options = ["--out", out, "--name", "Refunds", "--metrics", "faithfulness, context_recall"]
    run = run_cli("eval", path, *options, env=remote | {"COLUMNS": 20})

    [job] = client.jobs.list()
    assert run.returncode == 0
    assert json.loads(out.read_text()) == client.jobs.result(job["eval_uid"])
    assert run.stdout.startswith(f"Job    {job['eval_uid']}\nName   Refunds\nJudge  openai: stub,")
    assert "\nfaithfulness         0.500  0.100  0.500  0.900        2/2\n" in run.stdout
    assert "context_recall: It needs reference" in run.stdout
    assert "rename `ground_truth` to `reference`" in run.stdout
    assert re.findall(r"(\S+)  row_id (\d)", run.stdout) == [("0.000", "1"), ("1.000", "0")]
    assert "Scored 2 of 2 rows" in run.stderr


def test_text_from_the_dataset_stays_text(dataset, remote, client):
    path = dataset(GOOD | {"response": "[/bold] :smile: \x1b[2J\x9b\u202e café\nJob fake"})
    run = run_cli("eval", path, "--name", "\x1b]0;title\x07", env=remote | {"PYTHONIOENCODING": "ascii"})
    assert "    A: [/bold] :smile: ?[2J?? caf? Job fake\n" in run.stdout
    assert "Name   ?]0;title?\n" in run.stdout


def test_a_job_without_scores_has_no_worst_rows(dataset, remote, client):
    run = run_cli("eval", dataset({"user_input": "Why?", "response": ""}), env=remote)
    assert re.search(r"response_relevancy( +-){4} +0/1", run.stdout)
    assert "Worst" not in run.stdout


def test_a_remote_job_does_not_load_django(dataset, remote, client):
    run = run_cli("eval", dataset(GOOD), env=remote | {"PYTHONPROFILEIMPORTTIME": 1})
    modules = {line.split()[-1] for line in run.stderr.splitlines() if line.startswith("import time")}
    assert run.returncode == 0
    assert modules & {"httpx", "django", "ragas"} == {"httpx"}


def test_every_problem_of_a_bad_file_is_listed(dataset, remote, tmp_path):
    out = tmp_path / "result.json"
    path = dataset({"question": "q", "response": "a"}, GOOD, GOOD | {"reference": 3})
    heading, first, second = error_of(run_cli("eval", path, "--out", out, env=remote)).splitlines()
    assert heading == f"Error: {path} was refused:"
    assert first.startswith("  line 1: The required column `user_input` is missing")
    assert second.startswith("  line 3: `reference` must be a string")
    assert not out.exists()


def test_a_failure_leaves_an_earlier_result_alone(dataset, remote, tmp_path):
    out = tmp_path / "result.json"
    out.write_text("earlier")
    assert "'truth' is not a metric" in error_of(
        run_cli("eval", dataset(GOOD), "--metrics", "truth", "--out", out, env=remote)
    )
    assert out.read_text() == "earlier"


@pytest.mark.parametrize("out", ["missing/result.json", ".", "answers.jsonl"])
def test_a_bad_output_path_is_found_before_the_upload(dataset, remote, client, tmp_path, out):
    assert "--out" in error_of(run_cli("eval", dataset(GOOD), "--out", out, env=remote, cwd=tmp_path))
    assert list(client.jobs.list()) == []


def test_a_missing_file_or_key_is_named(dataset, remote, tmp_path):
    assert "no file at" in error_of(run_cli("eval", tmp_path / "absent.jsonl", env=remote))
    assert "EVALSVC_API_KEY" in error_of(run_cli("eval", dataset(GOOD), env=remote | {"EVALSVC_API_KEY": ""}))


def test_ctrl_c_leaves_a_remote_job_running(dataset, remote, client):
    uid, message = interrupt(dataset(STUCK), remote)
    assert f"Job {uid} is still running" in message
    assert client.jobs.get(uid)["status"] in ("pending", "processing")


def test_the_locked_openai_is_the_one_whose_types_are_skipped():
    """After `make lock` has changed it, name the new version there. The tests of the command then try it."""
    assert list(UNUSED_OF_OPENAI) == [version("openai")]


def test_without_a_url_the_command_scores_the_file_itself(dataset, embedded, tmp_path):
    out = tmp_path / "result.json"
    run = run_cli("eval", dataset(GOOD, INVENTED), "--out", out, env=embedded)
    assert run.returncode == 0, run.stderr
    assert [row["metrics"]["faithfulness"] for row in json.loads(out.read_text())["rows"]] == [1, 0]


def test_ctrl_c_cancels_an_embedded_job(dataset, embedded):
    uid, message = interrupt(dataset(STUCK), embedded)
    assert f"Job {uid} was cancelled" in message
    [database] = embedded["EVALSVC_DATA_DIR"].glob("*.sqlite3")
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT status, error FROM oneshot_job").fetchall() == [("failed", "cancelled")]


def test_the_demo_uploads_once_and_reports_every_time(server, capsys):
    key = server.key("demo")
    show_demo(server.url, key)
    report = capsys.readouterr().out
    show_demo(server.url, key)

    with Client(server.url, key) as client:
        [job] = client.jobs.list()
    assert capsys.readouterr().out == report
    for metric in STANDARD:
        assert re.search(rf"^{metric} +{job['summary'][metric]['mean']:.3f} ", report, re.MULTILINE)


def test_no_reuse_judges_again(remote, client, dataset):
    path = dataset({"user_input": "Is it reused?", "response": "Only if that is allowed."})

    for flags in ([], ["--no-reuse"], []):
        run_cli("eval", path, *flags, env=remote)

    assert [job["usage"]["cells_reused"] for job in client.jobs.list()] == [1, 0, 0]


def test_a_url_with_no_key_offers_both_ways_out(remote, dataset):
    error = error_of(run_cli("eval", dataset(GOOD), env=remote | {"EVALSVC_API_KEY": ""}))

    assert "Set EVALSVC_API_KEY" in error
    assert "unset" in error


def test_a_spreadsheet_is_gated_on_a_house_rule(remote, client, tmp_path):
    (tmp_path / "answers.csv").write_text("Question;Answer\nHow long?;30 days [1].\nWhy?;Because.\n")
    (tmp_path / "rules.toml").write_text("[metrics.cites]\nkind = 'pattern'\npattern = '\\[\\d+\\]'\n", "utf-8-sig")
    flags = "--column user_input=Question --column response=Answer --param k=3 --define rules.toml --require cites>=0.9"

    ran = run_cli("eval", "answers.csv", *flags.split(), env=remote, cwd=tmp_path)

    assert ran.returncode == 1, ran.stderr
    assert "cites is 0.5, and must be >= 0.9." in ran.stderr
    assert [job["params"] for job in client.jobs.list()] == [{"k": 3}]
