"""The run that a new one is compared with. The service or the command does the statistics."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, cast
from uuid import UUID

from evalsvc_sdk._http import given
from evalsvc_sdk.client import Client
from evalsvc_sdk.errors import ApiError, ConfigurationError, EvalsvcError, ResultNotReadyError
from evalsvc_sdk.experiments.evaluation import Evaluation
from evalsvc_sdk.experiments.service import find_command
from evalsvc_sdk.experiments.values import Columns, json_line
from evalsvc_sdk.replies.comparisons import Comparison
from evalsvc_sdk.replies.jobs import Job, Result

EarlierRun = Evaluation | Job | Result | UUID | str | os.PathLike[str]


class CompareOptions(TypedDict):
    tolerance: float | None
    pair_by: str | None
    by: str | None


@dataclass(frozen=True)
class Baseline:
    result: Result
    # Otherwise it exists only as a file, which the command can compare.
    is_in_service: bool
    options: CompareOptions

    @classmethod
    def find(cls, client: Client, run: EarlierRun, options: CompareOptions) -> "Baseline":
        if uid := _job_id(run):
            return cls(_download(client, uid), True, options)
        result = _result(run)
        return cls(result, _is_in_service(client, result), options)

    def check(self, client: Client, questions: Sequence[Columns], metrics: Sequence[str] | None) -> None:
        """Raise now whatever would keep the comparison from being made once the answers are paid for."""
        if metrics and not self._shared(metrics):
            raise ValueError(f"The baseline has none of these metrics, but only {', '.join(self.result['summary'])}.")
        self.compare(client, self.result, metrics)
        if pair_by := self.options["pair_by"]:
            if pair_by != "row_id" and not any(pair_by in row for row in questions):
                raise ValueError(f"No row of `data` has a column {pair_by!r} to pair by.")
        elif {_loosely(row) for row in questions}.isdisjoint(map(_loosely, self.result["rows"])):
            raise ValueError("The baseline has none of these questions. If they were reworded, pass `pair_by`.")

    def compare(self, client: Client, candidate: Result, metrics: Sequence[str] | None) -> Comparison:
        shared = self._shared(metrics) if metrics else None
        if self.is_in_service:
            return client.jobs.compare(self.result["eval_uid"], candidate["eval_uid"], metrics=shared, **self.options)
        return _compare_files(self.result, candidate, {**self.options, "metrics": shared and ",".join(shared)})

    def _shared(self, metrics: Sequence[str]) -> list[str]:
        return [name for name in metrics if name in self.result["summary"]]


def _job_id(run: EarlierRun) -> str | None:
    if isinstance(run, Mapping):
        return None if "rows" in run else run.get("eval_uid")
    try:
        return str(UUID(str(run))) if isinstance(run, UUID | str) and not Path(str(run)).is_file() else None
    except ValueError:
        return None


def _download(client: Client, eval_uid: str) -> Result:
    try:
        return client.jobs.result(eval_uid)
    except ApiError as error:
        if error.status_code == 404:
            raise ValueError(f"The baseline {eval_uid} is not a job of this project.") from None
        raise


def _result(run: EarlierRun) -> Result:
    if isinstance(run, Evaluation):
        return run.result
    content: object = run
    if isinstance(run, str | os.PathLike):
        try:
            content = json.loads(Path(run).read_bytes())
        except FileNotFoundError:
            raise ValueError(f"The baseline {run} is neither a job's id nor a file.") from None
        except ValueError:
            content = None
    if not (isinstance(content, Mapping) and content.keys() >= {"eval_uid", "summary", "rows"}):
        raise ValueError("The baseline must be an earlier result, a job's id, or a result.json.")
    return cast(Result, content)


def _is_in_service(client: Client, result: Result) -> bool:
    try:
        return client.jobs.result(result["eval_uid"])["rows"] == result["rows"]
    except ResultNotReadyError:
        return False
    except ApiError as error:
        if error.status_code in (404, 422):
            return False
        raise


def _compare_files(baseline: Result, candidate: Result, options: dict[str, Any]) -> Comparison:
    if not (command := find_command()):
        raise ConfigurationError(
            "The baseline's job is not on this server, and comparing with a file needs the `evalsvc` command. "
            "Install evalsvc itself, or give the id of a job that the server has."
        )
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in given(options).items()]
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "baseline.json"), Path(folder, "candidate.json")
        for file, result in zip(files, (baseline, candidate), strict=True):
            file.write_bytes(json_line(result))
        run = subprocess.run([command, "compare", *files, "--format=json", *flags], capture_output=True)
    # A gate that fails ends with 1, and still writes its report.
    if not run.stdout:
        raise EvalsvcError(f"`evalsvc compare` failed. {run.stderr.decode(errors='replace').strip()}")
    return cast(Comparison, json.loads(run.stdout))


def _loosely(row: Mapping[str, Any]) -> str:
    return "".join(row["user_input"].split()).casefold()
