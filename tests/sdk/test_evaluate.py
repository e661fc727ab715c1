"""`evaluate` against the real server."""

import asyncio
import json
import sqlite3
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy
import pandas
import pytest

from evalsvc_sdk import ApiError, Client, ConfigurationError, EvalsvcError, NetworkError, evaluate, rank
from evalsvc_sdk.experiments import service
from evalsvc_sdk.experiments.answers import UnusableAnswerError, columns_of
from evalsvc_sdk.jobs import Jobs

RECALL = "retrieval_recall"
QUESTIONS = [{"user_input": f"Question {number}?", "reference_context_ids": [number]} for number in range(10)]


def number_of(question):
    return int(question.removeprefix("Question ").removesuffix("?"))


def right(question):
    return {"response": "An answer.", "ids": [number_of(question)]}


def wrong(question):
    return {"response": "An answer.", "ids": ["other"]}


def never_called(question):
    pytest.fail("The app was called.")


def failing_on(*numbers):
    def app(question):
        if number_of(question) in numbers:
            raise RuntimeError("The index is down.")
        return right(question)

    return app


def recalls(result):
    return [row["metrics"][RECALL] for row in result.rows]


def run(app, data=QUESTIONS, **options):
    return evaluate(data, app, **{"metrics": [RECALL], "progress": False} | options)


@pytest.fixture(autouse=True)
def _settings(server, key, monkeypatch, tmp_path):
    monkeypatch.setenv("EVALSVC_URL", server.url)
    monkeypatch.setenv("EVALSVC_API_KEY", key)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture(scope="module")
def key(server):
    return server.key("experimenter")


@pytest.fixture(scope="module")
def good(server, key):
    return run(right, params={"index": "new"}, url=server.url, api_key=key)


def kept_answers(folder):
    return list(folder.glob("evalsvc-answers-*"))


def test_answers_are_scored_by_the_judge_and_kept_with_their_extras(tmp_path, capsys):
    def bot(question):
        response = "Refunds take 30 days." if "refund" in question else "Penguins deliver parcels."
        return {"answer": response, "contexts": ["Refunds take 30 days."], "tokens": numpy.int64(7)}

    result = evaluate(["How long do refunds take?", "Who delivers?"], bot, metrics=["faithfulness"], params={"k": 3})
    frame = result.to_pandas()

    assert (result.job["name"], result.job["params"]) == ("bot", {"k": 3})
    assert list(frame["faithfulness"]) == [1, 0]
    assert list(frame["tokens"]) == [7, 7]
    assert (frame["latency_ms"] >= 0).all()
    assert "Who delivers?" in repr(result).partition("Worst rows by faithfulness")[2]
    assert "Answering" in capsys.readouterr().err
    assert kept_answers(tmp_path) == []


@pytest.mark.parametrize("kind", ["csv", "xlsx", "DataFrame", "DataFrame of text"])
def test_a_file_and_a_frame_are_read_alike(tmp_path, kind):
    frame = pandas.DataFrame({"Q": ["Question 1?", "Question 2?"], "Gold": [["1", "9"], None], "code": ["007", "N/A"]})
    frame.to_csv(csv := tmp_path / "questions.csv", index=False, sep=";")
    data = {"csv": csv, "DataFrame": frame.set_index("code")}.get(kind)
    if kind == "xlsx":
        frame.to_excel(data := tmp_path / "questions.xlsx", index=False)
    elif kind == "DataFrame of text":
        data = pandas.read_csv(csv, sep=";", dtype=str, keep_default_na=False)

    result = run(right, data, columns={"user_input": "Q", "reference_context_ids": "Gold"})

    assert recalls(result) == [0.5, None]
    assert list(result.to_pandas()["code"]) == ["007", "N/A"]


def test_what_pandas_made_of_a_files_cells_is_read_as_the_file_would_be():
    frame = pandas.DataFrame(
        {"Q": ["Question 1?", "Question 2?"], "Gold": [42, None], "Docs": [1, None], "Answerable": ["yes", "no"]}
    )
    frame["when"], frame["answer"] = pandas.to_datetime(["2024-01-31", None]), "An old one."

    result = run(right, frame, columns={"user_input": "q", "reference": "gold", "reference_context_ids": "docs"})

    assert [row["reference"] for row in result.rows] == ["42", None]
    assert [row["metadata"]["Answerable"] for row in result.rows] == [True, False]
    assert (recalls(result), result.warnings) == ([1, None], [])


