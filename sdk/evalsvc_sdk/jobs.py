"""One-shot jobs: upload a dataset, wait for it, read its scores."""

import io
import json
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal, TypedDict, Unpack, cast

from evalsvc_sdk._http import Http, given, segment
from evalsvc_sdk.errors import ApiError, JobFailedError, NetworkError, ResultNotReadyError, WaitTimeoutError, may_pass
from evalsvc_sdk.replies.comparisons import Comparison
from evalsvc_sdk.replies.groups import Breakdown
from evalsvc_sdk.replies.jobs import CreatedJob, Estimate, FileRows, Job, JobStatus, Result, Row
from evalsvc_sdk.replies.metrics import Definition
from evalsvc_sdk.replies.rankings import Ranking
from evalsvc_sdk.replies.shared import Param
from evalsvc_sdk.replies.topics import Topics
from evalsvc_sdk.reviews import JobReviews

JOBS = "/oneshot/jobs"
FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 1.0
# The server reads a file with one of these endings only when it is told to go by the ending.
OTHER_ENDINGS = (".csv", ".json", ".ndjson", ".parquet", ".tsv", ".xlsx")

Dataset = str | os.PathLike[str] | IO[bytes]
Format = Literal["auto", "jsonl", "json", "csv", "xlsx", "parquet"]


class UploadOptions(TypedDict, total=False):
    # A path's ending decides if this is left out. An open file is then taken for JSONL.
    format: Format | None
    # From our name of a column to the file's, as in {"user_input": "Question"}.
    columns: Mapping[str, str] | None
    # The settings that made these answers. The job returns them.
    params: Mapping[str, Param] | None
    # Metrics of your own, by name, for this job alone.
    define: Mapping[str, Definition] | None
    # The personal data to replace before anything is stored or judged: any of email, phone, card, iban and ip.
    mask: Iterable[str] | None


