"""What is wrong with a dataset, boiled down to a list that a person can work through."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

MAX_LISTED = 20
# Reading stops here, so that a hopeless file is refused quickly.
MAX_COUNTED = 20_000
# A mistake that is made more often than this is said once.
FEW = 3
MAX_QUOTED = 60  # Characters of a name from the file.


@dataclass(frozen=True)
class Problem:
    line: int | None
    column: str | None
    message: str


class Fault(Exception):
    """What is wrong and how to mend it, worded to follow a subject such as "the line" or a column's name."""


class FileFault(Exception):
    """A fault that ends the reading, worded to follow "the file"."""

    def __init__(self, complaint: str, line: int | None = None) -> None:
        super().__init__(complaint, line)
        self.problem = Problem(line, None, f"The file {complaint}.")


class DatasetError(Exception):
    def __init__(self, found: Iterable[Problem], unit: str = "line") -> None:
        """`unit` is what a problem's `line` counts. Not every format has lines."""
        self.unit = unit
        counted = list(islice(found, MAX_COUNTED))
        super().__init__(counted[:1])
        groups = _grouped(counted)[:MAX_LISTED]
        self.problems = [_said_once(same, unit) for same in groups]
        self.total = len(counted)
        self.unlisted = self.total - sum(map(len, groups))

    @property
    def tally(self) -> str:
        """How many problems there are, and how many of them the list leaves out."""
        total = f"{'at least ' if self.total == MAX_COUNTED else ''}{self.total:,} problem{'s' * (self.total > 1)}"
        return f"{total}, of which {self.unlisted:,} are not listed" if self.unlisted else total

    def __str__(self) -> str:
        first = self.problems[0]
        sentence = first.message.removesuffix(".")
        if first.line is not None:
            sentence = f"{self.unit.title()} {first.line}: {sentence[0].lower()}{sentence[1:]}"
        return f"{sentence} (the first of {self.tally})." if len(self.problems) > 1 else f"{sentence}."


def _grouped(problems: list[Problem]) -> list[list[Problem]]:
    """A group for each entry of the list, in the order of the file. Messages that differ only in numbers are alike."""
    kinds = defaultdict(list)
    for problem in problems:
        kinds[problem.column, re.sub(r"\d+", "", problem.message)].append(problem)
    listed_apart = FEW if len(problems) <= MAX_LISTED else 1
    groups = []
    for same in kinds.values():
        groups += [[problem] for problem in same] if len(same) <= listed_apart else [same]
    return sorted(groups, key=lambda same: same[0].line or 0)


def _said_once(same: list[Problem], unit: str) -> Problem:
    if len(same) == 1:
        return same[0]
    lines = ", ".join(str(problem.line) for problem in same[:FEW]) + (", …" if len(same) > FEW else "")
    sentence = same[0].message.removesuffix(".")
    return replace(same[0], message=f"{sentence} ({len(same):,} times, on {unit}s {lines}).")


def shorten(name: str) -> str:
    """A name from the file, made fit to quote in a message."""
    shown = "".join(character if character.isprintable() else "\ufffd" for character in name[:MAX_QUOTED])
    return shown + "…" if len(name) > MAX_QUOTED else shown
