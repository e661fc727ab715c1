"""Signing in, passwords and API keys."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy

from dashboard.pages import forms
from dashboard.pages.base import PageRequest, confirm, page
from evalsvc.core import accounts
from evalsvc.core.data.selectors import one_or_404
from evalsvc.core.models import ApiKey, KeyScope, Role
from evalsvc.core.web.error_views import wrong_method


class SignIn(auth.LoginView):
    template_name = "dashboard/login.html"

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"label_suffix": ""}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        self.request.session.clear_expired()
        return super().form_valid(form)


class SignOut(auth.LogoutView):
    def http_method_not_allowed(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return wrong_method(request, ["POST"]) if request.user.is_authenticated else redirect("login")


class ChangePassword(auth.PasswordChangeView):
    template_name = "dashboard/password.html"
    success_url = reverse_lazy("home")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"label_suffix": ""}

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, "Your password was changed.")
        return super().form_valid(form)


@page("GET", "POST", to_post=Role.VIEWER)
def keys(request: PageRequest) -> HttpResponse:
    may_change = request.membership.may_change
    form, secret = forms.NewKey(request.POST or None, may_change), None
    if form.is_valid():
        # Shown in this reply, since carrying it over a redirect would mean storing it.
        secret = accounts.create_key(request.user, project=request.project, **form.cleaned_data)
        form = forms.NewKey(None, may_change)
    listed = _keys_managed(request).filter(project=request.project).select_related("owner").order_by("-created_at")
    return render(request, "dashboard/keys.html", {"form": form, "secret": secret, "keys": listed})


def _keys_managed(request: PageRequest) -> QuerySet[ApiKey]:
    """The visitor's own, and all those of the projects that they own."""
    joined = [held.project for held in request.memberships]
    owned = [held.project for held in request.memberships if held.is_owner]
    return ApiKey.objects.filter(Q(owner=request.user, project__in=joined) | Q(project__in=owned))


@page("GET", "POST", to_post=Role.VIEWER)
def revoke_key(request: PageRequest, prefix: str) -> HttpResponse:
    key = one_or_404(_keys_managed(request), prefix=prefix)
    if request.method != "POST" and not key.revoked_at:
        return confirm(
            request,
            question="Revoke this key?",
            consequences=_losses(key),
            action="Revoke the key",
            back=reverse("keys"),
        )
    accounts.revoke_keys(ApiKey.objects.filter(pk=key.pk))
    messages.success(request, f"The key {key.prefix}… no longer works.")
    return redirect("keys")


def _losses(key: ApiKey) -> list[str]:
    name = f" (“{key.name}”)" if key.name else ""
    effect = "can no longer send traces" if key.scope == KeyScope.INGEST else "is refused from then on"
    used = key.last_used_at
    return [
        f"The key {key.prefix}…{name} stops working at once. Whatever uses it {effect}.",
        f"It was last used on {used.day} {used:%b %Y, %H:%M} UTC." if used else "No use of it is recorded.",
        "This cannot be undone.",
    ]