def test_contexts_may_be_a_frame_and_one_without_an_id_is_a_null_that_gates_count():
    def app(question):
        found = pandas.DataFrame({"id": [number_of(question)], "text": ["A page."]})
        return {"contexts": found if number_of(question) else [*found.to_dict("records"), "From the web."]}

    result = run(app, QUESTIONS[:3])

    assert recalls(result) == [None, 1, 1]
    assert result.rows[1]["retrieved_contexts"] == ["A page."]
    with pytest.raises(AssertionError, match="null on 1 of 3 rows"):
        result.assert_passes(f"{RECALL}>=0.9")


def test_failing_rows_count_against_the_app_and_lose_nothing_else():
    release = threading.Event()

    def app(question):
        number = number_of(question)
        if number == 1:
            raise SystemExit("gave up")
        if number == 2:
            release.wait()
        odd = {3: None, 4: 42, 5: {"response": "An answer.", "ids": [1.5]}, 6: {"contexts": ["a"] * 1001}}
        return odd.get(number, right(question))

    result = run(app, timeout=1)
    release.set()

    assert recalls(result) == [1, 0, 0, 0, 0, 0, 0, 1, 1, 1]
    assert list(result.errors) == [1, 2, 3, 4, 5, 6]
    assert isinstance(result.errors[2], TimeoutError)
    assert result.job["analysis"]["empty_answers"] == 6
    assert "The app failed on 6 of 10 rows" in repr(result)
    assert result.to_pandas()["app_error"][1] == "SystemExit: gave up"
    with pytest.raises(AssertionError, match="failed on 6 of 10 rows, more than max_nulls"):
        result.assert_passes(f"{RECALL}>=0")


def test_an_app_that_always_fails_scores_nothing_of_an_earlier_run():
    data = [
        row | right(row["user_input"]) | {"retrieved_context_ids": row["reference_context_ids"]} for row in QUESTIONS
    ]

    result = run(failing_on(*range(10)), data)

    assert {(row["response"], row["metrics"][RECALL]) for row in result.rows} == {("", 0)}


def test_the_app_cannot_change_what_it_is_held_to():
    @dataclass
    class Output:
        ids: list
        reference_context_ids: list

    result = run(lambda question: Output(["mine"], ["mine"]), metrics=None)

    assert set(recalls(result)) == {0}
    assert result.rows[0]["metadata"]["app.reference_context_ids"] == ["mine"]


def test_further_parameters_get_columns_and_the_datas_own_retrieval_is_named():
    data = [QUESTIONS[0] | {"retrieved_context_ids": [0], "locale": "de", "k": 9}]

    result = run(lambda question, locale, k=3: f"{locale} {k}", data)

    assert result.rows[0]["response"] == "de 3"
    assert "the data's own `retrieved_context_ids` were scored" in repr(result)


def test_a_default_that_hides_a_column_is_warned_of():
    result = run(lambda question, tenant=None: right(question), [QUESTIONS[0] | {"tenant": "north"}])

    assert "not given the column `tenant`" in result.warnings[0]


@pytest.mark.parametrize("ids", [{1, 2}, b"12"])
def test_ids_that_would_be_misread_are_not_used(ids):
    with pytest.raises(UnusableAnswerError):
        columns_of({"ids": ids})


def test_calls_run_together_up_to_the_bound():
    together, running, seen = threading.Barrier(2, timeout=30), set(), []

    def app(question):
        running.add(question)
        together.wait()
        seen.append(len(running))
        together.wait()
        running.remove(question)
        return right(question)

    assert recalls(run(app, concurrency=2)) == [1] * 10
    assert max(seen) == 2


def test_one_at_a_time_stays_on_the_callers_thread():
    database = sqlite3.connect(":memory:")

    result = run(
        lambda question: {"ids": database.execute("SELECT ?", [number_of(question)]).fetchone()}, concurrency=1
    )

    database.close()
    assert recalls(result) == [1] * 10


def test_an_async_app_runs_inside_a_running_loop_and_always_on_one_loop():
    loops = set()

    async def app(question):
        loops.add(asyncio.get_running_loop())
        if number_of(question) == 0:
            raise asyncio.CancelledError
        if number_of(question) == 1:
            raise SystemExit
        await asyncio.sleep(0)
        return right(question)

    async def notebook():
        return run(app)

    assert recalls(asyncio.run(notebook())) == recalls(run(lambda question: app(question))) == [0, 0] + [1] * 8
    assert len(loops) == 1


