"""Puts each question to the user's app."""

import inspect
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from functools import partial
from typing import Any

from evalsvc_sdk.errors import EvalsvcError
from evalsvc_sdk.experiments.answers import CONTEXTS, IDS, Answer, UnusableAnswerError, columns_of, replaces_retrieval
from evalsvc_sdk.experiments.calls import ROW_FAILURES, Caller, describe
from evalsvc_sdk.experiments.journal import Journal
from evalsvc_sdk.experiments.progress import Progress
from evalsvc_sdk.experiments.values import Columns, folded

# So many unusable values, before any good one, show a slip in the app's code that every row would pay for.
MAX_UNUSABLE = 5
HISTORY = "history"


class App:
    """It is given the question, and for each further parameter without a default, the column of that name.

    A parameter called `history` is always given the earlier turns, which at the first turn are an empty list.
    """

    def __init__(self, function: Callable[..., Any], caller: Caller) -> None:
        if not callable(function):
            raise TypeError(f"`app` must be a function that takes a question, not {type(function).__name__}.")
        self._function = function
        self._caller = caller
        further = _further_parameters(function)
        self.columns = [each.name for each in further if each.default is each.empty or each.name == HISTORY]
        self._defaulted = [each.name for each in further if each.name not in self.columns]

    def check(self, questions: Sequence[Columns]) -> list[str]:
        """Raises if the app cannot be called. Returns warnings."""
        present = dict.fromkeys(name for row in questions for name in row)
        for name in self.columns:
            if name not in (*present, HISTORY):
                raise TypeError(f"The app's parameter `{name}` has no default, and is not among {list(present)}.")
        warnings = [
            f"The app is not given the column `{name}`, because its parameter of that name has a default."
            for name in self._defaulted
            if name in present
        ]
        if HISTORY not in self.columns and any(map(_history_of, questions)):
            warnings.append(
                f"The app has no parameter `{HISTORY}`, so it answers follow-ups without the earlier turns."
            )
        return warnings

    def answer_all(self, questions: Sequence[Columns], journal: Journal, progress: Progress) -> list[Answer]:
        asked = [self._asked(row) for row in questions]
        answers = {row_id: answer for row_id, each in enumerate(asked) if (answer := journal.take(each))}
        if journal.path and not answers:
            raise ValueError(f"{journal.path} holds no answer to these questions with these `params`.")
        to_ask = [row_id for row_id in range(len(asked)) if row_id not in answers]
        failures = unusable = 0
        calls = self._caller.each(lambda row_id: self._answer(asked[row_id], journal), to_ask)
        with progress.bar("Answering", len(asked), done=len(answers)) as bar, closing(calls):
            for position, answer in calls:
                answers[to_ask[position]] = answer
                if answer.error is not None:
                    failures += 1
                    unusable += isinstance(answer.error, UnusableAnswerError)
                    if unusable == MAX_UNUSABLE and failures == len(answers):
                        raise EvalsvcError(f"The app has given no usable answer. {answer.error}")
                    if failures == 1:
                        progress.note(f"The app failed on row {to_ask[position]}: {describe(answer.error)}")
                    bar.set_postfix(failed=failures, refresh=False)
                bar.update()
        return [answers[row_id] for row_id in range(len(asked))]

    def warnings(self, questions: Sequence[Columns], answers: Sequence[Answer]) -> Iterator[str]:
        if replaces_retrieval(answers):
            return
        for name in (CONTEXTS, IDS):
            if name not in self.columns and any(row.get(name) for row in questions):
                yield f"The app returned no contexts or ids, so the data's own `{name}` were scored."

    def _asked(self, row: Columns) -> Columns:
        return {name: _history_of(row) if name == HISTORY else row.get(name) for name in ("user_input", *self.columns)}

    def _answer(self, asked: Columns, journal: Journal) -> Answer:
        # A chat app may well append to the history that it is given.
        call = partial(self._function, asked["user_input"], **{name: deepcopy(asked[name]) for name in self.columns})
        started = time.perf_counter()
        try:
            returned = self._caller.call(call)
            answer = Answer(_milliseconds_since(started), columns_of(returned))
        except ROW_FAILURES as error:
            return Answer(_milliseconds_since(started), error=error)
        journal.add(asked, answer)
        return answer


def _history_of(row: Columns) -> Any:
    return next((value for name, value in row.items() if folded(name) == HISTORY), None) or []


def _further_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have none.
        return []
    try:
        filled = signature.bind_partial("question").arguments
    except TypeError:
        raise TypeError("The app must take the question as its first argument.") from None
    return [
        parameter
        for name, parameter in signature.parameters.items()
        if name not in filled and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


def _milliseconds_since(started: float) -> float:
    return round(1000 * (time.perf_counter() - started), 1)
