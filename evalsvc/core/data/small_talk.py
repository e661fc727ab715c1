"""Finds the scored rows and queries that were only small talk."""

from django.db.models import Q

from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.samples import NullReason

# `has_key` keeps the condition from being NULL, so that it can be negated.
SMALL_TALK = Q(
    *(Q(null_reasons__has_key=name, **{f"null_reasons__{name}": NullReason.SMALL_TALK.value}) for name in STANDARD),
    _connector=Q.OR,
)
