"""A job's rows by a key of their metadata."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import validated
from evalsvc.core.groups.breakdown import break_down
from evalsvc.core.groups.keys import keys_on_offer
from evalsvc.core.groups.serializers import Breakdown, GroupQuery
from oneshot.models import Job
from oneshot.selectors import job_of, scored_rows


def groups_of(job: Job, by: str) -> dict[str, Any]:
    catalogue = job.catalogue
    return break_down(scored_rows(job), by, {name: catalogue[name] for name in job.metrics})


def group_keys(job: Job) -> list[str]:
    return keys_on_offer(scored_rows(job))


@extend_schema(tags=["one-shot"])
class JobGroupViewSet(ViewSet):
    @extend_schema(parameters=[GroupQuery], responses=Breakdown)
    def groups(self, request: Request, eval_uid: str) -> Response:
        """Break the rows that have been scored so far down by another column of the file."""
        job = job_of(project_of(request), eval_uid)
        return Response(Breakdown(groups_of(job, **validated(GroupQuery, request.query_params))).data)
