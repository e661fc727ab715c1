"""The page that an invitation leads to. Whoever has no account makes one here."""

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.forms import UserCreationForm
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from dashboard.pages.base import refusal_page
from evalsvc.core.models import Invitation, User
from evalsvc.core.projects import invitations
from evalsvc.core.web.error_views import wrong_method

METHODS = ["GET", "HEAD", "POST"]
# `evalsvc eval` and `evalsvc serve --demo` act as these, so whoever took one would get the operator's jobs.
RESERVED_NAMES = ("local", "demo")


class SignUp(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def __init__(self, values: Any) -> None:
        super().__init__(values, label_suffix="")
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        name = super().clean_username()
        if name in RESERVED_NAMES:
            raise ValidationError("The service itself uses that name.")
        return name


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link uses nothing up, since chat programs open links to preview them."""
    if request.method not in METHODS:
        return wrong_method(request, METHODS)
    try:
        invitation = invitations.invitation_for(token)
        if isinstance(request.user, User):
            return _join_as(request, invitation, request.user)
        return _sign_up(request, invitation)
    except Http404 as error:
        return refusal_page(request, error)


def _join_as(request: HttpRequest, invitation: Invitation, user: User) -> HttpResponse:
    is_member = invitation.project.memberships.filter(user=user).exists()
    if request.method != "POST" or is_member:
        return render(request, "dashboard/join.html", {"invitation": invitation, "is_member": is_member})
    invitations.accept(invitation, user)
    return _welcome(request, invitation)


def _sign_up(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    form = SignUp(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "dashboard/join.html", {"invitation": invitation, "form": form})
    user = form.save(commit=False)
    invitations.accept(invitation, user)
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    return _welcome(request, invitation)


def _welcome(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    messages.success(request, f"You have joined “{invitation.project}”.")
    return redirect(reverse("home", query={"project": invitation.project.uid}))
