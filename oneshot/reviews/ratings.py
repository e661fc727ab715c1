"""Reads the ratings that a team already has, from a column of the job's file."""

from dataclasses import dataclass

from django.db.models import Count
from rest_framework.exceptions import ValidationError

from evalsvc.core.data.db import delete_in_batches
from evalsvc.core.data.metadata import MetadataText
from evalsvc.core.reviews.services import Reviewer, Verdict, save_reviews
from oneshot.models import Job
from oneshot.reviews.collection import JobRows

GOOD = ("true", "1", "1.0", "good", "yes", "y", "pass", "correct", "\N{THUMBS UP SIGN}")
BAD = ("false", "0", "0.0", "bad", "no", "n", "fail", "incorrect", "\N{THUMBS DOWN SIGN}")
RATINGS = dict.fromkeys(GOOD, True) | dict.fromkeys(BAD, False)
# Before a column's name, where it stands as the reviewer.
COLUMN = "column "


@dataclass(frozen=True)
class Imported:
    saved: int
    blank: int


def import_ratings(job: Job, metric: str, column: str) -> Imported:
    """All or none: in a column of stars, a 1 must not be read as good while the 5s are passed over."""
    cells = job.rows.order_by("row_id").values_list("row_id", MetadataText(column))
    given = {row_id: text.strip() for row_id, text in cells if text and text.strip()}
    if not given:
        raise ValidationError({"column": f"No row has a value for {column!r:.60}."})
    for row_id, text in given.items():
        if text.lower() not in RATINGS:
            wanted = "true or false, 1 or 0, good or bad, yes or no, or pass or fail"
            raise ValidationError({"column": f"row_id {row_id} has {text!r:.60}, and a rating must be {wanted}."})
    collection, name = JobRows(job), COLUMN + column
    verdicts = (Verdict(item, metric, RATINGS[given[key].lower()]) for key, item in collection.items(given).items())
    save_reviews(collection, Reviewer(name, name), verdicts)
    return Imported(len(given), job.rows_total - len(given))


def columns_taken(job: Job, metric: str) -> dict[str, int]:
    """How many reviews of the metric each column has given."""
    ratings = JobRows(job).reviews.filter(metric=metric, reviewer__startswith=COLUMN)
    counts = ratings.values_list("reviewer").annotate(Count("pk")).order_by("reviewer")
    return {reviewer.removeprefix(COLUMN): count for reviewer, count in counts}


def withdraw_ratings(job: Job, metric: str, column: str) -> None:
    delete_in_batches(JobRows(job).reviews.filter(metric=metric, reviewer=COLUMN + column))
