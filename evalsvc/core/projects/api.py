from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import key_of
from evalsvc.core.models import ApiKey, Role


class Project(serializers.Serializer[ApiKey]):
    project_uid = serializers.UUIDField(source="project.uid")
    name = serializers.CharField(source="project.name")
    role = serializers.ChoiceField(Role.values, help_text="That of the key's owner. Its scope may allow less.")


@extend_schema(tags=["projects"])
class ProjectViewSet(ViewSet):
    @extend_schema(responses=Project)
    def retrieve(self, request: Request) -> Response:
        """Show the project that the key opens."""
        return Response(Project(key_of(request)).data)
