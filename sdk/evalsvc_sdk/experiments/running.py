"""`evaluate`: check what can be checked, ask the app, and have its answers scored."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from evalsvc_sdk.experiments.answers import answered_rows
from evalsvc_sdk.experiments.app import App
from evalsvc_sdk.experiments.baseline import Baseline, CompareOptions, EarlierRun
from evalsvc_sdk.experiments.calls import Caller
from evalsvc_sdk.experiments.evaluation import Evaluation
from evalsvc_sdk.experiments.functions import Metric, Metrics
from evalsvc_sdk.experiments.journal import Journal
from evalsvc_sdk.experiments.progress import Progress
from evalsvc_sdk.experiments.questions import Data, read_questions, without_flags
from evalsvc_sdk.experiments.scoring import Scoring
from evalsvc_sdk.experiments.service import Service
from evalsvc_sdk.experiments.values import plain
from evalsvc_sdk.replies.metrics import Definition
from evalsvc_sdk.replies.shared import Param

MAX_NAME_CHARS = 200


def evaluate(
    data: Data,
    app: Callable[..., Any],
    *,
    columns: Mapping[str, str] | None = None,
    metrics: Metric | Iterable[Metric] | None = None,
    define: Mapping[str, Definition] | None = None,
    params: Mapping[str, Param] | None = None,
    mask: Iterable[str] | None = None,
    name: str | None = None,
    baseline: EarlierRun | None = None,
    tolerance: float | None = None,
    pair_by: str | None = None,
    by: str | None = None,
    concurrency: int = 4,
    timeout: float | None = None,
    resume: str | os.PathLike[str] | None = None,
    progress: bool = True,
    judge: str | None = None,
    reuse: bool = True,
    url: str | None = None,
    api_key: str | None = None,
) -> Evaluation:
    """Call `app` on each question of `data`, and score its answers.

        result = evaluate("questions.csv", answer, columns={"user_input": "Question"}, params={"k": 3})
        result.assert_passes("faithfulness>=0.8")

    `data` is a path, a DataFrame, or a list of dicts or of questions. `columns` maps our names to its own.

    `app`, sync or async, takes a question and returns a string, or a dict with `response`, `contexts`, `ids` and
    whatever else is worth keeping. A parameter called `history` gets the row's earlier turns. `concurrency` calls run
    at once, each for at most `timeout` seconds. A call that fails counts as an empty answer. If the run itself fails,
    its error names a file of the answers, for `resume`.

    `metrics` lists names, and functions that take a row and return a boolean or a number from 0 to 1. Without it, all
    that the columns allow are scored. `define`, `params`, `mask`, `name`, `judge` and `reuse` are as in `jobs.create`.
    The app and your functions see the text unmasked.

    `baseline` is an earlier result, a job, its id or a result.json. `tolerance`, `pair_by` and `by` are as in
    `jobs.compare`.

    With no `url` and no EVALSVC_URL, the `evalsvc` command scores on this machine.
    """
    options = CompareOptions(tolerance=tolerance, pair_by=pair_by, by=by)
    if baseline is None and any(value is not None for value in options.values()):
        raise ValueError("`tolerance`, `pair_by` and `by` need a `baseline`.")
    service, caller, display = Service(url, api_key), Caller(concurrency, timeout), Progress(progress)
    tested, chosen = App(app, caller), Metrics.of(metrics, define or {})
    settings = plain(params or {})
    kinds = [mask] if isinstance(mask, str) else list(mask or ())
    journal = Journal(settings, resume)
    with service.connect() as client:
        scoring = Scoring(client, chosen, settings, (name or _name_of(app, data))[:MAX_NAME_CHARS], judge, reuse, kinds)
        dataset = read_questions(client, data, columns or {})
        questions = dataset["rows"]
        about_data = dataset["warnings"] + tested.check(questions)
        for warning in about_data + scoring.rehearse(questions):
            display.note(f"Warning: {warning}")
        earlier = None if baseline is None else Baseline.find(client, baseline, options)
        if earlier:
            earlier.check(client, scoring.as_stored(questions), chosen.names)

        with _keeping_answers(journal):
            answers = tested.answer_all(questions, journal, display)
            job = scoring.score(chosen.with_scores(answered_rows(questions, answers), caller, display), display)
            result = client.jobs.result(job["eval_uid"])
            comparison = earlier.compare(client, result, chosen.names) if earlier else None
    errors = {row_id: answer.error for row_id, answer in enumerate(answers) if answer.error is not None}
    warnings = [*about_data, *tested.warnings(questions, answers), *map(without_flags, scoring.warnings(job))]
    return Evaluation(job, result, errors, list(dict.fromkeys(warnings)), comparison, service)


@contextmanager
def _keeping_answers(journal: Journal) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if journal.path:
            advice = f"The answers so far are kept. To go on from them, call again with resume={str(journal.path)!r}."
            error.add_note(advice)
            # pytest, for one, shows nothing of an interrupt.
            if isinstance(error, KeyboardInterrupt):
                print(advice, file=sys.stderr)
        raise
    journal.discard()


def _name_of(app: Callable[..., Any], data: Data) -> str:
    name: str = getattr(app.func if isinstance(app, partial) else app, "__name__", type(app).__name__)
    if name.isidentifier():
        return name
    return Path(data).name if isinstance(data, str | os.PathLike) else "evaluation"
