"""Sorts a provider's error replies by what they call for.

A provider's own wording can quote our key or a user's text. It is read here and passed no further.
"""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.errors import CellError, JudgeOutageError, JudgeRefusedError, JudgeUnavailableError

# Some servers append the whole request to an error, and a user's words must not be taken for theirs.
MESSAGE_CHARACTERS = 300
ERROR_CODE = re.compile(r"[A-Za-z_]{1,40}")

# These are looked for in an error's codes.
OUT_OF_QUOTA = re.compile(
    r"insufficient_(quota|balance|credit)|credit_balance_exhausted|(spend|usage)_limit_exceeded|budget_exceeded"
    r"|billing_(hard_limit|not_active|error)|exceeded_current_quota"
)
FILTERED = re.compile(r"content_filter|content_policy|data_inspection_failed")
# For an error that comes inside a 200 and gives no status of its own.
STATUS_OF_CODE = {"rate_limit": 429, "resource_exhausted": 429, "api_key": 401, "authentication": 401, "invalid": 400}

# These are looked for in its wording.
TOO_LONG = re.compile(
    r"context[ _](length|window|size|limit)|(prompt|input|request|string|tokens'?) (is )?too (long|large)"
    r"|maximum (number of tokens|(model|prompt|input|sequence) length)|too many (input )?tokens(?! per)"
    r"|string_(above_max_length|too_long)|reduce the length|range of input length|model token limit"
    r"|`inputs` (tokens|must have less)"
)
# A 429 may speak of too many tokens and mean only this minute's. This is how one says that waiting will not help.
OVER_THE_WHOLE_RATE = "request too large"
# A 401 or a 429 that means an empty account, with no code to say so.
SPENT = re.compile(r"budget (has been )?exceeded|exceeded ?budget|max budget|insufficient (balance|credit)")
# Gateways pass on a refused parameter under other statuses than 400. This only sends such an error to trial.
ABOUT_PARAMETERS = re.compile(
    r"(response|encoding)_format|json_schema|structured.output|(unsupported|requested) ?param"
)

CHECK_KEY = "it refuses our key. Check {0}_API_KEY."
ADD_CREDIT = "our quota is used up. Add credit, raise the budget, or change {0}_API_KEY."
CHECK_MODEL = "it has no such model or route. Check {0}_MODEL, and {0}_BASE_URL, which usually ends in /v1."
# Some providers say all of these with a 400 or a 403. They are believed only of a request with no user's text.
ADVICE = {
    r"credit|budget|billing|balance|(usage|spend\w*|key) limit": ADD_CREDIT,
    r"(valid|incorrect|expired) api[ _]key|api[ _]key (is )?(not valid|invalid|expired)": CHECK_KEY,
    r"(invalid|unknown|valid) model|model_decommissioned|model (does )?not (exist|found)": CHECK_MODEL,
}