def test_a_function_is_a_metric_and_its_failures_are_counted_nulls():
    def polite(row):
        """The answer says please."""
        number = number_of(row["user_input"])
        return 1 / 0 if number == 1 else {2: None, 3: "yes", 4: 7, 5: float("nan")}.get(number, numpy.True_)

    async def wordy(row):
        return 0.25

    result = run(failing_on(0), metrics=[polite, {"too_long": wordy}], define={"too_long": {"higher_is_better": False}})

    assert [row["metrics"]["polite"] for row in result.rows] == [None] * 6 + [1] * 4
    assert result.job["definitions"]["polite"]["meaning"] == "The answer says please."
    assert "raised ZeroDivisionError" in repr(result)
    assert "too_long (lower is better)" in repr(result)
    result.assert_passes("too_long<=0.25")
    with pytest.raises(AssertionError, match="polite is null on 6 of 10 rows"):
        result.assert_passes("polite>=0.5")


def test_the_assertion_fails_with_the_report_and_never_for_want_of_evidence(good):
    result = run(failing_on(3))

    result.assert_passes(f"{RECALL}>=0.9")
    with pytest.raises(AssertionError, match=r"(?s)^retrieval_recall is 0.9, and must be >= 0.95.*The index is down"):
        result.assert_passes(f"{RECALL}>=0.95")
    with pytest.raises(AssertionError, match="faithfulness was not computed"):
        good.assert_passes("faithfulness>=0")
    with pytest.raises(ValueError, match="nothing to assert"):
        good.assert_passes()


@pytest.mark.parametrize("kind", ["result", "id", "job", "file", "foreign file"])
def test_a_fall_from_the_baseline_fails(good, tmp_path, kind):
    good.save(path := tmp_path / "result.json")
    if kind == "foreign file":
        path.write_text(json.dumps(good.result | {"eval_uid": "00000000-0000-4000-8000-000000000000"}))
    baseline = {"result": good, "id": good.eval_uid, "job": good.job}.get(kind, path)

    result = run(wrong, baseline=baseline, tolerance=0.1)

    with pytest.raises(AssertionError, match=r"(?s)regressed. retrieval_recall is worse by 1.000.*Losses: 10"):
        result.assert_passes()


def test_only_a_baseline_that_is_shown_to_hold_passes(good):
    def one_miss(question):
        return wrong(question) if number_of(question) == 3 else right(question)

    run(right, baseline=good, tolerance=0.5).assert_passes()
    with pytest.raises(AssertionError, match="inconclusive"):
        run(one_miss, baseline=good).assert_passes()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"metrics": ["faithfullness"]}, ApiError, "faithfullness"),
        ({"metrics": ["context_recall"]}, ApiError, "needs reference"),
        ({"metrics": [lambda row: 1]}, TypeError, "needs a name"),
        ({"metrics": {"Bad Name": lambda row: 1}}, ApiError, "small letters"),
        ({"metrics": {"pair": lambda answer, reference: 1}}, TypeError, "one argument"),
        ({"params": {"k": [1]}}, ApiError, "must be a number"),
        ({"judge": "nobody"}, ApiError, "nobody"),
        ({"data": ["Why?"] * 4001}, ApiError, "more than 4000 rows"),
        ({"data": [{"User query": "Why?"}]}, ApiError, "add `columns={'user_input': 'User query'}`"),
        ({"data": {"user_input": ["Why?"]}}, TypeError, "list of rows"),
        ({"data": []}, ValueError, "no questions"),
        ({"data": "missing.csv"}, FileNotFoundError, "missing.csv"),
        ({"baseline": "missing.json"}, ValueError, "neither a job's id nor a file"),
        ({"baseline": __file__}, ValueError, "result.json"),
        ({"baseline": "00000000-0000-4000-8000-000000000000"}, ValueError, "not a job of this project"),
        ({"tolerance": 0.1}, ValueError, "need a `baseline`"),
        ({"concurrency": 0}, ValueError, "concurrency"),
        ({"resume": __file__}, ValueError, "file of answers"),
        ({"api_key": "wrong"}, ApiError, "key"),
    ],
)
def test_a_mistake_is_found_before_the_app_is_called(options, error, message):
    with pytest.raises(error, match=message):
        run(never_called, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": 5}, "tolerance"),
        ({"pair_by": "ticket"}, "ticket"),
        ({"metrics": ["retrieval_mrr"]}, "none of these metrics"),
        ({"data": [{"user_input": "Other?", "reference_context_ids": [1]}]}, "none of these questions"),
    ],
)
def test_a_baseline_that_cannot_be_compared_is_found_early(good, options, message):
    with pytest.raises((ApiError, ValueError), match=message):
        run(never_called, baseline=good, **options)


