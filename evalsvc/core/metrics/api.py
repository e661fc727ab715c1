from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import project_of
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import Message
from evalsvc.core.metrics import selectors, serializers, services
from evalsvc.scoring.metrics.own import FIELDS


@extend_schema(tags=["metrics"])
class MetricViewSet(ViewSet):
    lookup_field = "metric_name"
    lookup_value_converter = "str"

    @extend_schema(request=serializers.NewMetric, responses=serializers.OwnMetric)
    def create(self, request: Request) -> Response:
        """Define a metric. It runs in the jobs and tracks whose `metrics` name it."""
        metric = services.create_metric(project_of(request), **validated(serializers.NewMetric, request.data))
        return Response(serializers.OwnMetric(metric).data)

    @extend_schema(responses=serializers.OwnMetrics)
    def list(self, request: Request) -> Response:
        """List the metrics that the project has defined."""
        return Response(serializers.OwnMetrics({"metrics": selectors.metrics_of(project_of(request))}).data)

    @extend_schema(responses=serializers.OwnMetric)
    def retrieve(self, request: Request, metric_name: str) -> Response:
        """Show a metric's definition."""
        return Response(serializers.OwnMetric(selectors.metric_of(project_of(request), metric_name)).data)

    @extend_schema(request=serializers.Definition, responses=serializers.OwnMetric)
    def partial_update(self, request: Request, metric_name: str) -> Response:
        """Change a metric. Jobs keep the definition that they ran with, and tracks use the new one from now on."""
        metric = selectors.metric_of(project_of(request), metric_name)
        if not isinstance(request.data, dict) or not request.data:
            raise ValidationError("Send an object with the fields to change.")
        kept, changes = dict(metric.definition), dict(request.data)
        if changes.pop("name", metric.name) != metric.name:
            raise ValidationError({"name": "Scores are stored under it, so it cannot change."})
        if changes.get("kind", kept["kind"]) != kept["kind"]:
            kept = {name: value for name, value in kept.items() if name not in FIELDS[kept["kind"]]}
        services.change_metric(metric, **validated(serializers.Definition, kept | changes))
        return Response(serializers.OwnMetric(metric).data)

    @extend_schema(responses=Message)
    def destroy(self, request: Request, metric_name: str) -> Response:
        """Delete a metric. Stored scores stay, and tracks that name it get no more of them."""
        services.delete_metric(selectors.metric_of(project_of(request), metric_name))
        return Response({"message": f"Deleted metric {metric_name}"})
