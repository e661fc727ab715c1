"""What goes into scoring and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from evalsvc.scoring.conversation import HISTORY, USER, FollowUp, History, before_turn, history_in
from evalsvc.scoring.reasoning import without_reasoning
from evalsvc.scoring.small_talk import is_courteous, is_pleasantry

REQUIRED_COLUMNS = ("user_input", "response")
OPTIONAL_COLUMNS = ("retrieved_contexts", "reference")
COLUMNS = REQUIRED_COLUMNS + OPTIONAL_COLUMNS
# These are read from a row's metadata, and stay there too.
ID_COLUMNS = ("retrieved_context_ids", "reference_context_ids")
ANSWERABLE = "answerable"
# Before the name of a column of the user's own, as in a filter.
META = "meta."
BOOLEANS = {"true": True, "false": False}


@dataclass(frozen=True)
class Sample:
    """One question and its answer. `None` and `()` mean that a column is absent."""

    user_input: str
    response: str | None
    retrieved_contexts: tuple[str, ...] = ()
    reference: str | None = None
    # The retriever ran and found nothing, as opposed to its documents not being recorded.
    nothing_retrieved: bool = False
    # An empty list of retrieved ids is present: it says that nothing was found.
    retrieved_context_ids: tuple[str, ...] | None = None
    reference_context_ids: tuple[str, ...] | None = None
    answerable: bool | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    history: History = ()
    # What the judge made of `user_input` and the history, once it has been asked. See `standalone.py`.
    rewrite: "Cell | None" = field(default=None, compare=False)

    @property
    def standalone_question(self) -> str | None:
        """None without a history, and until the judge has written it. Small talk needs no rewriting."""
        if self.rewrite:
            return self.rewrite.evidence.get("question")
        return self.user_input if self.history and self.is_small_talk else None

    @cached_property
    def follow_up(self) -> FollowUp | None:
        if not self.rewrite:
            return None
        asked = (text for role, text in reversed(self.history) if role == USER and not is_pleasantry(text))
        return FollowUp(self.user_input, next(asked, ""))

    @cached_property
    def is_small_talk(self) -> bool:
        """Without a history the reply has to show it too, since "Hello" may be a song that the user looked up."""
        if is_pleasantry(self.user_input, self.history):
            return bool(self.history) or self.has_courteous_reply
        return bool(self.rewrite and self.rewrite.evidence.get("small_talk")) and self.has_courteous_reply

    @property
    def has_courteous_reply(self) -> bool:
        return is_courteous(without_reasoning(self.response or ""))

    @property
    def judged(self) -> "Sample":
        """The sample as a judge sees it: what a model thought before it answered is not its answer."""
        answer = self.response and without_reasoning(self.response)
        return self if answer == self.response else replace(self, response=answer)

    @property
    def columns(self) -> frozenset[str]:
        """The columns that are present. An empty question or response is present; an empty reference is not."""
        return frozenset(filter(self.has, (*COLUMNS, *ID_COLUMNS, ANSWERABLE, HISTORY)))

    @property
    def own_columns(self) -> frozenset[str]:
        return frozenset(filter(self.has, (META + name for name in self.metadata)))

    def has(self, column: str) -> bool:
        if column in (*OPTIONAL_COLUMNS, "reference_context_ids", HISTORY):
            return bool(self.value(column))
        return self.value(column) not in ((None, "") if column.startswith(META) else (None,))

    def value(self, column: str) -> Any:
        """As a metric reads it."""
        if column == "user_input" and self.rewrite:
            return self.standalone_question or self.user_input
        return self.metadata.get(column.removeprefix(META)) if column.startswith(META) else getattr(self, column)

    def with_metadata(self, metadata: Mapping[str, Any]) -> "Sample":
        found: dict[str, Any] = {column: as_ids(value) for column, value in id_columns(metadata).items()}
        history = before_turn(history_in(metadata), self.user_input, self.response)
        return replace(self, **found, answerable=answerable_in(metadata), history=history, metadata=metadata)


def id_columns(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Their names match as the other columns' do, in any case and with outer spaces."""
    return {column: value for name, value in metadata.items() if (column := name.strip().lower()) in ID_COLUMNS}


def answerable_in(metadata: Mapping[str, Any]) -> bool | None:
    return as_boolean(next((value for name, value in metadata.items() if name.strip().lower() == ANSWERABLE), None))


def as_ids(value: object) -> tuple[str, ...] | None:
    """None for anything but a list of strings and integers."""
    if isinstance(value, list) and all(type(each) in (str, int) for each in value):
        return tuple(map(str, value))
    return None


def as_boolean(value: object) -> bool | None:
    """A trace's metadata and a spreadsheet's cells hold one as text."""
    if isinstance(value, str):
        return BOOLEANS.get(value.strip().lower())
    return value if isinstance(value, bool) else None


def is_blank(value: str | tuple[str, ...]) -> bool:
    texts = (value,) if isinstance(value, str) else value
    return not any(text.strip() for text in texts)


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


@dataclass
class Usage:
    judge_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    embedding_tokens: int = 0
    cells_reused: int = 0

    @property
    def judge_tokens(self) -> int:
        """What a budget counts."""
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count - getattr(other, name) for name, count in vars(self).items()})


@dataclass
class Assignment:
    """A sample and the metrics wanted for it.

    The engine adds to `cells` and `usage` as it goes, so that work which is cut short still shows what it
    finished and what it spent. It also gives each cell to `hand_over`, for a caller on another thread.
    """

    sample: Sample
    metrics: tuple[str, ...]
    cells: dict[str, Cell] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    hand_over: Callable[[str, Cell], None] | None = None

    @property
    def standalone_question(self) -> str | None:
        return self.sample.standalone_question

    @property
    def missing(self) -> list[str]:
        return [metric for metric in self.metrics if metric not in self.cells]

    def record(self, metric: str, cell: Cell) -> None:
        self.cells[metric] = cell
        if self.hand_over:
            self.hand_over(metric, cell)
