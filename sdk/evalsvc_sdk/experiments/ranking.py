"""`rank`: several runs in one table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from evalsvc_sdk.experiments.evaluation import Evaluation
from evalsvc_sdk.experiments.report import params_text
from evalsvc_sdk.experiments.service import Service
from evalsvc_sdk.experiments.tables import Section, as_html, as_text, cell
from evalsvc_sdk.experiments.values import data_frame
from evalsvc_sdk.replies.jobs import Job
from evalsvc_sdk.replies.rankings import RankedRun, Ranking
from evalsvc_sdk.text import interval_text, score_text

VERDICTS = {
    "best": "best",
    "no_clear_difference": "cannot be told from the best",
    "worse": "worse",
    "incomplete": "lost too many rows to be placed",
}


def rank(
    results: Iterable[Evaluation | Job | str],
    *,
    metrics: Iterable[str] | None = None,
    pair_by: str | None = None,
    url: str | None = None,
    api_key: str | None = None,
) -> "Leaderboard":
    """Set runs side by side, and say which of them cannot be told from the best.

    Each is a result of `evaluate`, a job or a job's id, and all must be on one service. The first of `metrics` decides
    their order.
    """
    runs = list(results)
    services = [run.service for run in runs if isinstance(run, Evaluation)]
    service = services[0] if services and url is None else Service(url, api_key)
    with service.connect() as client:
        return Leaderboard(client.jobs.rank(map(_job_id, runs), metrics=metrics, pair_by=pair_by))


@dataclass(frozen=True, repr=False)
class Leaderboard:
    """Print it, or end a notebook's cell with it, to see its table."""

    ranking: Ranking

    @property
    def runs(self) -> list[RankedRun]:
        """The best is first."""
        return self.ranking["runs"]

    def to_pandas(self) -> Any:
        """One row for each run and metric."""
        return data_frame(
            [
                {"eval_uid": run["eval_uid"], "name": run["name"]}
                | {f"param.{name}": value for name, value in run["params"].items()}
                | {"lost_rows": run["lost_rows"], "metric": metric, **score}
                for run in self.runs
                for metric, score in run["metrics"].items()
            ]
        )

    def __repr__(self) -> str:
        return as_text(self._sections())

    def _repr_html_(self) -> str:
        return as_html(self._sections())

    def _sections(self) -> Iterator[Section]:
        labels = self._labels()
        table = [["metric", "run", "mean", "95% interval", "missing", "verdict"]]
        for metric, about in self.ranking["metrics"].items():
            title = metric if about["higher_is_better"] else f"{metric} (lower is better)"
            for label, run in zip(labels, self.runs, strict=True):
                score = run["metrics"][metric]
                figures = score_text(score["mean"]), interval_text(score["ci95"]), str(score["missing"])
                table.append([title, label, *figures, VERDICTS.get(score["verdict"], score["verdict"])])
                title = ""
        order = f", in order of {self.ranking['sorted_by']}" if self.ranking["sorted_by"] else ""
        yield Section(f"{len(self.runs)} runs on {self.ranking['questions']:,} questions{order}", table=table)
        if warnings := self.ranking["warnings"]:
            yield Section("Warnings", warnings)

    def _labels(self) -> list[str]:
        """What tells each run from the others: its name and params, or else the number that the warnings give it."""
        names_differ = len({run["name"] for run in self.runs}) > 1
        labels = [
            f"{cell(run['name']) if names_differ else ''} {params_text(run['params'])}".strip() for run in self.runs
        ]
        counts = Counter(labels)
        return [
            label if label and counts[label] == 1 else f"{label or cell(run['name'])} (run {run['position'] + 1})"
            for label, run in zip(labels, self.runs, strict=True)
        ]


def _job_id(run: Evaluation | Job | str) -> str:
    if isinstance(run, Evaluation):
        return run.eval_uid
    return run["eval_uid"] if isinstance(run, dict) else str(run)
