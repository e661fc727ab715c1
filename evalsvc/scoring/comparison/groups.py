"""Splits a comparison's rows by the values of a metadata key."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from evalsvc.scoring.comparison.errors import ComparisonError
from evalsvc.scoring.comparison.paired_runs import PairedRuns
from evalsvc.scoring.comparison.pairing import Pairing, Question, Rows, value_of
from evalsvc.scoring.comparison.runs import Run

MAX_GROUPS = 100


@dataclass(frozen=True)
class Group:
    # Empty for the rows that lack the key.
    value: str
    # Of the baseline, with a partner or without.
    rows: int
    paired: PairedRuns


@dataclass(frozen=True)
class Grouping:
    key: str
    groups: list[Group]
    # The number of the candidate's rows that are tested under another value than their own.
    moved: int
    only_in_candidate: list[str]


def split(whole: PairedRuns, key: str) -> Grouping:
    """A row belongs where the baseline has it, so that a candidate cannot hide a loss by labelling it anew."""
    own = {id(row): value_of(row, key) for row in (*whole.baseline.rows, *whole.candidate.rows)}
    if not any(own.values()):
        raise ComparisonError("by", f"No row has a column {key[:60]!r} to group by.")
    # The column may be newer than the baseline.
    placed = own | {id(before): own[id(after)] for before, after in whole.pairing.pairs if not own[id(before)]}
    sizes = Counter(placed[id(row)] for row in whole.baseline.rows)
    if (count := len(sizes.keys() - {""})) > MAX_GROUPS:
        raise ComparisonError(
            "by", f"{key[:60]!r} has {count:,} values, and at most {MAX_GROUPS} groups can be tested."
        )
    questions = defaultdict(list)
    for question in whole.pairing.questions:
        for value, part in _parts(question, placed).items():
            questions[value].append(part)
    tested_as = [(value, own[id(row)]) for value, each in questions.items() for part in each for row in part.candidate]
    return Grouping(
        key,
        [_group(whole, value, size, questions[value]) for value, size in sorted(sizes.items())],
        moved=sum(given not in ("", value) for value, given in tested_as),
        only_in_candidate=_new_values(whole, key, known=set(sizes)),
    )


def keys_to_group_by(baseline: Run, candidate: Run) -> list[str]:
    """The metadata keys that put the rows into several groups, with more than one row in most."""
    found = set()
    for run in (baseline, candidate):
        values = run.metadata_values()
        most = min(MAX_GROUPS, len(run.rows) / 2)
        found |= {key for key, each in values.items() if 1 < len(each) <= most and not any(map(_is_nested, each))}
    return sorted(found)


def _is_nested(value: str) -> bool:
    return value.startswith(("[", "{"))


def _parts(question: Question, placed: dict[int, str]) -> dict[str, Question]:
    """One question may be asked in several groups, such as once for each customer."""
    before: defaultdict[str, Rows] = defaultdict(list)
    after: defaultdict[str, Rows] = defaultdict(list)
    for row in question.baseline:
        before[placed[id(row)]].append(row)
    for partner, row in question.pairs:
        value = placed[id(row)]
        after[value if value in before else placed[id(partner)]].append(row)
    return {value: Question(question.number, before[value], rows) for value, rows in after.items()}


def _group(whole: PairedRuns, value: str, rows: int, questions: list[Question]) -> Group:
    # Unlike the whole, a group is not let off as a subset: its missing rows may be just those that broke the app.
    share = sum(min(len(each.baseline), len(each.candidate)) for each in questions) / rows
    return Group(value, rows, replace(whole, pairing=Pairing(whole.pairing.column, questions, {}, share)))


def _new_values(whole: PairedRuns, key: str, known: set[str]) -> list[str]:
    unpaired = set(whole.pairing.unpaired["candidate"])
    return sorted({value_of(row, key) for row in whole.candidate.rows if row.row_id in unpaired} - known - {""})
