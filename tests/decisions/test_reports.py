"""Reports for a reviewer, read as GitHub and a CI server would read them."""

import json
import re
from functools import cache
from itertools import chain
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from evalsvc.cli.errors import CommandError
from evalsvc.cli.main import app
from evalsvc.cli.reports import markdown
from tests.decisions.kit import grounded, invented, numbered
from tests.decisions.test_outcomes import good, ruined
from tests.support.factories import jsonl

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [
    "<img src=x> <!-- &lt;",
    "[a](http://example.com) ![b](c) <http://example.com>",
    "https://example.com www.example.com me@example.com",
    "@team #12 GH-12 a/b#1 0123abcd :smile: $x$",
    r"a | b \| c \\| d \\",
    "`a` ``b ``` *c* _d_ ~~e~~",
    "1. a",
    "a\n\n# b\n::error::c ##[error]d",
    "::stop-commands::a",
    "\x00\x1b[2J\ufffe ]]> é😀",
]
# What GitHub links or renders in ordinary text, beyond CommonMark.
GITHUB_ACTS_ON = re.compile(r"[@#$]|://|www\.|GH-\d|[0-9a-f]{7}|:\w+:")
RUNNER_OBEYS = re.compile(r"^\s*::|##\[", re.MULTILINE)


@pytest.fixture
def evalsvc(tmp_path, monkeypatch):
    """The command in this process, which is far quicker."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(app, args, catch_exceptions=False)


@pytest.fixture(scope="module")
def key(server):
    return server.key("reports")


@pytest.fixture
def remote(server, key, monkeypatch):
    monkeypatch.setenv("EVALSVC_URL", server.url)
    monkeypatch.setenv("EVALSVC_API_KEY", key)


@pytest.fixture
def save(tmp_path):
    def write(name, rows, **about):
        rows = [row | {"row_id": number} for number, row in enumerate(rows)]
        (tmp_path / name).write_text(json.dumps({"rows": rows, **about}))

    return write


@pytest.fixture
def runs(save):
    """A baseline, and a candidate named for each outcome."""
    for name, spoiled in {"base": 0, "holds": 0, "inconclusive": 4, "regressed": 12}.items():
        rows = [ruined(good(number)) if number < spoiled else good(number) for number in range(12)]
        save(name, rows, params={"k": spoiled})


def inline_parts(report):
    return [token.children for token in PARSER.parse(report) if token.type == "inline"]


def assert_only_text(report):
    assert not {token.type for token in PARSER.parse(report)} & {"html_block", "fence", "ordered_list_open"}
    for part in chain(*inline_parts(report)):
        assert part.type in ("text", "code_inline")
        assert part.type == "code_inline" or not GITHUB_ACTS_ON.search(part.content)
    assert not RUNNER_OBEYS.search(report)


def shown(report):
    return ["".join(part.content for part in parts) for parts in inline_parts(report)]


def results(junit):
    """Each test case's name, with what became of it."""
    (suite,) = ElementTree.fromstring(junit)
    found = {case.get("name"): case[0].tag.replace("system-out", "passed") for case in suite}
    counts = [list(found.values()).count(result) for result in ("failure", "skipped")]
    assert [int(suite.get(name)) for name in ("tests", "failures", "skipped")] == [len(found), *counts]
    return found


@pytest.mark.parametrize(
    ("outcome", "gate", "result", "heading"),
    [
        ("holds", ["--tolerance=0.05"], "passed", "✅ Holds"),
        ("inconclusive", [], "skipped", "⚠️ Inconclusive"),
        ("inconclusive", ["--fail-on-regression"], "skipped", "⚠️ Inconclusive"),
        ("inconclusive", ["--tolerance=0.05"], "failure", "❌ Gate failed: inconclusive"),
        ("regressed", [], "skipped", "⚠️ Regressed"),
        ("regressed", ["--fail-on-regression"], "failure", "❌ Gate failed: regressed"),
    ],
)
def test_every_format_agrees_with_the_exit_status(evalsvc, runs, outcome, gate, result, heading):
    reports = [evalsvc("compare", "base", outcome, *gate, f"--format={name}") for name in ("junit", "markdown", "json")]
    as_junit, as_markdown, as_json = (report.stdout for report in reports)

    assert {report.exit_code for report in reports} == {int(result == "failure")}
    assert results(as_junit) == {"candidate": result}
    assert as_markdown.startswith(f"## {heading}")
    assert ("Worst losses" in as_markdown) == ("Losses" in as_junit) == (outcome != "holds")
    assert json.loads(as_json)["outcome"] == outcome


