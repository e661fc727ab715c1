"""Several runs in one table."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalsvc.scoring.comparison.errors import ComparisonError
from evalsvc.scoring.comparison.pairing import QUESTION, Key, rows_by
from evalsvc.scoring.comparison.reasons import FEW_PAIRS
from evalsvc.scoring.comparison.runs import Run
from evalsvc.scoring.comparison.standings import Entry, Standing, Standings
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.statistics.paired import clear_among

MAX_RUNS = 20
# Unless metrics are named, the first of these that was ranked orders the runs.
TELLING_FIRST = ("answer_correctness", "faithfulness", "retrieval_ndcg")


@dataclass(frozen=True)
class Entrant:
    """All that a ranking keeps of a run, so that only one run's answers and contexts are in memory at a time."""

    # Without its rows.
    run: Run
    name: str
    rows: int
    lost_rows: int
    unknown_metrics: set[str]
    # The place of each question in the tables of `entries`, which has one for each metric.
    questions: dict[Key, int]
    entries: dict[str, NDArray[np.float64]]

    @classmethod
    def of(cls, run: Run, position: int, metrics: Sequence[str] | None, pair_by: str) -> "Entrant":
        name = run.name or f"run {position + 1}"
        by_question = rows_by(run, pair_by, repr(name[:60]))
        # The last entry stands for any question that the run lacks.
        entries = {
            metric: _as_table([*map(Entry.of, by_question.values(), repeat(run.catalogue[metric])), Entry()])
            for metric in run.metrics
            if metrics is None or metric in metrics
        }
        places = {question: place for place, question in enumerate(by_question)}
        lost = sum(row.is_lost for row in run.rows)
        return cls(run.model_copy(update={"rows": []}), name, len(run.rows), lost, run.unknown_metrics, places, entries)

    def entries_on(self, metric: str, questions: Sequence[Key]) -> NDArray[np.float64]:
        if metric not in self.entries:
            return np.tile(Entry(), (len(questions), 1))
        return self.entries[metric][[self.questions.get(question, -1) for question in questions]]


def rank(runs: Iterable[Run], *, metrics: Sequence[str] | None = None, pair_by: str | None = None) -> dict[str, Any]:
    entrants = [Entrant.of(run, position, metrics, pair_by or QUESTION) for position, run in enumerate(runs)]
    if not 2 <= len(entrants) <= MAX_RUNS:
        raise ComparisonError("jobs", f"A ranking takes 2 to {MAX_RUNS} runs, not {len(entrants)}.")
    asked = Counter(question for each in entrants for question in each.questions)
    questions = sorted(question for question, count in asked.items() if count >= len(entrants) / 2)
    standings, unranked = _standings(entrants, questions, metrics)
    clear = clear_among(each.moves() for each in standings.values())
    params = _differing([each.run.params for each in entrants])
    table = [
        {
            "position": position,
            "eval_uid": each.run.eval_uid,
            "name": each.name,
            "params": {name: each.run.params[name] for name in params if name in each.run.params},
            "rows": each.rows,
            "lost_rows": each.lost_rows,
            "metrics": {name: metric.report(position, clear) for name, metric in standings.items()},
        }
        for position, each in enumerate(entrants)
    ]
    labels = labels_of(table)
    sorted_by = next((name for name in (*(metrics or TELLING_FIRST), *standings) if name in standings), None)
    return {
        "sorted_by": sorted_by,
        "questions": len(questions),
        "params": params,
        "metrics": {
            name: {"higher_is_better": each.metric.higher_is_better, "best": each.best}
            for name, each in standings.items()
        },
        "runs": _best_first(table, standings[sorted_by]) if sorted_by else table,
        "warnings": [*unranked, *_unlike_runs(entrants, labels, questions), *_gaps(table, labels, standings)],
    }