def test_with_no_service_it_says_what_to_do(monkeypatch, tmp_path, dead_url):
    with pytest.raises(NetworkError):
        run(never_called, url=dead_url)
    monkeypatch.delenv("EVALSVC_URL")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(service.sys, "executable", str(tmp_path / "python"))
    with pytest.raises(ConfigurationError, match=r"Set EVALSVC_URL.*install evalsvc"):
        run(never_called)


def test_an_app_of_the_wrong_shape_is_stopped_early():
    asked = []
    with pytest.raises(EvalsvcError, match=r"must return a string, or a dict.*'output'"):
        run(lambda question: asked.append(question) or {"output": "An answer."}, concurrency=1)
    assert len(asked) == 5


@pytest.mark.parametrize("concurrency", [1, 3])
def test_an_interrupted_run_goes_on_from_its_answers(tmp_path, capsys, concurrency):
    answered = []

    def app(question):
        if question == "Question 6?" and not kept:
            raise KeyboardInterrupt
        answered.append(question)
        return right(question)

    kept = []
    with pytest.raises(KeyboardInterrupt):
        run(app, concurrency=concurrency)
    kept = kept_answers(tmp_path)
    saved = [json.loads(line)["asked"]["user_input"] for line in kept[0].read_text().splitlines()]

    assert str(kept[0]) in capsys.readouterr().err
    assert recalls(run(app, resume=kept[0])) == [1] * 10
    assert {answered.count(question) for question in saved} == {1}
    with pytest.raises(ValueError, match="no answer to these questions with these `params`"):
        run(never_called, resume=kept[0], params={"k": 1})


def test_a_failed_upload_keeps_the_answers(monkeypatch, tmp_path):
    def unreachable(*arguments, **options):
        raise NetworkError("No answer.")

    with monkeypatch.context() as outage:
        outage.setattr(Jobs, "create", unreachable)
        with pytest.raises(NetworkError, match="resume=") as caught:
            run(right)
    path = Path(caught.value.__notes__[0].split("'")[1])
    path.write_bytes(path.read_bytes() + b'{"asked": {"user_in')

    assert recalls(run(never_called, resume=path)) == [1] * 10


def test_users_text_stays_text(good):
    hostile = "<script>x</script>\x1b[2J"

    def app(question):
        raise ValueError(hostile)

    result = run(app, name=hostile, params={"index": hostile})

    for shown in (result, rank([good, result])):
        assert "<script>" not in shown._repr_html_()
        assert "&lt;script&gt;" in shown._repr_html_()
        assert "\x1b" not in repr(shown)


def test_rank_puts_the_best_first_and_takes_ids(good):
    bad, same = run(wrong, name="right", params={"index": "old"}), run(right, params={"index": "copy"})

    board = rank([bad.eval_uid, good, same.job])
    lines = repr(board).splitlines()

    assert [run["params"]["index"] for run in board.runs] == ["new", "copy", "old"]
    assert list(board.to_pandas()["verdict"]) == ["best", "no_clear_difference", "worse"]
    assert "index=copy" in lines[3]
    assert lines[3].endswith("cannot be told from the best")


def test_ci_finds_its_baseline_by_params(good):
    with Client() as client:
        [found] = client.jobs.list(params={"index": "new"}, status="completed")

    assert found["eval_uid"] == good.eval_uid


def test_an_app_with_a_history_parameter_is_given_the_earlier_turns():
    earlier, given = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi!"}], {}
    data = [QUESTIONS[0], QUESTIONS[1] | {"history": json.dumps(earlier)}]

    def chat(question, history=None):
        given[number_of(question)] = history
        return right(question)

    assert run(chat, data).warnings == []
    assert given == {0: [], 1: earlier}
    assert "no parameter `history`" in run(right, data).warnings[0]
