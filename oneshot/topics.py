"""A job's rows by what they ask."""

from datetime import datetime
from typing import Self
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.topics.report import report_topics
from evalsvc.core.topics.selectors import ROW
from evalsvc.core.topics.serializers import Topics
from evalsvc.core.topics.source import Source
from evalsvc.scoring.metrics.metric import Metric
from oneshot.models import UNFINISHED, Job, Row
from oneshot.selectors import job_of, scored_rows


class JobSource(Source):
    kind = "job"
    fields = ROW

    def __init__(self, job: Job) -> None:
        self.job, self.uid, self.project_id = job, job.uid, job.project_id

    @classmethod
    def find(cls, uid: UUID) -> Self | None:
        job = Job.objects.filter(uid=uid, deleted_at=None).first()
        return cls(job) if job else None

    def scored(self, since: datetime | None = None) -> QuerySet[Row]:
        return scored_rows(self.job)

    def language_sample(self, size: int) -> list[int]:
        """From all through the file, which may be sorted by language."""
        return list(range(0, self.job.rows_total, 1 + self.job.rows_total // size))

    def with_keys(self, items: list[int]) -> QuerySet[Row]:
        return self.job.rows.filter(row_id__in=items)

    def chosen(self) -> QuerySet[Row]:
        return scored_rows(self.job)

    def count_unscored(self) -> int:
        return self.job.rows_total - self.chosen().count()

    def metrics(self) -> dict[str, Metric]:
        return {name: self.job.catalogue[name] for name in self.job.metrics}

    def hold_up(self) -> str:
        return "The job is still being scored." if self.job.status in UNFINISHED else ""


@extend_schema(tags=["one-shot"])
class JobTopicViewSet(ViewSet):
    @extend_schema(responses=Topics)
    def topics(self, request: Request, eval_uid: str) -> Response:
        """Group a job's questions by meaning. The first request starts the work, so ask until it is `ready`."""
        return Response(Topics(report_topics(JobSource(job_of(project_of(request), eval_uid)))).data)