def labels_of(table: Sequence[Mapping[str, Any]]) -> list[str]:
    """What to call each run in a sentence. Runs often share a file's name, and then their params tell them apart."""

    def with_params(run: Mapping[str, Any]) -> str:
        params = ", ".join(f"{name}={value}" for name, value in run["params"].items())
        return f"{run['name'][:60]} ({params[:80]})" if params else run["name"][:60]

    for labels in ([run["name"][:60] for run in table], list(map(with_params, table))):
        if len(set(labels)) == len(labels):
            return labels
    return [f"{run['name'][:60]} (run {run['position'] + 1})" for run in table]


def _standings(
    entrants: Sequence[Entrant], questions: Sequence[Key], chosen: Sequence[str] | None
) -> tuple[dict[str, Standings], list[str]]:
    """Those of each metric that can be ranked, and why the others cannot."""
    standings: dict[str, Standings] = {}
    unranked = []
    for name in chosen or dict.fromkeys(name for each in entrants for name in each.entries):
        scored = [each.run for each in entrants if name in each.entries]
        if not scored:
            raise ComparisonError("metrics", f"No run was scored on {name[:60]}.")
        if any(run.measure(name) != scored[0].measure(name) for run in scored):
            unranked.append(f"{name} is left out, since the runs define it differently.")
        elif (found := _standings_on(scored[0].catalogue[name], entrants, questions)).has_pairs:
            standings[name] = found
        else:
            unranked.append(f"{name} is left out, since no question has a score in two of the runs.")
    if chosen is None and (unknown := sorted({name for each in entrants for name in each.unknown_metrics})):
        unranked.append(f"This release does not know {', '.join(unknown)[:200]}, so that is left out.")
    return standings, unranked


def _as_table(entries: Iterable[Entry]) -> NDArray[np.float64]:
    return np.fromiter(chain.from_iterable(entries), float).reshape(-1, len(Entry._fields))


def _standings_on(metric: Metric, entrants: Sequence[Entrant], questions: Sequence[Key]) -> Standings:
    return Standings.of(metric, np.array([each.entries_on(metric.name, questions) for each in entrants]))


def _differing(params: Sequence[Mapping[str, Any]]) -> list[str]:
    """As JSON, since Python takes `true` for 1."""
    names = {name for each in params for name in each}
    return sorted(name for name in names if len({json.dumps(each.get(name)) for each in params}) > 1)


def _best_first(table: list[dict[str, Any]], standings: Standings) -> list[dict[str, Any]]:
    def place(run: dict[str, Any]) -> tuple[int, float]:
        verdict = run["metrics"][standings.metric.name]["verdict"]
        return list(Standing).index(verdict), -standings.assured[run["position"]].sum()

    return sorted(table, key=place)


def _unlike_runs(entrants: Sequence[Entrant], labels: Sequence[str], questions: Sequence[Key]) -> Iterator[str]:
    if len(questions) < FEW_PAIRS:
        yield f"Few questions are shared ({len(questions)}), so only a large difference can be told from noise."
    if not all(each.run.has_the_judge_of(entrants[0].run) for each in entrants):
        yield "The runs were scored by different judges, so a difference may be the judges' and not the answers'."
    for each, label in zip(entrants, labels, strict=True):
        shared = sum(question in each.questions for question in questions)
        if lacking := len(questions) - shared:
            yield f"The datasets differ: {label!r} lacks {lacking} of the {len(questions)} questions."
        if extra := len(each.questions) - shared:
            yield f"The datasets differ: questions of {label!r} that most runs lack were left out: {extra}."


def _gaps(table: Sequence[dict[str, Any]], labels: Sequence[str], standings: Mapping[str, Standings]) -> Iterator[str]:
    for run, label in zip(table, labels, strict=True):
        if run["lost_rows"]:
            yield f"{label!r} lost {run['lost_rows']} of its {run['rows']} rows to an empty answer or a refusal."
        if partial := [metric for metric, each in run["metrics"].items() if each["verdict"] == Standing.INCOMPLETE]:
            yield f"{label!r} has too many gaps to be placed on {', '.join(partial)}. Gaps can raise a mean."
    if excused := max((each.excused for each in standings.values()), default=0):
        yield f"Questions that a run rightly refused were left out of the metrics that need an answer: {excused}."
