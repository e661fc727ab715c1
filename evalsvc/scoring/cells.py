"""What scoring yields: a value, or the reason for none."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class NullReason(StrEnum):
    MISSING_INPUT = "missing_input"
    EMPTY_INPUT = "empty_input"
    INVALID_VALUE = "invalid_value"
    NO_CLAIMS = "no_claims"
    SMALL_TALK = "small_talk"
    TOO_LONG = "too_long"
    UNREADABLE_LANGUAGE = "unreadable_language"
    JUDGE_ERROR = "judge_error"
    INVALID_REPLY = "invalid_reply"


# The nulls that say nothing about the app.
JUDGE_FAULTS = (NullReason.JUDGE_ERROR, NullReason.INVALID_REPLY, NullReason.TOO_LONG, NullReason.UNREADABLE_LANGUAGE)


@dataclass(frozen=True)
class Cell:
    """One metric on one sample: a value in [0, 1], or the reason for none."""

    value: float | None = None
    null_reason: NullReason | None = None
    evidence: dict[str, Any] = field(default_factory=dict)
