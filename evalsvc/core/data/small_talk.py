"""Finds the scored rows and queries that were only small talk."""

from django.db.models import Q

from evalsvc.scoring.cells import NullReason
from evalsvc.scoring.diagnosis import Diagnosis

# One search of the JSON's text is far quicker than a look under each metric. Only a value ends in a comma or a brace.
SMALL_TALK = Q(*(Q(null_reasons__icontains=f'"{NullReason.SMALL_TALK}"{end}') for end in ",}"), _connector=Q.OR)
# It is diagnosed `ok`, but no check passed. So it is counted apart, and no share of good answers includes it.
HARMLESS_SMALL_TALK = Q(diagnosis=Diagnosis.OK) & SMALL_TALK
