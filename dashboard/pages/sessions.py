"""A conversation as it ran, and where it first went wrong."""

from dataclasses import dataclass
from enum import Enum, auto

from django.http import HttpResponse
from django.shortcuts import render

from dashboard.explanation import is_harmless_small_talk
from dashboard.pages.base import PageRequest, page
from dashboard.wording import DIAGNOSES, SMALL_TALK, STATES, Meaning
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking.models import QueryStatus, Trace, TraceState
from tracking.selectors import track_of
from tracking.sessions.selectors import USER_ID, may_lack_turns, session_of


class Standing(Enum):
    FINE = auto()
    WRONG = auto()
    UNCHECKED = auto()
    NOTHING_TO_CHECK = auto()


@dataclass(frozen=True)
class Turn:
    number: int
    query: Trace
    standing: Standing
    verdict: Meaning

    @property
    def anchor(self) -> str:
        return f"turn-{self.query.trace_id}-{self.query.position}"


@page("GET")
def session(request: PageRequest, track_uid: str) -> HttpResponse:
    session = session_of(track_of(request.project, track_uid), request.GET.get("id", ""))
    turns = [Turn(number, query, *_verdict_on(query)) for number, query in enumerate(session.queries, start=1)]
    first_wrong = next((turn for turn in turns if turn.standing is Standing.WRONG), None)
    before_it = turns[: first_wrong.number] if first_wrong else turns
    context = {
        "track": session.track,
        "session": session,
        "turns": turns,
        "first_wrong": first_wrong,
        "unchecked": sum(turn.standing is Standing.UNCHECKED for turn in before_it),
        "fine": sum(turn.standing is Standing.FINE for turn in turns),
        "users": len({query.metadata[USER_ID] for query in session.queries if USER_ID in query.metadata}),
        "may_lack_turns": may_lack_turns(session),
    }
    return render(request, "dashboard/session.html", context)


def _verdict_on(query: Trace) -> tuple[Standing, Meaning]:
    """A failure and a thumb down need no judge, so they count for a turn that was not scored too."""
    is_scored = query.state == TraceState.SCORED
    if query.status == QueryStatus.ERROR:
        return Standing.WRONG, Meaning("The app failed", "bad", query.error or "")
    if is_scored and query.diagnosis not in (Diagnosis.OK, Diagnosis.UNKNOWN):
        return Standing.WRONG, DIAGNOSES[query.diagnosis]
    if query.scores.get(USER_FEEDBACK) == 0:
        return Standing.WRONG, Meaning("Thumb down", "bad", "The user was not satisfied with this answer.")
    if not is_scored:
        return Standing.UNCHECKED, Meaning(STATES[query.state], "plain", f"Not checked. {query.reason}")
    if is_harmless_small_talk(query):
        return Standing.NOTHING_TO_CHECK, SMALL_TALK
    return Standing.FINE if query.diagnosis == Diagnosis.OK else Standing.UNCHECKED, DIAGNOSES[query.diagnosis]
