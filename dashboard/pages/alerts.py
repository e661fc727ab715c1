"""A track's alert rules and their deliveries."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from dashboard.pages.alert_forms import NewRule
from dashboard.pages.base import PAGE_SIZE, PageRequest, page
from evalsvc.core import paging
from tracking.alerts import delivery, selectors, services
from tracking.alerts.models import AlertFormat
from tracking.selectors import track_of


@page("GET", "POST")
def rules(request: PageRequest, track_uid: str) -> HttpResponse:
    track = track_of(request.user, track_uid)
    form, secret = NewRule(request.POST or None, track), None
    if form.is_valid():
        rule = services.create_rule(track, **form.cleaned_data)
        if not rule.url or rule.format != AlertFormat.WEBHOOK:
            return redirect("alerts", track.uid)
        form, secret = NewRule(None, track), rule.secret
    context = {
        "track": track,
        "form": form,
        "secret": secret,
        "rules": track.alert_rules.order_by("created_at"),
        "page": paging.newest_first(selectors.deliveries_of(track), "created_at", PAGE_SIZE, request.GET.get("cursor")),
    }
    return render(request, "dashboard/alerts.html", context)


@page("POST")
def test(request: PageRequest, track_uid: str, alert_uid: str) -> HttpResponse:
    sent = delivery.send_test(selectors.rule_of(request.user, track_uid, alert_uid))
    if sent is None or sent.error:
        messages.error(request, sent.error if sent else "This rule has no address to send to.")
    else:
        messages.success(request, "The test message was sent.")
    return redirect("alerts", track_uid)


@page("POST")
def switch(request: PageRequest, track_uid: str, alert_uid: str) -> HttpResponse:
    rule = selectors.rule_of(request.user, track_uid, alert_uid)
    services.update_rule(rule, active=request.POST.get("active") == "true")
    return redirect("alerts", track_uid)


@page("POST")
def delete(request: PageRequest, track_uid: str, alert_uid: str) -> HttpResponse:
    services.delete_rule(selectors.rule_of(request.user, track_uid, alert_uid))
    messages.success(request, "The rule was deleted.")
    return redirect("alerts", track_uid)
