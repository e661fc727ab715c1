from django.urls import path

from evalsvc.core.projects.api import ProjectViewSet

urlpatterns = [path("project", ProjectViewSet.as_view({"get": "retrieve"}), name="project")]
