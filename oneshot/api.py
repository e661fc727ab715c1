from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import MayRead, project_of
from evalsvc.core.api.errors import InvalidInput, TooLarge
from evalsvc.core.api.filters import META_FILTERS, PARAM, PARAM_FILTERS, meta_filters
from evalsvc.core.api.requests import SmallJsonParser, body_size, validated
from evalsvc.core.api.serializers import Error, Message
from evalsvc.core.data import paging
from evalsvc.core.files import disk, storage
from evalsvc.core.files.limits import MAX_BYTES
from oneshot import deletion, selectors, serializers, services
from oneshot.datasets.problems import DatasetError
from oneshot.models import UNFINISHED
from oneshot.planning import Upload

# Room for the multipart framing and the other fields.
MAX_BODY_BYTES = MAX_BYTES + 1024 * 1024
RESULT_FILE = "result.json"


@contextmanager
def _upload(request: Request) -> Iterator[Upload]:
    if body_size(request) > MAX_BODY_BYTES:
        raise TooLarge(serializers.FILE_TOO_LARGE)
    try:
        yield Upload(**validated(serializers.Upload, request.data))
    except DatasetError as error:
        raise InvalidInput(str(error), [asdict(problem) for problem in error.problems]) from None


@extend_schema(tags=["one-shot"])
class JobViewSet(ViewSet):
    lookup_field = "eval_uid"
    lookup_value_converter = "str"

    def get_parsers(self) -> list[BaseParser]:
        return [SmallJsonParser() if getattr(self.request, "method", "") == "PATCH" else MultiPartParser()]

    @extend_schema(request=serializers.Upload, responses={200: serializers.JobCreated, 429: Error})
    def create(self, request: Request) -> Response:
        """Upload a dataset and queue it for scoring."""
        with _upload(request) as upload:
            job = services.create_job(project_of(request), upload)
        message = "One-shot evaluation enqueued"
        return Response({"eval_uid": job.uid, "status": job.status, "message": message, "warnings": job.warnings})

    @extend_schema(parameters=[serializers.JobQuery, PARAM_FILTERS], responses=serializers.JobPage)
    def list(self, request: Request) -> Response:
        """List the project's jobs, newest first."""
        query = validated(serializers.JobQuery, request.query_params)
        jobs = selectors.jobs_of(project_of(request), meta_filters(request.query_params, PARAM), query.pop("status"))
        return Response(serializers.JobPage(paging.newest_first(jobs, "created_at", **query)).data)

    @extend_schema(responses=serializers.JobState)
    def retrieve(self, request: Request, eval_uid: str) -> Response:
        """Poll a job."""
        job = selectors.job_of(project_of(request), eval_uid)
        if job.status in UNFINISHED:
            job.waiting_reason = disk.problem() or job.waiting_reason
        return Response(serializers.JobState(job).data)

    @extend_schema(request=serializers.JobChange, responses=serializers.JobState)
    def partial_update(self, request: Request, eval_uid: str) -> Response:
        """Rename a job."""
        job = selectors.job_of(project_of(request), eval_uid)
        services.rename_job(job, **validated(serializers.JobChange, request.data))
        return self.retrieve(request, eval_uid)

    @extend_schema(responses=Message)
    def destroy(self, request: Request, eval_uid: str) -> Response:
        """Delete a job with its scores and files."""
        job = selectors.job_of(project_of(request), eval_uid)
        deletion.delete_job(job)
        return Response({"message": f"Deleted job {job.uid}"})

    @extend_schema(parameters=[serializers.RowQuery, META_FILTERS], responses=serializers.RowPage)
    @action(detail=True)
    def rows(self, request: Request, eval_uid: str) -> Response:
        """List the rows that have been scored so far. `meta.KEY=VALUE` filters by any other column of the file."""
        job = selectors.job_of(project_of(request), eval_uid)
        query = validated(serializers.RowQuery, request.query_params)
        meta = meta_filters(request.query_params)
        rows = selectors.scored_rows(job, query["worst"], query["diagnosis"], meta=meta, topic=query["topic"])
        page = paging.in_given_order(rows, query["limit"], query["cursor"])
        selectors.with_evidence(job, page.items)
        return Response(serializers.RowPage(page).data)

    @extend_schema(request=None, responses=serializers.JobState)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, eval_uid: str) -> Response:
        """Stop a job. It ends as `failed` with the error `cancelled`; one that has already ended is left alone."""
        services.cancel_job(selectors.job_of(project_of(request), eval_uid))
        return self.retrieve(request, eval_uid)


@extend_schema(tags=["one-shot"])
class ResultViewSet(ViewSet):
    permission_classes = [MayRead]

    @extend_schema(request=serializers.ResultsQuery, responses={200: serializers.Results, 404: Error})
    def create(self, request: Request) -> Response:
        """Get a link to a job's `result.json`. The link needs no key, and lasts for an hour."""
        job = selectors.job_of(project_of(request), validated(serializers.ResultsQuery, request.data)["eval_uid"])
        ready = job.is_completed
        result = {
            "eval_uid": job.uid,
            "success": ready,
            "expires_at": (timezone.now() + storage.LINK_LIFETIME).replace(microsecond=0) if ready else None,
            "files": {RESULT_FILE: storage.signed_url(job.result_path, request)} if ready else {},
            "missing_files": [] if ready else [RESULT_FILE],
            "error": None if ready else "result not yet available",
        }
        message = f"Results for eval {job.uid}" if ready else "Result not yet available"
        return Response(serializers.Results({"success": ready, "message": message, "result": result}).data)


@extend_schema(tags=["one-shot"])
class DryRunViewSet(ViewSet):
    permission_classes = [MayRead]
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.Upload, responses=serializers.Estimate)
    @action(detail=False, methods=["post"])
    def estimate(self, request: Request) -> Response:
        """Check a dataset and say what scoring it would cost. Nothing is stored or scored."""
        with _upload(request) as upload:
            return Response(serializers.Estimate(services.estimate_job(project_of(request), upload)).data)

    @extend_schema(request=serializers.Upload, responses=serializers.FileRows)
    @action(detail=False, methods=["post"])
    def read(self, request: Request) -> Response:
        """Read a file as an upload would, and return its rows. It needs no `response`. Nothing is stored."""
        with _upload(request) as upload:
            return Response(serializers.FileRows(services.read_rows(project_of(request), upload)).data)
