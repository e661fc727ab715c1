"""A track's queries by what they ask."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Self
from uuid import UUID

from django.db.models import Exists, Q, QuerySet, Subquery
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.models import TopicSet
from evalsvc.core.topics.report import report_topics
from evalsvc.core.topics.selectors import QUERY
from evalsvc.core.topics.serializers import Topics
from evalsvc.core.topics.source import Source
from evalsvc.scoring.metrics.metric import Metric
from evalsvc.scoring.topics.trends import Trend, find_trends
from tracking.groups import current_scores, scored_metrics
from tracking.models import UNSCORED_STATES, Trace, TraceState, Track
from tracking.queries.api import FILTERS
from tracking.queries.serializers import read_filters
from tracking.selectors import Filters, count_candidates, filtered_traces, matching_ids, track_of

# A trend sets the newest queries against those before: at most this share of them, from at most this long.
RECENT_SHARE = 0.25
RECENT = timedelta(days=7)
MOST_READ_FOR_TRENDS = 20_000


class TrackSource(Source):
    kind = "track"
    fields = QUERY
    revisit_after = timedelta(minutes=1)

    def __init__(self, track: Track, filters: Filters | None = None) -> None:
        self.track, self.uid, self.project_id = track, track.uid, track.project_id
        self.filters = filters or Filters()
        if self.filters.state != TraceState.SCORED:
            raise ValidationError({"state": "Only scored queries have topics."})

    @classmethod
    def find(cls, uid: UUID) -> Self | None:
        track = Track.objects.filter(uid=uid, deleted_at=None).first()
        return cls(track) if track else None

    def scored(self, since: datetime | None = None) -> QuerySet[Trace]:
        if since is None:
            return self.track.traces.filter(state=TraceState.SCORED)
        # Put this way, the state cannot lure the database to the index that walks the whole track.
        others = [state for state in TraceState if state != TraceState.SCORED]
        return self.track.traces.filter(settled_at__gte=since).exclude(state__in=others)

    def language_sample(self, size: int) -> list[int]:
        return list(matching_ids(self.track, Filters())[:size])

    def with_keys(self, items: list[int]) -> QuerySet[Trace]:
        return Trace.objects.filter(pk__in=items)

    def chosen(self) -> QuerySet[Trace]:
        if self.filters.meta or self.filters.metric:
            return Trace.objects.filter(pk__in=matching_ids(self.track, self.filters))
        return filtered_traces(self.track, self.filters)

    def count_unscored(self) -> int:
        return sum(matching_ids(self.track, replace(self.filters, state=state)).count() for state in UNSCORED_STATES)

    def metrics(self) -> dict[str, Metric]:
        return scored_metrics(self.track)

    def counted_scores(self) -> dict[str, Q]:
        return current_scores(self.track)

    def trends(self, topic_set: TopicSet) -> dict[int, Trend]:
        """What came before the time range counts as earlier, so a topic can be new in all of it."""
        until_then = replace(self.filters, since=None)
        share = MOST_READ_FOR_TRENDS / max(count_candidates(self.track, until_then), MOST_READ_FOR_TRENDS)
        queries = Trace.objects.filter(pk__in=matching_ids(self.track, until_then, share=share))
        placement = self.fields.placement(topic_set.placements.all())
        read = queries.annotate(placed=Exists(placement), topic=Subquery(placement.values("topic")))
        found = list(read.filter(placed=True).order_by("-started_at", "-pk").values_list("started_at", "topic"))
        if not found:
            return {}
        # An app whose clock is far ahead must not make its one query all that is recent.
        newest, since = min(found[0][0], timezone.now()), self.filters.since
        lately = sum(newest - time <= RECENT and (not since or time >= since) for time, _ in found)
        return find_trends([topic for _, topic in found], recent=min(lately, round(RECENT_SHARE * len(found))))


@extend_schema(tags=["tracking"])
class TrackTopicViewSet(ViewSet):
    @extend_schema(parameters=FILTERS, responses=Topics)
    def topics(self, request: Request, track_uid: str) -> Response:
        """Group the scored queries that match the filters by meaning. Ask until it is `ready`."""
        track = track_of(project_of(request), track_uid)
        return Response(Topics(report_topics(TrackSource(track, read_filters(request.query_params)))).data)
