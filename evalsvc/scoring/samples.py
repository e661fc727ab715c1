"""What is scored: a question and its answer, and the work that is wanted on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from evalsvc.scoring.cells import Cell
from evalsvc.scoring.columns import (
    ANSWERABLE,
    COLUMNS,
    ID_COLUMNS,
    META,
    OPTIONAL_COLUMNS,
    answerable_in,
    as_ids,
    id_columns,
)
from evalsvc.scoring.conversation import HISTORY, USER, FollowUp, History, before_turn, history_in
from evalsvc.scoring.conversation.small_talk import is_courteous, is_pleasantry
from evalsvc.scoring.reasoning import without_reasoning
from evalsvc.scoring.usage import Usage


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
    # What the judge made of `user_input` and the history, once it has been asked. See `conversation/standalone.py`.
    rewrite: Cell | None = field(default=None, compare=False)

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
