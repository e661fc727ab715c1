"""Finds the scored rows and queries on which the app was right to refuse."""

from typing import TypeVar

from django.db.models import QuerySet

from evalsvc.core.data.small_talk import SMALL_TALK
from evalsvc.core.models import ScoredSample
from evalsvc.scoring.columns import answerable_in
from evalsvc.scoring.diagnosis import Diagnosis

S = TypeVar("S", bound=ScoredSample)


def right_refusals(samples: QuerySet[S]) -> list[S]:
    """No other question that is marked as unanswerable is OK. Their texts are not read."""
    passed = samples.filter(~SMALL_TALK, diagnosis=Diagnosis.OK)
    brief = passed.defer("user_input", "standalone_question", "response", "retrieved_contexts", "reference")
    return [sample for sample in brief.iterator(100) if answerable_in(sample.metadata) is False]
