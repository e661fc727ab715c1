from django.urls import path

from evalsvc.core.api.judges import JudgeViewSet
from evalsvc.core.projects.api import ProjectViewSet

urlpatterns = [
    path("judges", JudgeViewSet.as_view({"get": "list"}), name="judges"),
    path("project", ProjectViewSet.as_view({"get": "retrieve"}), name="project"),
]