class ProviderError(Exception):
    """One request failed, and the next may not. The message completes the sentence "The provider ..."."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class FailedError(ProviderError):
    """The provider gave an error of its own, nonsense, or no connection."""


class TimedOutError(ProviderError):
    pass


class ThrottledError(ProviderError):
    pass


class RejectedError(ProviderError):
    """The provider will not take this request, so there is no use in waiting."""

    def __init__(self, message: str, advice: str | None = None) -> None:
        super().__init__(message)
        self.advice = advice


class DiscardedReplyError(RejectedError):
    """The model wrote `text`, which the provider did not find to be the JSON that was asked for."""

    def __init__(self, message: str, text: str, cut_off: bool) -> None:
        super().__init__(message)
        self.text = text
        self.cut_off = cut_off


class TooLongError(CellError):
    def __init__(self) -> None:
        super().__init__(NullReason.TOO_LONG, "The text is too long for the model.")


def classify(status: int, body: Any, headers: Mapping[str, str], settings: str) -> Exception:
    """`settings` is how the names of this endpoint's settings begin."""
    error = _error_object(body)
    metadata = _error_object(error.get("metadata"))
    codes = " ".join(map(str, [*map(error.get, ("code", "type", "status")), metadata.get("error_type")])).lower()
    wording = _wording(error, metadata)
    wait = _retry_after(headers) or _retry_delay(error)
    if status < 300:
        status = _inner_status(error, codes)
    answered = f"answered {status}{_named_code(error)}"

    def refused(advice: str) -> JudgeRefusedError:
        return JudgeRefusedError(f"The provider {answered}: {advice.format(settings)}")

    if status == 402 and ("retry-after" in headers or "in_flight" in str(metadata.get("limit_source"))):
        return ThrottledError(answered, wait)
    if status == 402 or OUT_OF_QUOTA.search(codes) or (status in (401, 429) and not wait and SPENT.search(wording)):
        return refused(ADD_CREDIT)
    if status == 401:
        return refused(CHECK_KEY)
    if status in (404, 500) and ABOUT_PARAMETERS.search(wording):
        return RejectedError(answered)
    if status == 404 or "model_not_found" in codes:
        return refused(CHECK_MODEL)
    if FILTERED.search(codes):
        return CellError(NullReason.JUDGE_ERROR, f"The provider {answered}.")
    if "json_validate_failed" in codes:
        text = str(error.get("failed_generation") or "")
        return DiscardedReplyError(answered, text, cut_off="max completion tokens reached" in f"{wording} {text}")
    if status == 429 and OVER_THE_WHOLE_RATE not in wording:
        return ThrottledError(answered, wait)
    if status == 413 or TOO_LONG.search(f"{codes} {wording}"):
        return TooLongError()
    # A 501 is what the server cannot do, such as embeddings that it was not started with.
    if status in (408, 409, 423, 424, 425, 498) or (status >= 500 and status != 501):
        return FailedError(answered, wait)
    return RejectedError(answered, next((ADVICE[sign] for sign in ADVICE if re.search(sign, wording)), None))


def unavailable(error: ProviderError, settings: str) -> JudgeUnavailableError:
    """What it means that even the test request ended in this error."""
    if isinstance(error, RejectedError):
        if error.advice:
            return JudgeRefusedError(f"The provider {error}: {error.advice.format(settings)}")
        return JudgeRefusedError(
            f"The provider {error}, even to a small test request with no optional parameter. "
            f"Check {settings}_MODEL, {settings}_API_KEY and {settings}_BASE_URL."
        )
    if isinstance(error, ThrottledError):
        return JudgeOutageError(
            f"The provider {error} to every request. "
            f"Raise the rate limit of {settings}_API_KEY, or lower EVALSVC_JUDGE_CONCURRENCY."
        )
    return JudgeOutageError(f"The provider {error}. Check that it is up, and {settings}_BASE_URL.")


def _error_object(body: Any) -> dict[str, Any]:
    """The error may be bare text, or be wrapped in an object, which Gemini wraps in a list."""
    match body:
        case [first, *_]:
            body = first
    match body:
        case {"error": dict(inner)}:
            return inner
        case {"error": str(message)}:
            return {"message": message, **body}
        case dict():
            return body
    return {"message": body}


def _named_code(error: dict[str, Any]) -> str:
    """Gateways put the status in `code` and the name in `type`, and LiteLLM writes a missing value as "None"."""
    names = (str(error.get(field)) for field in ("code", "type", "status"))
    return next((f" ({name})" for name in names if ERROR_CODE.fullmatch(name) and name != "None"), "")


def _wording(error: dict[str, Any], metadata: dict[str, Any]) -> str:
    """OpenRouter keeps the words of the provider behind it in `raw`."""
    parts = (error.get("code"), error.get("message") or error, metadata.get("raw"))
    return " ".join(str(part)[:MESSAGE_CHARACTERS] for part in parts).lower()


def _inner_status(error: dict[str, Any], codes: str) -> int:
    for name in ("code", "status", "status_code"):
        if re.fullmatch(r"[45]\d\d", str(error.get(name))):
            return int(error[name])
    return next((status for code, status in STATUS_OF_CODE.items() if code in codes), 502)


def _retry_delay(error: dict[str, Any]) -> float:
    """Gemini gives the wait among an error's details."""
    found = re.search(r"'retryDelay': '(\d+(\.\d+)?)s'", str(error.get("details")))
    return float(found[1]) if found else 0


def _retry_after(headers: Mapping[str, str]) -> float:
    """The seconds to wait, or 0 if the provider does not say."""
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * seconds
    try:
        return max(0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