def test_several_candidates_are_ranked_and_any_of_them_fails_the_gate(evalsvc, runs):
    command = ("compare", "base", "holds", "regressed", "inconclusive", "--fail-on-regression")

    text, reply = evalsvc(*command), json.loads(evalsvc(*command, "--format=json").stdout)

    assert text.exit_code == 1
    assert text.stdout.index("4. regressed  k=12") < text.stdout.index("== holds against the baseline")
    assert "Gate failed: regressed: faithfulness is worse" in text.stderr
    assert "inconclusive: Inconclusive" in text.stderr
    assert [each["outcome"] for each in reply["comparisons"]] == ["holds", "regressed", "inconclusive"]
    assert len(reply["ranking"]["runs"]) == 4
    assert list(results(evalsvc(*command, "--format=junit").stdout).values()) == ["passed", "failure", "skipped"]
    assert evalsvc(*command, "--format=markdown").stdout.startswith("## ❌ Gate failed: regressed (1 of 3 candidates)")


def test_losses_of_a_retriever_alone_show_no_answers(evalsvc, save):
    for name, recall in {"before": 1, "after": 0}.items():
        save(name, [good(n) | {"response": None, "metrics": {"retrieval_recall": recall}} for n in range(8)])

    assert "| Row | Question | Change |\n" in evalsvc("compare", "before", "after", "--format=markdown").stdout


def test_with_no_gate_a_regression_heads_the_report(evalsvc, runs):
    report = evalsvc("compare", "base", "inconclusive", "regressed", "--format=markdown").stdout

    assert report.startswith("## ⚠️ Regressed")


def test_by_fails_a_ruined_group_that_a_gain_elsewhere_hides(evalsvc, save):
    for name, bad in {"before": "fares", "after": "pets"}.items():
        rows = [good(number) | {"metadata": {"topic": ("fares", "pets")[number % 2]}} for number in range(30)]
        save(name, [ruined(row) if row["metadata"]["topic"] == bad else row for row in rows])
    command = ("compare", "before", "after", "--fail-on-regression")

    by_topic = evalsvc(*command, "--by=topic")

    assert (evalsvc(*command).exit_code, by_topic.exit_code) == (0, 1)
    assert re.search(r"regressed +pets +15 +faithfulness worse \(-1.000\)", by_topic.stdout)
    assert "| regressed | pets | 15 |" in evalsvc(*command, "--by=topic", "--format=markdown").stdout
    with pytest.raises(CommandError, match="colour"):
        evalsvc(*command, "--by=colour")


@pytest.mark.parametrize("candidates", [["after"], ["after", "@team #1.json"]])
def test_users_text_stays_text_in_a_comparison(evalsvc, save, candidates):
    rows = [good(n) | {"user_input": f"{words} {n}", "metadata": {"@k": words}} for n, words in enumerate(MARKUP * 2)]
    save("before", rows)
    for name in candidates:
        save(name, [ruined(row) | {"response": row["user_input"]} for row in rows], params={"<b>": MARKUP[1]})

    @cache
    def report(name):
        return evalsvc("compare", "before", *candidates, "--by=@k", "--fail-on-regression", f"--format={name}")

    assert_only_text(report("markdown").stdout)
    assert f"{MARKUP[0]} 0" in shown(report("markdown").stdout)
    assert MARKUP[0] in "".join(ElementTree.fromstring(report("junit").stdout).itertext())
    assert not any(RUNNER_OBEYS.search(report(name).output) for name in ("text", "junit", "json"))
    assert json.dumps(MARKUP[7]) in json.dumps(json.loads(report("json").stdout))


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*"ab1 é。", *"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", "www", "GH-"]), max_size=12))
def test_any_text_reads_back_from_a_cell_or_a_bullet_as_it_was(pieces):
    words = " ".join("".join(pieces).split()).replace("##", "#").removeprefix("::") or "a"

    table = "\n".join(markdown.table([["left", "right"], [words, "end"]]))
    bullet = "\n".join(markdown.bullets([words]))

    assert_only_text(f"{table}\n{bullet}")
    assert shown(f"{table}\n{bullet}") == ["left", "right", words, "end", words]


