"""The job that scores a run's answers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from evalsvc_sdk.client import Client
from evalsvc_sdk.errors import ConfigurationError, EvalsvcError
from evalsvc_sdk.experiments.answers import CONTEXTS, IDS, RESPONSE, Answer, answered_rows
from evalsvc_sdk.experiments.functions import Metrics
from evalsvc_sdk.experiments.progress import Progress
from evalsvc_sdk.experiments.values import Columns, as_jsonl
from evalsvc_sdk.jobs import UploadOptions
from evalsvc_sdk.replies.jobs import Job
from evalsvc_sdk.replies.shared import Param

RETRIEVAL_METRICS = ["retrieval_recall", "retrieval_precision", "retrieval_mrr", "retrieval_ndcg"]
# All that an app might return, for finding out what could not be scored even then.
FULLEST_ANSWER = Answer(0, {RESPONSE: "-", CONTEXTS: ["-"], IDS: ["-"]})


@dataclass(frozen=True)
class Scoring:
    client: Client
    metrics: Metrics
    params: Mapping[str, Param] | None
    name: str
    judge: str | None
    reuse: bool
    mask: Sequence[str]

    def rehearse(self, questions: Sequence[Columns]) -> list[str]:
        """A dry run, which raises what the upload would. Returns why any metric that was asked for will be skipped."""
        if self.client.project()["role"] == "viewer":
            raise ConfigurationError("This key's owner is a viewer of the project, and cannot create jobs.")
        definitions = [*self.client.metrics.list(), *self.metrics.definitions.values()]
        scores = {str(each["column"]): 0 for each in definitions if "column" in each}
        rows = [scores | row for row in answered_rows(questions, [FULLEST_ANSWER] * len(questions))]
        estimate = self.client.jobs.estimate(
            as_jsonl(rows), metrics=self.metrics.names, judge=self.judge, **self._options()
        )
        return list(self._skipped(estimate["metrics_skipped"]))

    def as_stored(self, questions: Sequence[Columns]) -> Sequence[Columns]:
        """As they would stand in a job, where only the service can tell their placeholders."""
        return self.client.jobs.read(as_jsonl(questions), mask=self.mask)["rows"] if self.mask else questions

    def score(self, rows: Sequence[Columns], progress: Progress) -> Job:
        created = self.client.jobs.create(
            as_jsonl(rows),
            name=self.name,
            metrics=self._names(rows),
            reuse=self.reuse,
            judge=self.judge,
            **self._options(),
        )
        try:
            return self._wait(created["eval_uid"], len(rows), progress)
        except KeyboardInterrupt:
            # Nobody is waiting for its scores any more, and they may cost money.
            with suppress(EvalsvcError):
                self.client.jobs.cancel(created["eval_uid"])
            raise

    def warnings(self, job: Job) -> list[str]:
        return [*self._skipped(job["metrics_skipped"] or {}), *job["warnings"]]

    def _options(self) -> UploadOptions:
        return {"params": self.params or None, "define": self.metrics.definitions or None, "mask": self.mask}

    def _names(self, rows: Sequence[Columns]) -> list[str] | None:
        """The service takes rows with no response only if it is told to score nothing that reads one."""
        if self.metrics.names or all(RESPONSE in row for row in rows):
            return self.metrics.names
        own = [name for name, definition in self.metrics.definitions.items() if definition.get("kind") == "column"]
        return RETRIEVAL_METRICS + own

    def _skipped(self, reasons: Mapping[str, str]) -> Iterator[str]:
        asked_for = self.metrics.names or self.metrics.definitions
        return (f"{name} is not scored. {reasons[name]}" for name in asked_for if name in reasons)

    def _wait(self, eval_uid: str, total: int, progress: Progress) -> Job:
        reasons: set[str] = set()

        def show(job: Job) -> None:
            bar.update(job["progress"]["rows_done"] - bar.n)
            if (reason := job["waiting_reason"]) and reason not in reasons:
                reasons.add(reason)
                progress.note(f"Waiting: {reason}")

        with progress.bar("Scoring", total) as bar:
            return self.client.jobs.wait(eval_uid, on_progress=show)
