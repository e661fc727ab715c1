"""Lends a query whose spans record no history the queries before it in its session.

Turns arrive in any order, and several workers score them at once. So nothing waits for an earlier turn: a query is
judged with those that are known, and is judged again if it turns out to have missed one.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.utils import timezone

from evalsvc.core.data.db import lock, writing
from evalsvc.core.work.wakeups import wake
from tracking.extraction.history import MAX_MESSAGES, bounded
from tracking.extraction.messages import ASSISTANT, USER, SpanMessage
from tracking.extraction.query import History
from tracking.models import QUEUE, Trace, TraceState
from tracking.sessions.selectors import MAX_TURNS, MEMORY, SESSION_ID, USER_ID, index_of

LENT_TURNS = MAX_MESSAGES // 2
# How many neighbours are looked at, since some may be other users'.
NEIGHBOURS = 4 * LENT_TURNS
# What an app sends when it has no id, which makes one session of all its users.
NO_SESSION = ("", "default", "none", "null", "undefined", "unknown")

TURN_FIELDS = ("track", "trace_id", "started_at", "status", "user_input", "response", "metadata", "sources")


def is_borrowed(trace: Trace) -> bool:
    """Whether its history was copied from other queries, which `sources` then names by their `trace_id`."""
    return any("trace_id" in source for source in trace.sources.get("history", ()))


def borrow_histories(queries: Sequence[Trace]) -> None:
    """For queries that were read together, and so may not be stored yet. Nothing is stored here."""
    for query in filter(_may_borrow, queries):
        earlier = _earlier_turns(query, in_hand=queries)
        query.history = _as_history(earlier)
        query.sources = {field: found for field, found in query.sources.items() if field != "history"}
        if query.history:
            query.sources["history"] = list(map(_source, earlier))


def rejudge_outdated(settled: Sequence[Trace], in_hand: Sequence[Trace]) -> None:
    """Make due again those of these queries, and of the turns after them, that now have another history.

    Call this after they are committed. Of two workers with neighbouring turns, the later to look then sees both.
    """
    suspects = {pk for query in settled for pk in _itself_and_later(query)}
    resting = Trace.objects.filter(pk__in=suspects, due_at=None)
    outdated = [
        query.pk
        for query in resting.only(*TURN_FIELDS, "state", "history")
        if query.state == TraceState.SCORED
        and _may_borrow(query)
        and query.history != _as_history(_earlier_turns(query, in_hand))
    ]
    if outdated:
        with writing():
            Trace.objects.filter(pk__in=lock(resting.filter(pk__in=outdated))).update(due_at=timezone.now())
            wake(QUEUE)


def _may_borrow(query: Trace) -> bool:
    return query.history is None or is_borrowed(query)


def conversation_id(query: Trace) -> str | None:
    session_id: str = query.metadata.get(SESSION_ID, "")
    return None if session_id.strip().lower() in NO_SESSION else session_id


def _place(query: Trace) -> tuple[datetime, int]:
    return query.started_at, query.pk


def _earlier_turns(query: Trace, in_hand: Iterable[Trace]) -> list[Trace]:
    if not (session_id := conversation_id(query)):
        return []
    unstored = {each.pk: each for each in in_hand if _leads_to(each, query)}
    recent = index_of(query.track_id, session_id).filter(
        started_at__range=(query.started_at - MEMORY, query.started_at)
    )
    indexed = list(recent.reverse().values_list("trace_id", flat=True)[: MAX_TURNS + 1])
    if len({*indexed, *unstored, query.pk}) > MAX_TURNS:
        # Nobody says so much in half a day. The app gives everyone this id.
        return []
    nearest = [pk for pk in indexed if pk != query.pk][:NEIGHBOURS]
    stored = Trace.objects.filter(pk__in=set(nearest) - set(unstored)).only(*TURN_FIELDS)
    earlier = [*unstored.values(), *(each for each in stored if _leads_to(each, query))]
    return sorted(earlier, key=_place)[-LENT_TURNS:]


def _itself_and_later(query: Trace) -> list[int]:
    """Those whose history it could bear on."""
    if not (session_id := conversation_id(query)):
        return []
    following = index_of(query.track_id, session_id).filter(started_at__gte=query.started_at)
    return [query.pk, *following.values_list("trace_id", flat=True)[:NEIGHBOURS]]


def _leads_to(earlier: Trace, query: Trace) -> bool:
    """Whether one is an earlier turn of the other's conversation."""
    if not earlier.status or earlier.track_id != query.track_id or conversation_id(earlier) != conversation_id(query):
        return False
    users = {each.metadata[USER_ID] for each in (earlier, query) if USER_ID in each.metadata}
    return len(users) <= 1 and _place(earlier) < _place(query) and query.started_at - earlier.started_at <= MEMORY


def _as_history(turns: list[Trace]) -> History | None:
    exchanges = ((SpanMessage(USER, turn.user_input), SpanMessage(ASSISTANT, turn.response)) for turn in turns)
    return bounded([message for exchange in exchanges for message in exchange]) or None


def _source(turn: Trace) -> dict[str, Any]:
    return {**turn.sources["user_input"][0], "trace_id": turn.trace_id}