def test_ordinary_prose_is_not_set_as_code():
    sentence = "context_recall isn't shown for 12% of the rows (-0.125, or 1,000), says 'Zoë'."

    assert markdown.text(sentence) == sentence


def test_the_longest_report_fits_a_comment_and_keeps_every_verdict(evalsvc, save):
    rows = [good(number) | {"user_input": f"{number} {'😀| ' * 500}", "response": "😀| " * 500} for number in range(8)]
    names = [f"run{number}" for number in range(19)]
    save("base", rows)
    for name in names:
        save(name, [ruined(row) | {"response": "|😀 " * 500} for row in rows])

    report = evalsvc("compare", "base", *names, "--format=markdown").stdout

    assert len(report.encode()) < 65_536
    assert report.count("| ⚠️ Regressed") == len(names)
    assert "cut short" in report.splitlines()[-1]


def test_eval_reports_its_gate_in_every_format(evalsvc, remote, tmp_path):
    (tmp_path / "rows.jsonl").write_bytes(jsonl([invented() | {"user_input": words} for words in MARKUP[:5]]))
    command = ("eval", "rows.jsonl", "--metrics=faithfulness,retrieval_mrr", "--name=@team <b>")
    gate = ("--require=faithfulness>=0.5", "--require=faithfulness<=0.5")

    reports = [evalsvc(*command, *gate, f"--format={name}") for name in ("junit", "markdown", "json")]
    as_junit, as_markdown, as_json = (report.stdout for report in reports)

    assert {report.exit_code for report in reports} == {1}
    assert list(results(as_junit).values()) == ["failure", "passed", "passed"]
    assert shown(as_markdown)[:2] == ["❌ Gate failed", "faithfulness is 0, and must be >= 0.5."]
    assert set(MARKUP[:5]) <= set(shown(as_markdown))
    assert shown(as_markdown)[-1].startswith("retrieval_mrr: It needs retrieved_context_ids")
    assert_only_text(as_markdown)
    assert json.loads(as_json)["checks"][0]["failure"] == "faithfulness is 0, and must be >= 0.5."
    assert results(evalsvc(*command, "--format=junit").stdout) == {"gate": "skipped"}


def test_latest_finds_a_baseline_to_compare_an_own_metric_with(evalsvc, remote, tmp_path):
    (tmp_path / "own.toml").write_text(
        '[metrics.birds]\nkind = "pattern"\npattern = "Penguin"\nhigher_is_better = false'
    )

    def score(make, branch):
        (tmp_path / "rows.jsonl").write_bytes(jsonl(numbered(make, 8)))
        options = ("--define=own.toml", "--metrics=birds", f"--param=branch={branch}", "--format=json")
        return json.loads(evalsvc("eval", "rows.jsonl", *options).stdout)["eval_uid"]

    older, newer, candidate = score(grounded, "main"), score(grounded, "main"), score(invented, "fix")
    none = evalsvc("latest", "--param=branch=next")
    run = evalsvc("compare", newer, older, candidate, "--metrics=birds", "--fail-on-regression", "--format=junit")

    assert evalsvc("latest", "--param=branch=main").stdout == f"{newer}\n"
    assert (none.exit_code, none.stdout) == (3, "")
    assert results(run.stdout) == {"rows.jsonl (run 2)": "passed", "rows.jsonl (run 3)": "failure"}
    assert "birds is worse by 1.000" in run.stderr
