"""Finds each row's partner in the other run."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

from evalsvc.scoring.comparison.errors import ComparisonError
from evalsvc.scoring.comparison.runs import Run, RunRow
from evalsvc.scoring.metrics.metric import Metric

QUESTION = "user_input"
OWN_COLUMNS = (QUESTION, "reference", "row_id")

Rows = list[RunRow]
# A row's value in the column to pair by. After a question come the user's earlier messages.
Key = tuple[str, ...]

# What makes two repeats of a question the same row, surest first. The rest pair in the order of their files.
LIKENESSES: tuple[Callable[[RunRow], Hashable], ...] = (
    lambda row: (row.row_id, row.response, row.retrieved_contexts),
    lambda row: (row.response, row.retrieved_contexts),
    lambda row: row.response,
    lambda row: (tuple(sorted(row.metadata.items())), row.retrieved_contexts),
    lambda row: None,
)


class RowPair(NamedTuple):
    baseline: RunRow
    candidate: RunRow

    def is_excused_from(self, metric: Metric) -> bool:
        return self.baseline.is_excused_from(metric) or self.candidate.is_excused_from(metric)


@dataclass(frozen=True)
class Question:
    """The rows of each side that share a question, or whichever column they are paired by."""

    number: int
    baseline: Rows
    candidate: Rows

    @cached_property
    def pairs(self) -> list[RowPair]:
        """One for each of the candidate's rows, so that a repeat which the baseline lacks is looked at too."""
        partners: dict[int, RunRow] = {}
        free = dict(enumerate(self.baseline))
        for likeness in LIKENESSES:
            alike: defaultdict[Hashable, deque[int]] = defaultdict(deque)
            for position, row in free.items():
                alike[likeness(row)].append(position)
            for position, row in enumerate(self.candidate):
                if position not in partners and (found := alike.get(likeness(row))):
                    partners[position] = free.pop(found.popleft())
        spare = cycle(self.baseline)
        return [RowPair(partners.get(position) or next(spare), row) for position, row in enumerate(self.candidate)]

    def without_dropped_repeats(self) -> "Question":
        """If the candidate only left some repeats out, the rest are unchanged, though their mean is another."""
        if all(before.response == after.response and before.metrics == after.metrics for before, after in self.pairs):
            return replace(self, baseline=[pair.baseline for pair in self.pairs])
        return self


@dataclass(frozen=True)
class Pairing:
    column: str
    questions: list[Question]
    unpaired: dict[str, list[int]]
    # The share of rows that have a partner, on the side where it is higher.
    share: float

    @cached_property
    def pairs(self) -> list[RowPair]:
        return sorted((pair for each in self.questions for pair in each.pairs), key=lambda pair: pair.candidate.row_id)


def pair_rows(baseline: Run, candidate: Run, column: str = QUESTION) -> Pairing:
    before, after = rows_by(baseline, column, "the baseline"), rows_by(candidate, column, "the candidate")
    shared = sorted(before.keys() & after.keys())
    # As in `Question.pairs`, any repeat in the candidate finds a partner, but one in the baseline needs its own.
    of_baseline = sum(min(len(before[key]), len(after[key])) for key in shared)
    of_candidate = sum(len(after[key]) for key in shared)
    return Pairing(
        column,
        [Question(number, before[key], after[key]).without_dropped_repeats() for number, key in enumerate(shared)],
        {"baseline": _unpaired(baseline, before, shared), "candidate": _unpaired(candidate, after, shared)},
        max(of_baseline / len(baseline.rows), of_candidate / len(candidate.rows)) if shared else 0,
    )


def likely_id_column(baseline: Run, candidate: Run) -> str | None:
    """The column of the user's own that tells the most rows apart and is the same in both runs, if any tells half."""
    before, after = baseline.metadata_values(), candidate.metadata_values()
    shared = {column: len(values & after[column]) for column, values in before.items()}
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] > min(len(baseline.rows), len(candidate.rows)) / 2 else None


def rows_by(run: Run, column: str, called: str) -> dict[Key, Rows]:
    groups: defaultdict[Key, Rows] = defaultdict(list)
    for row in run.rows:
        # An empty question is still a question, but rows with an empty id have nothing in common.
        if column == QUESTION:
            groups[value_of(row, column), *row.asked_before].append(row)
        elif value := value_of(row, column):
            groups[value,].append(row)
    if column != QUESTION and not groups:
        raise ComparisonError("pair_by", f"No row of {called} has a column {column[:60]!r} to pair by.")
    return groups


def value_of(row: RunRow, column: str) -> str:
    """As in an upload, a column's name matches whatever its case or outer spaces. Empty if the row lacks it."""
    if column in row.metadata:
        return row.metadata[column].strip()
    wanted = column.strip().lower()
    if wanted in OWN_COLUMNS:
        return "" if (value := getattr(row, wanted)) is None else str(value).strip()
    return next((value.strip() for name, value in row.metadata.items() if name.strip().lower() == wanted), "")


def _unpaired(run: Run, groups: dict[Key, Rows], shared: list[Key]) -> list[int]:
    paired = {row.row_id for key in shared for row in groups[key]}
    return sorted(row.row_id for row in run.rows if row.row_id not in paired)
