"""Answers a form that failed the CSRF check. Signing in renews the token, which outdates every other open tab."""

from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode

from evalsvc.core.web.error_views import error_page, own_address, previous_page

# Django gives this reason only once the cookie and the request's origin have passed.
OUTDATED_TOKEN = "CSRF token from POST incorrect."
SEND_AGAIN = "That page was opened before your latest sign-in, so nothing was changed. Please try again."


def refuse(request: HttpRequest, reason: str) -> HttpResponse:
    if reason != OUTDATED_TOKEN:
        advice = "Go back, reload the page and try again. Behind a proxy, `EVALSVC_PUBLIC_URL` must be set."
        return error_page(request, 403, f"The form was not accepted. {reason} {advice}")
    if request.path in (reverse("login"), reverse("admin:login")):
        return _sign_in(request)
    back = previous_page(request)
    if back is None:
        return error_page(request, 403, SEND_AGAIN)
    if request.path in (reverse("logout"), reverse("admin:logout")):
        auth.logout(request)
        return redirect("login")
    messages.error(request, SEND_AGAIN)
    return HttpResponseRedirect(back)


def _sign_in(request: HttpRequest) -> HttpResponse:
    """Nobody is signed in on an outdated token, but whoever already is may go on."""
    destination = own_address(request, request.POST.get("next")) or reverse("home")
    if request.user.is_authenticated and request.POST.get("username", "").strip() == request.user.get_username():
        return HttpResponseRedirect(destination)
    messages.error(request, SEND_AGAIN)
    return HttpResponseRedirect(f"{request.path}?{urlencode({'next': destination})}")
