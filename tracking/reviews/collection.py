import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from statistics import fmean
from typing import Any

from django.db.models import QuerySet

from evalsvc.core.data.db import in_parts, lock
from evalsvc.core.reviews.collection import Address, Collection, Item, Judged
from evalsvc.scoring.statistics.good_rate import Population
from tracking import stats
from tracking.models import Trace, TraceState, Track
from tracking.reviews.lots import Lot
from tracking.selectors import Filters, filtered_traces
from tracking.totals import Totals

ITEM_FIELDS = ("pk", "trace_id", "position", "user_input", "scores", "sample_digest")


class TrackQueries(Collection):
    """Each query draws its lot alone, so any time range is in a random order, whenever its queries came."""

    def __init__(self, track: Track, since: datetime | None = None, until: datetime | None = None) -> None:
        self.track, self.since, self.until = track, since, until
        self.owner = track
        self.uid, self.project_id, self.catalogue = track.uid, track.project_id, track.catalogue
        self._filters = Filters(since=since, until=until)

    @cached_property
    def totals(self) -> Totals:
        return stats.totals(self.track, self._filters)

    @property
    def size(self) -> int:
        return self.totals.count

    @cached_property
    def left_out(self) -> dict[str, int]:
        counts = {"unscored": self.totals.unscored} | {
            state.value: filtered_traces(self.track, replace(self._filters, state=state)).count()
            for state in (TraceState.WAITING, TraceState.FAILED)
        }
        return {reason: count for reason, count in counts.items() if count}

    def keep(self, keys: set[int]) -> set[int]:
        return set(lock(Trace.objects.filter(pk__in=keys)))

    def warnings(self, metric: str) -> list[str]:
        own = self.track.own_metrics.get(metric)
        if not (own and own.redefined_at):
            return []
        if not filtered_traces(self.track, self._filters).filter(started_at__lt=own.redefined_at).exists():
            return []
        return [
            f"The metric was redefined on {own.redefined_at:%d %b %Y at %H:%M:%S} UTC, so the scores and reviews "
            "from before then answer another question. Choose a time range that begins later."
        ]

    def population(self, metric: str) -> Population:
        scored, total, squares = self.totals.metrics.get(metric, (0, 0, 0))
        return Population(self.size, round(scored), total, squares)

    def queue(self, count: int) -> list[int]:
        if not (count and self.size):
            return []
        everything = self.track.traces.filter(state=TraceState.SCORED).order_by(Lot("id"))
        if not (self.since or self.until):
            return list(everything.values_list("pk", flat=True)[:count])
        # Twice what it should take to meet so many in the whole track's queue.
        ahead = math.ceil(2 * (count + 10) * self._size_of_track / self.size)
        if ahead < self.size:
            found = [pk for pk, time in everything.values_list("pk", "started_at")[:ahead] if self._covers(time)]
            if len(found) >= count:
                return found[:count]
        # A short range is quicker to sort. The sum keeps the database from the queue's index.
        within = filtered_traces(self.track, self._filters).order_by(Lot("id") + 0)
        return list(within.values_list("pk", flat=True)[:count])

    @cached_property
    def _size_of_track(self) -> int:
        return stats.totals(self.track, Filters()).count

    def _covers(self, time: datetime) -> bool:
        return (not self.since or self.since <= time) and (not self.until or time < self.until)

    def items(self, keys: Iterable[int]) -> dict[int, Item]:
        return {found["pk"]: _item(found) for found in self._values("pk", keys, *ITEM_FIELDS)}

    def find(self, addresses: Iterable[Address]) -> list[Item | None]:
        wanted = [(address.get("trace_id", "").lower(), address.get("position", 0)) for address in addresses]
        found = self._values("trace_id", (trace_id for trace_id, _ in wanted), *ITEM_FIELDS)
        return list(map({(each["trace_id"], each["position"]): _item(each) for each in found}.get, wanted))

    def records(self, keys: Iterable[int]) -> dict[int, Trace]:
        return {trace.pk: trace for trace in Trace.objects.filter(pk__in=list(keys)) if trace.track_id == self.track.pk}

    def judges(self, metric: str, keys: Iterable[int]) -> list[Judged]:
        """Each query has one judge, so each judge is measured on other queries."""
        usage = ("prompt_tokens", "completion_tokens", "cells_reused")
        by_judge = defaultdict(list)
        for query in self._values("pk", keys, "pk", "judge", "judge_id", "scores", *usage):
            if metric in query["scores"]:
                by_judge[query["judge_id"]].append(query)
        return [_judged(queries, metric) for queries in by_judge.values()]

    def _values(self, field: str, wanted: Iterable[Any], *fields: str) -> Iterator[dict[str, Any]]:
        """The state and the range are tested here, or SQLite would walk their index through the whole track."""
        traces: QuerySet[Trace] = self.track.traces.all() if field == "trace_id" else Trace.objects.all()
        for some in in_parts(set(wanted)):
            for found in traces.filter(**{f"{field}__in": some}).values("track", "state", "started_at", *fields):
                is_ours = found["track"] == self.track.pk and found["state"] == TraceState.SCORED
                if is_ours and self._covers(found["started_at"]):
                    yield found


def _item(found: dict[str, Any]) -> Item:
    address = {"trace_id": found["trace_id"], "position": found["position"]}
    return Item(found["pk"], address, found["user_input"], found["scores"], found["sample_digest"])


def _judged(queries: list[dict[str, Any]], metric: str) -> Judged:
    costs = [query["prompt_tokens"] + query["completion_tokens"] for query in queries if not query["cells_reused"]]
    scores = {query["pk"]: query["scores"][metric] for query in queries}
    return Judged(queries[0]["judge"], scores, round(fmean(costs), 1) if costs else None)
