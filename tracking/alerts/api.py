from collections.abc import Iterable

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from evalsvc.core.api.auth import key_of, project_of
from evalsvc.core.api.errors import InvalidInput
from evalsvc.core.api.requests import validated
from evalsvc.core.api.serializers import Error, Message, PageQuery
from evalsvc.core.data import paging
from tracking.alerts import delivery, selectors, serializers, services
from tracking.alerts.models import AlertRule
from tracking.alerts.readiness import explain_readiness
from tracking.selectors import track_of


@extend_schema(tags=["alerts"])
class AlertViewSet(ViewSet):
    lookup_field = "alert_uid"
    lookup_value_converter = "str"

    @extend_schema(request=serializers.AlertRuleForm, responses=serializers.CreatedAlertRule)
    def create(self, request: Request, track_uid: str) -> Response:
        """Add an alert rule to a track."""
        track = track_of(project_of(request), track_uid)
        rule = services.create_rule(track, **validated(serializers.AlertRuleForm, request.data))
        explain_readiness(track, [rule])
        return Response(serializers.CreatedAlertRule(rule).data)

    @extend_schema(parameters=[PageQuery], responses=serializers.AlertRulePage)
    def list(self, request: Request, track_uid: str) -> Response:
        """List a track's rules, each with whether it is firing, and whether it could."""
        track = track_of(project_of(request), track_uid)
        page = paging.newest_first(track.alert_rules.all(), "created_at", **validated(PageQuery, request.query_params))
        explain_readiness(track, page.items)
        _hide_addresses(request, page.items)
        return Response(serializers.AlertRulePage(page).data)

    @extend_schema(responses=serializers.AlertRule)
    def retrieve(self, request: Request, track_uid: str, alert_uid: str) -> Response:
        """Show a rule."""
        rule = selectors.rule_of(project_of(request), track_uid, alert_uid)
        explain_readiness(rule.track, [rule])
        _hide_addresses(request, [rule])
        return Response(serializers.AlertRule(rule).data)

    @extend_schema(request=serializers.AlertRuleForm, responses=serializers.AlertRule)
    def partial_update(self, request: Request, track_uid: str, alert_uid: str) -> Response:
        """Change a rule. A change to what it watches starts it afresh."""
        rule = selectors.rule_of(project_of(request), track_uid, alert_uid)
        services.update_rule(rule, **validated(serializers.AlertRuleForm, request.data, rule))
        return self.retrieve(request, track_uid, alert_uid)

    @extend_schema(responses=Message)
    def destroy(self, request: Request, track_uid: str, alert_uid: str) -> Response:
        """Delete a rule with its history and deliveries."""
        rule = selectors.rule_of(project_of(request), track_uid, alert_uid)
        services.delete_rule(rule)
        return Response({"message": f"Deleted alert rule {rule.uid}"})

    @extend_schema(request=None, responses={200: serializers.Delivery, 422: Error})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, track_uid: str, alert_uid: str) -> Response:
        """Send a test message now, and show how the first attempt went."""
        sent = delivery.send_test(selectors.rule_of(project_of(request), track_uid, alert_uid))
        if sent is None:
            raise InvalidInput("This rule has no url to send to.")
        return Response(serializers.Delivery(sent).data)

    @extend_schema(parameters=[PageQuery], responses=serializers.DeliveryPage)
    @action(detail=True)
    def deliveries(self, request: Request, track_uid: str, alert_uid: str) -> Response:
        """List the rule's messages of the last 30 days, newest first."""
        sent = selectors.rule_of(project_of(request), track_uid, alert_uid).deliveries.all()
        page = paging.newest_first(sent, "created_at", **validated(PageQuery, request.query_params))
        return Response(serializers.DeliveryPage(page).data)

    @extend_schema(parameters=[PageQuery], responses=serializers.AlertEventPage)
    @action(detail=True)
    def history(self, request: Request, track_uid: str, alert_uid: str) -> Response:
        """List every start and end of the rule's alerts, newest first."""
        events = selectors.rule_of(project_of(request), track_uid, alert_uid).events.all()
        page = paging.newest_first(events, "created_at", **validated(PageQuery, request.query_params))
        return Response(serializers.AlertEventPage(page).data)


def _hide_addresses(request: Request, rules: Iterable[AlertRule]) -> None:
    if not key_of(request).may_write:
        for rule in rules:
            rule.url = rule.url_host
