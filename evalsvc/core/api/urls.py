from django.urls import path
from rest_framework.routers import SimpleRouter

from evalsvc.core.api.judges import JudgeViewSet
from evalsvc.core.metrics.api import MetricViewSet
from evalsvc.core.projects.api import ProjectViewSet

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("metrics", MetricViewSet, basename="metric")

urlpatterns = [
    path("judges", JudgeViewSet.as_view({"get": "list"}), name="judges"),
    path("project", ProjectViewSet.as_view({"get": "retrieve"}), name="project"),
    *router.urls,
]
