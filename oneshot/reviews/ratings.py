"""Reads the ratings that a team already has, from a column of the job's file."""

from dataclasses import dataclass

from rest_framework.exceptions import ValidationError

from evalsvc.core.data.metadata import MetadataText
from evalsvc.core.reviews.services import Reviewer, Verdict, save_reviews
from oneshot.models import Job
from oneshot.reviews.collection import JobRows

GOOD = ("true", "1", "1.0", "good", "yes", "y", "pass", "correct", "\N{THUMBS UP SIGN}")
BAD = ("false", "0", "0.0", "bad", "no", "n", "fail", "incorrect", "\N{THUMBS DOWN SIGN}")
RATINGS = dict.fromkeys(GOOD, True) | dict.fromkeys(BAD, False)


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
    collection, name = JobRows(job), f"column {column}"
    verdicts = (Verdict(item, metric, RATINGS[given[key].lower()]) for key, item in collection.items(given).items())
    save_reviews(collection, Reviewer(name, name), verdicts)
    return Imported(len(given), job.rows_total - len(given))
