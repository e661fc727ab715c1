"""What the client raises."""

from collections.abc import Sequence

from evalsvc_sdk.replies.jobs import Job
from evalsvc_sdk.replies.shared import Problem


class EvalsvcError(Exception):
    """The base of every error here."""


class ConfigurationError(EvalsvcError):
    """A setting, such as the URL or the API key, is missing or malformed."""


class NetworkError(EvalsvcError):
    """No whole reply arrived. The request may still have been carried out."""


class ApiError(EvalsvcError):
    """The server refused the request, or its reply was not one of the API's."""

    def __init__(self, status_code: int, detail: str, errors: Sequence[Problem] = ()) -> None:
        super().__init__(status_code, detail, errors)
        self.status_code = status_code
        self.detail = detail
        self.errors = list(errors)

    def __str__(self) -> str:
        return self.detail


class JobFailedError(EvalsvcError):
    """The awaited job failed or was cancelled."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        return f"Job {self.job['eval_uid']} failed: {self.job['error']}"


class ResultNotReadyError(EvalsvcError):
    """The job has not completed, so it has no result."""


class WaitTimeoutError(EvalsvcError):
    """The wait ended before the job did. The job goes on."""


def may_pass(error: ApiError | NetworkError) -> bool:
    """Whether the same request could succeed in a while."""
    return isinstance(error, NetworkError) or error.status_code in (408, 429) or error.status_code >= 500
