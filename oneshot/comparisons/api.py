from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import Error
from oneshot.comparisons import selectors, serializers
from oneshot.selectors import job_of


@extend_schema(tags=["one-shot"])
class ComparisonViewSet(ViewSet):
    @extend_schema(parameters=[serializers.CompareQuery], responses={200: serializers.Comparison, 404: Error})
    @action(detail=False)
    def compare(self, request: Request) -> Response:
        """Compare two completed jobs, question by question."""
        options = validated(serializers.CompareQuery, request.query_params)
        jobs = {side: job_of(project_of(request), options.pop(side)) for side in ("baseline", "candidate")}
        runs = {side: selectors.run_of(job, side) for side, job in jobs.items()}
        return Response(serializers.Comparison(selectors.compare_runs(**runs, **options)).data)

    @extend_schema(parameters=[serializers.RankQuery], responses={200: serializers.Ranking, 404: Error})
    @action(detail=False)
    def ranking(self, request: Request) -> Response:
        """Rank several completed jobs, and say which cannot be told from the best."""
        options = validated(serializers.RankQuery, request.query_params)
        jobs = [job_of(project_of(request), uid) for uid in options.pop("jobs")]
        return Response(serializers.Ranking(selectors.rank_jobs(jobs, **options)).data)
