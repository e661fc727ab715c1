"""Finds a session's queries through the facets, so that the size of the track does not matter."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.http import Http404

from evalsvc.core.masking import masked
from tracking import facets
from tracking.feedback.selectors import attach_comments
from tracking.health import explain_waiting
from tracking.models import Facet, Trace, TraceState, Track

SESSION_ID, USER_ID = "session.id", "user.id"
MAX_TURNS = 200
# Someone who comes back the next day has a new question.
MEMORY = timedelta(hours=12)


@dataclass(frozen=True)
class Session:
    track: Track
    session_id: str
    # Oldest first.
    queries: list[Trace]
    # How many came after those.
    left_out: int


def session_of(track: Track, session_id: str) -> Session:
    if not index_of(track.pk, session_id).exists():
        # An id such as a phone number may have been stored as its placeholder.
        session_id = masked(track, session_id, SESSION_ID)
    index = index_of(track.pk, session_id)
    oldest = list(index.values_list("trace_id", flat=True)[:MAX_TURNS])
    proposed = Trace.objects.filter(pk__in=oldest).defer("retrieved_contexts", "reference", "sources")
    queries = [
        query
        for query in proposed.order_by("started_at", "pk")
        if query.track_id == track.pk and query.metadata.get(SESSION_ID) == session_id
    ]
    if not queries:
        raise Http404("No query of this track has that session.id.")
    explain_waiting(track, queries)
    attach_comments(track, queries)
    return Session(track, session_id, queries, left_out=max(index.count() - MAX_TURNS, 0))


def may_lack_turns(session: Session) -> bool:
    """Whether traces of about that time have not been read, so that nobody knows their session."""
    first, last = session.queries[0].started_at, session.queries[-1].started_at
    states = (TraceState.WAITING, TraceState.FAILED)
    return session.track.traces.filter(state__in=states, started_at__range=(first - MEMORY, last + MEMORY)).exists()


def index_of(track_id: int, session_id: str) -> QuerySet[Facet]:
    """Oldest first. A trace is in it once it has been scored, sampled out or found to be over the budget."""
    return facets.of_metadata(track_id, SESSION_ID, session_id).order_by("started_at", "trace_id")
