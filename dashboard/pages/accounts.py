"""Signing in, passwords and API keys."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy

from dashboard.pages import forms
from dashboard.pages.base import PageRequest, confirm, page
from evalsvc.core import accounts
from evalsvc.core.error_views import wrong_method
from evalsvc.core.models import ApiKey, KeyScope
from evalsvc.core.selectors import one_or_404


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


@page("GET", "POST")
def keys(request: PageRequest) -> HttpResponse:
    form, secret = forms.NewKey(request.POST or None), None
    if form.is_valid():
        # Shown in this reply, since carrying it over a redirect would mean storing it.
        form, secret = forms.NewKey(), accounts.create_key(request.user, **form.cleaned_data)
    owned = request.user.keys.order_by("-created_at")
    return render(request, "dashboard/keys.html", {"form": form, "secret": secret, "keys": owned})


@page("GET", "POST")
def revoke_key(request: PageRequest, prefix: str) -> HttpResponse:
    key = one_or_404(request.user.keys.all(), prefix=prefix)
    if request.method != "POST" and not key.revoked_at:
        return confirm(
            request,
            question="Revoke this key?",
            consequences=_losses(key),
            action="Revoke the key",
            back=reverse("keys"),
        )
    accounts.revoke_keys(request.user.keys.filter(pk=key.pk))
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
