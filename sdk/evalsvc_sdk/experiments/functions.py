"""The metrics of a run. A Python function runs here, and its scores go to the service as a `column` metric."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

from evalsvc_sdk.experiments.answers import ERROR
from evalsvc_sdk.experiments.calls import ROW_FAILURES, Caller, describe
from evalsvc_sdk.experiments.progress import Progress
from evalsvc_sdk.experiments.values import Columns, plain
from evalsvc_sdk.replies.metrics import Definition

Function = Callable[[Columns], Any]
Metric = str | Function | Mapping[str, Function]

SCORE_PREFIX = "score."
MAX_MEANING_CHARS = 300


@dataclass(frozen=True)
class Metrics:
    # None for all that the columns allow.
    names: list[str] | None
    functions: dict[str, Function]
    definitions: dict[str, Definition]

    @classmethod
    def of(cls, metrics: Metric | Iterable[Metric] | None, define: Mapping[str, Definition]) -> "Metrics":
        """What `define` holds under a function's name, such as `higher_is_better`, is added to its definition."""
        if metrics is None:
            return cls(None, {}, dict(define))
        named = list(_named(metrics))
        names = [name for name, _ in named]
        if not names:
            raise ValueError("`metrics` is empty. Leave it out to score all that the columns allow.")
        functions = {name: function for name, function in named if function is not None}
        for name, function in functions.items():
            _check(name, function, names)
        made = {name: _definition(name, function, define.get(name, {})) for name, function in functions.items()}
        return cls(names, functions, {**define, **made})

    def with_scores(self, rows: Sequence[Columns], caller: Caller, progress: Progress) -> list[Columns]:
        def scores(row: Columns) -> Columns:
            return {SCORE_PREFIX + name: _score(function, row, caller) for name, function in self.functions.items()}

        scored = list(rows)
        if self.functions:
            with progress.bar("Checking", len(rows)) as bar, closing(caller.each(scores, rows)) as calls:
                for row_id, found in calls:
                    scored[row_id] = rows[row_id] | found
                    bar.update()
        return scored


def _named(metrics: Metric | Iterable[Metric]) -> Iterator[tuple[str, Function | None]]:
    if isinstance(metrics, str):
        yield from ((name.strip(), None) for name in metrics.split(",") if name.strip())
    elif isinstance(metrics, Mapping):
        yield from metrics.items()
    elif callable(metrics):
        if not (name := getattr(metrics, "__name__", "")).isidentifier():
            raise TypeError('A metric needs a name. Write it with `def`, or pass {"its_name": function}.')
        yield name, metrics
    elif isinstance(metrics, Iterable):
        for metric in metrics:
            yield from _named(metric)
    else:
        raise TypeError(f"A metric is a name or a function, not {type(metrics).__name__}.")


def _check(name: str, function: Function, names: Sequence[str]) -> None:
    if names.count(name) > 1:
        raise ValueError(f"Two metrics are named {name}.")
    try:
        inspect.signature(function).bind({})
    except TypeError:
        raise TypeError(f"The metric {name} must be a function of one argument, the row as a dict.") from None


def _definition(name: str, function: Function, extra: Definition) -> Definition:
    if extra.keys() & {"kind", "column"}:
        raise ValueError(f"{name} is both a function in `metrics` and a metric in `define`.")
    docstring = inspect.getdoc(function) if inspect.isroutine(function) else None
    meaning = (docstring or "A Python function's score.").splitlines()[0][:MAX_MEANING_CHARS]
    return {"kind": "column", "column": SCORE_PREFIX + name, "meaning": meaning, **extra}


def _score(function: Function, row: Columns, caller: Caller) -> float | str:
    """Where there is no score, the reason takes its place.

    The service makes of that a null which gates count, and shows it on the row. A blank would be excused as not given.
    """
    if ERROR in row:
        # A check such as "never says sorry" would pass on the empty answer.
        return "not called, because the app failed"
    try:
        returned = caller.call(partial(function, deepcopy(row)))
        if isinstance(value := plain(returned), int | float) and 0 <= value <= 1:
            return float(value)
        return f"returned {returned!r:.100}"
    except ROW_FAILURES as error:
        return f"raised {describe(error)}"
