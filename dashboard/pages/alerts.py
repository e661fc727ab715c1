"""A track's alert rules, with their history and deliveries."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from dashboard.pages.alert_forms import NewRule
from dashboard.pages.base import PAGE_SIZE, PageRequest, confirm, page, with_filters
from evalsvc.core.data import paging
from evalsvc.core.models import Role
from tracking.alerts import delivery, selectors, services
from tracking.alerts.models import AlertFormat, AlertRule, DeliveryStatus
from tracking.alerts.readiness import explain_readiness
from tracking.selectors import track_of


@page("GET", "POST")
def rules(request: PageRequest, track_uid: str) -> HttpResponse:
    track = track_of(request.project, track_uid)
    form, secret = NewRule(request.POST or None, track), None
    if form.is_valid():
        rule = services.create_rule(track, **form.cleaned_data)
        if not rule.url or rule.format != AlertFormat.WEBHOOK:
            return redirect(with_filters(request, "alerts", track.uid))
        form, secret = NewRule(None, track), rule.secret
    listed = list(track.alert_rules.order_by("created_at"))
    explain_readiness(track, listed)
    context = {
        "track": track,
        "form": form,
        "secret": secret,
        "rules": listed,
        "history": paging.newest_first(selectors.history_of(track), "created_at", PAGE_SIZE, request.GET.get("before")),
        "page": paging.newest_first(selectors.deliveries_of(track), "created_at", PAGE_SIZE, request.GET.get("cursor")),
    }
    return render(request, "dashboard/alerts.html", context)


@page("POST")
def test(request: PageRequest, track_uid: str, alert_uid: str) -> HttpResponse:
    sent = delivery.send_test(selectors.rule_of(request.project, track_uid, alert_uid))
    if sent is None or sent.error:
        messages.error(request, sent.error if sent else "This rule has no address to send to.")
    elif sent.status == DeliveryStatus.PENDING:
        messages.warning(request, "The test message has had no answer yet. See the deliveries below.")
    else:
        messages.success(request, "The test message was sent.")
    return redirect(with_filters(request, "alerts", track_uid))


@page("POST")
def switch(request: PageRequest, track_uid: str, alert_uid: str) -> HttpResponse:
    rule = selectors.rule_of(request.project, track_uid, alert_uid)
    services.update_rule(rule, active=request.POST.get("active") == "true")
    return redirect(with_filters(request, "alerts", track_uid))


@page("GET", "POST", to_see=Role.MEMBER)
def delete(request: PageRequest, track_uid: str, alert_uid: str) -> HttpResponse:
    rule = selectors.rule_of(request.project, track_uid, alert_uid)
    back = with_filters(request, "alerts", track_uid)
    if request.method != "POST":
        return confirm(
            request, question="Delete this rule?", consequences=_losses(rule), action="Delete the rule", back=back
        )
    services.delete_rule(rule)
    messages.success(request, "The rule was deleted.")
    return redirect(back)


def _losses(rule: AlertRule) -> list[str]:
    losses = [
        f"The rule “{rule.name}” will be removed. This cannot be undone.",
        f"Starts and ends in its history: {rule.events.count():,}.",
        f"Deliveries in its log: {rule.deliveries.count():,}.",
    ]
    if pending := rule.deliveries.filter(status=DeliveryStatus.PENDING).count():
        losses.append(f"Messages that are still pending, and will never be sent: {pending:,}.")
    if rule.firing_since:
        losses.append("It is firing now, and no message will say that it has ended.")
    return losses
