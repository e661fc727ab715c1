"""Has the database add up each group, so that no row need be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import Case, Expression, QuerySet, Subquery, Value, When

from evalsvc.core.data.metadata import MAX_FILTER_CHARS
from evalsvc.core.data.small_talk import HARMLESS_SMALL_TALK
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.statistics.groups import Sums

MAX_GROUPS = 100

# The ORM would parse a row's JSON again for every sum, and would need a second pass for the whole.
# A value that is too long for a `meta.` filter could not lead to its rows, so it is left out.
TALLIES = """
    WITH samples AS ({samples})
    SELECT TRUE, NULL, COUNT(DISTINCT label), {sums} FROM samples
    UNION ALL
    SELECT * FROM (
        SELECT FALSE, label, 1, {sums} FROM samples
        WHERE label IS NULL OR LENGTH(label) <= %s
        GROUP BY label ORDER BY label IS NULL DESC, COUNT(*) DESC, label LIMIT %s
    ) AS largest
"""
# In the order of the fields of `Sums`.
SCORE_SUMS = ("COUNT({0})", "SUM({0})", "SUM({0} * {0})", "MIN({0})", "MAX({0})")


@dataclass(frozen=True)
class Tally:
    count: int
    diagnoses: dict[str, int]
    scores: dict[str, Sums]
    # In `count`, and in none of the diagnoses.
    small_talk: int = 0

    @property
    def passes(self) -> Sums:
        """Each diagnosis as a score: 1 for `ok`, and 0 for any other."""
        diagnosed, ok = sum(self.diagnoses.values()), self.diagnoses.get(Diagnosis.OK, 0)
        return Sums(diagnosed, ok, ok, lowest=int(ok == diagnosed), highest=int(ok > 0))


@dataclass(frozen=True)
class Tallies:
    whole: Tally
    # The largest groups by their value. None stands for the samples that lack the key.
    groups: dict[str | None, Tally]
    # How many values the key has, with those of the groups that are left out.
    values: int


def tally(
    samples: QuerySet[Any], label: Expression | Subquery, by_metric: Mapping[str, Expression], most: int
) -> Tallies:
    metrics = list(by_metric)
    scores = {f"score_{number}": score for number, score in enumerate(by_metric.values())}
    # A greeting that was returned is no sign that a group's questions are answered well.
    verdict = Case(When(HARMLESS_SMALL_TALK, then=Value("small_talk")), default="diagnosis")
    selected, params = samples.order_by().values(verdict=verdict, label=label, **scores).query.sql_with_params()
    sums = [
        "COUNT(*)",
        *(f"COUNT(*) FILTER (WHERE verdict = '{name}')" for name in ("small_talk", *Diagnosis)),
        *(aggregate.format(column) for column in scores for aggregate in SCORE_SUMS),
    ]
    with connection.cursor() as cursor:
        cursor.execute(TALLIES.format(samples=selected, sums=", ".join(sums)), [*params, MAX_FILTER_CHARS, most])
        (_, _, values, *whole), *groups = sorted(cursor.fetchall(), key=lambda row: not row[0])
    return Tallies(_read(whole, metrics), {value: _read(row, metrics) for _, value, _, *row in groups}, values)


def _read(row: Sequence[Any], metrics: Sequence[str]) -> Tally:
    # A sum of no scores is NULL.
    figures = (figure or 0 for figure in row)
    count, small_talk = islice(figures, 2)
    diagnoses = {diagnosis.value: found for diagnosis in Diagnosis if (found := next(figures))}
    scores = {metric: Sums(*islice(figures, len(SCORE_SUMS))) for metric in metrics}
    return Tally(count, diagnoses, scores, small_talk)