class Jobs:
    """Reached as `client.jobs`."""

    def __init__(self, http: Http) -> None:
        self._http = http

    def create(
        self,
        dataset: Dataset,
        *,
        name: str | None = None,
        metrics: Iterable[str] | None = None,
        reuse: bool = True,
        judge: str | None = None,
        **options: Unpack[UploadOptions],
    ) -> CreatedJob:
        """Upload a dataset, given as a path or an open binary file, and queue it for scoring.

        `metrics` defaults to all that the columns allow. `reuse=False` judges again what was scored before.
        `judge` is a name from `client.judges()`. A refused dataset raises `ApiError`, whose `errors` name the lines.
        """
        fields = given({"reuse": str(reuse).lower(), "name": name, "judge": judge})
        return cast(CreatedJob, self._upload(JOBS, dataset, metrics, fields, options))

    def estimate(
        self,
        dataset: Dataset,
        *,
        metrics: Iterable[str] | None = None,
        judge: str | None = None,
        **options: Unpack[UploadOptions],
    ) -> Estimate:
        """Check a dataset as `create` would, and say what it would cost. Nothing is stored or scored."""
        return cast(Estimate, self._upload("/oneshot/estimate", dataset, metrics, given({"judge": judge}), options))

    def read(
        self,
        dataset: Dataset,
        *,
        format: Format | None = None,
        columns: Mapping[str, str] | None = None,
        mask: Iterable[str] | None = None,
    ) -> FileRows:
        """A dataset's rows, as `create` would read them. It needs no `response`, and nothing is stored."""
        options = UploadOptions(format=format, columns=columns, mask=mask)
        return cast(FileRows, self._upload("/oneshot/read", dataset, None, {}, options))

    def compare(
        self,
        baseline: str,
        candidate: str,
        *,
        tolerance: float | None = None,
        metrics: Iterable[str] | None = None,
        pair_by: str | None = None,
        by: str | None = None,
    ) -> Comparison:
        """Compare two completed jobs, given by their ids. Only an `outcome` of `holds` shows that all is well.

        `tolerance` is the fall that matters, and `pair_by` a column to pair rows by in place of their question.
        `by` is a column whose groups are each tested too.
        """
        jobs = {"baseline": str(baseline), "candidate": str(candidate)}
        query = given({"tolerance": tolerance, "metrics": _with_commas(metrics), "pair_by": pair_by, "by": by})
        return cast(Comparison, self._http.request("GET", "/oneshot/compare", params=jobs | query))

    def rank(
        self, eval_uids: Iterable[str], *, metrics: Iterable[str] | None = None, pair_by: str | None = None
    ) -> Ranking:
        """Set completed jobs side by side, and say which of them cannot be told from the best."""
        query = {"jobs": ",".join(map(str, eval_uids)), "metrics": _with_commas(metrics), "pair_by": pair_by}
        return cast(Ranking, self._http.request("GET", "/oneshot/ranking", params=given(query)))

    def groups(self, eval_uid: str, by: str) -> Breakdown:
        """A job's scores for each value of the column `by`."""
        return cast(Breakdown, self._http.request("GET", f"{_path(eval_uid)}/groups", params={"by": by}))

    def topics(self, eval_uid: str) -> Topics:
        """The job's questions, grouped by meaning. The first call starts the work, so ask until `status` is `ready`."""
        return cast(Topics, self._http.request("GET", f"{_path(eval_uid)}/topics"))

    def reviews(self, eval_uid: str) -> JobReviews:
        """People's verdicts on the job's rows."""
        return JobReviews(self._http, _path(eval_uid))

    def get(self, eval_uid: str) -> Job:
        return cast(Job, self._http.request("GET", _path(eval_uid)))

    def list(
        self, *, params: Mapping[str, Param] | None = None, status: JobStatus | None = None, page_size: int = 100
    ) -> Iterator[Job]:
        """The project's jobs that have these `params` and this `status`, newest first. Pages are fetched as needed."""
        filters = {f"param.{key}": value for key, value in (params or {}).items()}
        return self._http.pages(JOBS, "jobs", limit=page_size, status=status, **filters)

    def rename(self, eval_uid: str, name: str) -> Job:
        return cast(Job, self._http.request("PATCH", _path(eval_uid), json={"name": name}))

    def rows(
        self,
        eval_uid: str,
        *,
        worst: str | None = None,
        diagnosis: str | None = None,
        meta: Mapping[str, str] | None = None,
        topic: str | None = None,
        page_size: int = 100,
    ) -> Iterator[Row]:
        """The rows scored so far: in the file's order, or worst first on the metric that `worst` names.

        `meta` keeps those whose other columns have these values, and `topic` those of one `topic_id`.
        """
        filters = {"worst": worst, "diagnosis": diagnosis} | {f"meta.{key}": text for key, text in (meta or {}).items()}
        return self._http.pages(f"{_path(eval_uid)}/rows", "rows", limit=page_size, topic=topic, **filters)

    def cancel(self, eval_uid: str) -> Job:
        """Stop a job. It ends as `failed`, with the error `cancelled`."""
        return cast(Job, self._http.request("POST", f"{_path(eval_uid)}/cancel"))

    def delete(self, eval_uid: str) -> None:
        """Remove a job with its scores and files."""
        self._http.request("DELETE", _path(eval_uid))

    def result(self, eval_uid: str) -> Result:
        """A completed job's `result.json`, parsed."""
        content = io.BytesIO()
        self.download(eval_uid, content)
        return cast(Result, json.loads(content.getvalue()))

    def download(self, eval_uid: str, file: IO[bytes]) -> None:
        """Stream a completed job's `result.json` into an open binary file."""
        reply = self._http.request("POST", "/oneshot/results", json={"eval_uid": str(eval_uid)})
        link = reply["result"]["files"].get("result.json")
        if not link:
            raise ResultNotReadyError(f"Job {eval_uid} has no result, because it has not completed.")
        self._http.download(link, file)

    def wait(
        self,
        eval_uid: str,
        *,
        on_progress: Callable[[Job], object] | None = None,
        timeout: float | None = None,
        max_outage: float = 120,
    ) -> Job:
        """Poll until the job completes, and return it. `on_progress` is given the job after every poll.

        Raises `JobFailedError` if the job fails, and `WaitTimeoutError` at the first poll to end after `timeout`
        seconds. A server that is down or busy is tried again for `max_outage` seconds, since jobs outlive a restart.
        """
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        outage_ends = math.inf
        pause = FIRST_PAUSE_SECONDS
        while True:
            try:
                job = self.get(eval_uid)
            except (ApiError, NetworkError) as error:
                outage_ends = min(outage_ends, time.monotonic() + max_outage)
                if not may_pass(error) or time.monotonic() >= outage_ends:
                    raise
            else:
                outage_ends = math.inf
                if on_progress:
                    on_progress(job)
                if job["status"] == "completed":
                    return job
                if job["status"] == "failed":
                    raise JobFailedError(job)
            seconds_left = deadline - time.monotonic()
            if seconds_left <= 0:
                raise WaitTimeoutError(f"Job {eval_uid} did not finish within {timeout} seconds.")
            time.sleep(min(pause, seconds_left))
            pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)

    def _upload(
        self, path: str, dataset: Dataset, metrics: Iterable[str] | None, fields: dict[str, str], options: UploadOptions
    ) -> Any:
        with _opened(dataset) as (filename, file):
            data = fields | given({"metrics": _with_commas(metrics)}) | _form_fields(options, filename)
            return self._http.request("POST", path, data=data, files={"file": (filename, file, "application/x-ndjson")})


@contextmanager
def _opened(dataset: Dataset) -> Iterator[tuple[str, IO[bytes]]]:
    if isinstance(dataset, str | os.PathLike):
        path = Path(dataset)
        with path.open("rb") as file:
            # A file's name need not be valid UTF-8, but the request must be.
            yield path.name.encode(errors="replace").decode(), file
    else:
        yield "dataset.jsonl", dataset


def _form_fields(options: UploadOptions, filename: str) -> dict[str, str]:
    if unknown := options.keys() - UploadOptions.__optional_keys__:
        raise TypeError(f"There is no option named {', '.join(sorted(unknown))}.")
    objects = given({name: options.get(name) for name in ("columns", "params", "define")})
    as_json = {name: json.dumps(dict(value)) for name, value in objects.items()}
    by_ending = "auto" if filename.lower().endswith(OTHER_ENDINGS) else None
    as_text = {"format": options.get("format") or by_ending, "mask": _with_commas(options.get("mask") or None)}
    return as_json | given(as_text)


def _with_commas(names: Iterable[str] | None) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(names)


def _path(eval_uid: str) -> str:
    return f"{JOBS}/{segment(eval_uid)}"
