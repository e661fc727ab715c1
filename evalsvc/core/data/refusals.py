"""Finds the scored rows and queries on which the app was right to refuse."""

from typing import TypeVar

from django.db.models import QuerySet

from evalsvc.core.data.small_talk import SMALL_TALK
from evalsvc.core.models import ScoredSample
from evalsvc.scoring.columns import ANSWERABLE, answerable_in
from evalsvc.scoring.diagnosis import Diagnosis

S = TypeVar("S", bound=ScoredSample)


def right_refusals(samples: QuerySet[S]) -> list[S]:
    """No other question that is marked as unanswerable is OK. Their texts are not read."""
    # The column's name may be in any case, so the database only narrows the search.
    passed = samples.filter(~SMALL_TALK, diagnosis=Diagnosis.OK, metadata__icontains=ANSWERABLE)
    brief = passed.defer("user_input", "standalone_question", "response", "retrieved_contexts", "reference")
    return [sample for sample in brief.iterator(100) if answerable_in(sample.metadata) is False]
