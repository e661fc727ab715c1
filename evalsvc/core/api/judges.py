from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.requests import Text
from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.core.judges import judges_on_offer


class JudgeName(Text):
    def to_internal_value(self, data: object) -> str:
        name, offered = super().to_internal_value(data).lower(), judges_on_offer()
        if name not in offered:
            raise serializers.ValidationError(f"{name!r:.60} is not a judge; choose from {', '.join(offered)}.")
        return name


class NamedJudge(PlainSerializer):
    name = serializers.CharField()
    kind = serializers.CharField(help_text="`embedded` or `openai`.")
    model = serializers.CharField()
    default = serializers.BooleanField()


class JudgeList(PlainSerializer):
    judges = NamedJudge(many=True)


@extend_schema(tags=["judges"])
class JudgeViewSet(ViewSet):
    @extend_schema(responses=JudgeList)
    def list(self, request: Request) -> Response:
        """List the judges that a job or track may name."""
        return Response(JudgeList({"judges": judges_on_offer().values()}).data)
