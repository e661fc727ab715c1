"""Projects, and managing their members."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from django import forms as django_forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from rest_framework.exceptions import ValidationError

from dashboard.pages import forms
from dashboard.pages.base import PageRequest, confirm, page
from dashboard.wording import ROLES, counted
from evalsvc.core.data.selectors import one_or_404
from evalsvc.core.files.storage import absolute_url
from evalsvc.core.models import Membership, Role
from evalsvc.core.projects import deletion, invitations, members
from oneshot.selectors import jobs_of
from tracking.alerts.models import AlertRule
from tracking.selectors import tracks_of

THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


class ProjectName(forms.Form):
    name = django_forms.CharField(max_length=200)


@page("GET", "POST", to_post=Role.VIEWER)
def projects(request: PageRequest) -> HttpResponse:
    form = ProjectName(request.POST or None)
    if form.is_valid():
        return redirect("project", members.create_project(form.cleaned_data["name"], request.user).uid)
    return render(request, "dashboard/projects.html", {"form": form})


@page("GET", "POST", to_post=Role.OWNER)
def project(request: PageRequest, project_uid: str) -> HttpResponse:
    form = ProjectName(request.POST or None, initial={"name": request.project.name})
    if form.is_valid():
        members.rename_project(request.project, form.cleaned_data["name"])
        messages.success(request, "The project was renamed.")
        return redirect("project", project_uid)
    return _show(request, form)


def _show(request: PageRequest, form: ProjectName, link: str | None = None) -> HttpResponse:
    context = {
        "form": form,
        "link": link,
        "link_is_local": link and urlsplit(link).hostname in THIS_COMPUTER,
        "days": invitations.LIFETIME.days,
        "roles": ROLES,
        "members": request.project.memberships.select_related("user").order_by("user__username"),
        "invitations": invitations.open_invitations().filter(project=request.project),
    }
    return render(request, "dashboard/project.html", context)


@page("GET", "POST", to_post=Role.OWNER)
def invite(request: PageRequest, project_uid: str) -> HttpResponse:
    if request.method != "POST":
        return redirect("project", project_uid)
    token = invitations.invite(request.project, request.user, _posted_role(request))
    # Shown in this reply, since carrying it over a redirect would mean storing it.
    link = absolute_url(reverse("join", args=[token]), request)
    return _show(request, ProjectName(initial={"name": request.project.name}), link)


@page("POST", to_post=Role.OWNER)
def withdraw(request: PageRequest, project_uid: str, invitation_uid: str) -> HttpResponse:
    invitations.withdraw(one_or_404(request.project.invitations.all(), uid=invitation_uid))
    messages.success(request, "That link no longer works.")
    return redirect("project", project_uid)


@page("POST", to_post=Role.OWNER)
def set_role(request: PageRequest, project_uid: str, user_uid: str) -> HttpResponse:
    held, role = _member(request, user_uid), _posted_role(request)
    with _keeping_an_owner(request):
        members.set_role(request.project, held.user, role)
        messages.success(request, f"The role of {held.user} is now {role}.")
    return redirect("project", project_uid)


@page("GET", "POST", to_see=Role.OWNER, to_post=Role.OWNER)
def remove(request: PageRequest, project_uid: str, user_uid: str) -> HttpResponse:
    held = _member(request, user_uid)
    return _remove(request, held, f"Remove {held.user} from “{request.project}”?", "Remove them")


@page("GET", "POST", to_post=Role.VIEWER)
def leave(request: PageRequest, project_uid: str) -> HttpResponse:
    return _remove(request, request.membership, f"Leave “{request.project}”?", "Leave the project")


def _remove(request: PageRequest, held: Membership, question: str, action: str) -> HttpResponse:
    back = reverse("project", args=[request.project.uid])
    if request.method != "POST":
        return confirm(request, question=question, consequences=_losses(held), action=action, back=back)
    with _keeping_an_owner(request):
        members.remove_member(request.project, held.user)
        messages.success(request, f"{held.user} is no longer a member of “{request.project}”.")
        if held == request.membership:
            return redirect("home")
    return redirect(back)


def _losses(held: Membership) -> list[str]:
    keys, kept = members.live_keys(held), members.keys_to_hand_over(held).count()
    losses = [f"Access ends at once, and so will {counted(keys.count() - kept, 'API key')}. Jobs and tracks stay."]
    if kept:
        losses.append(f"The project keeps {counted(kept, 'key')} for sending traces, until an owner revokes them.")
    rules = AlertRule.objects.filter(track__in=tracks_of(held.project)).exclude(url="")
    if hosts := sorted({rule.url_host for rule in rules}):
        losses.append(f"Alerts quote questions and answers, and still go to {', '.join(hosts)}. Check whose those are.")
    return losses


@page("GET", "POST", to_see=Role.OWNER, to_post=Role.OWNER)
def delete(request: PageRequest, project_uid: str) -> HttpResponse:
    project = request.project
    if request.method != "POST":
        jobs, tracks = counted(jobs_of(project).count(), "job"), counted(tracks_of(project).count(), "track")
        return confirm(
            request,
            question="Delete this project?",
            consequences=[
                f"“{project}” will be removed for its {counted(project.memberships.count(), 'member')}, "
                f"with {jobs}, {tracks} and all its keys.",
                "This cannot be undone.",
            ],
            action="Delete the project",
            back=reverse("project", args=[project.uid]),
        )
    deletion.delete_project(project)
    messages.success(request, "The project was deleted.")
    return redirect("home")


def _member(request: PageRequest, user_uid: str) -> Membership:
    return one_or_404(request.project.memberships.all(), user__user_uid=user_uid)


def _posted_role(request: PageRequest) -> str:
    if (role := request.POST.get("role", "")) not in Role.values:
        raise ValidationError("Choose a role.")
    return role


@contextmanager
def _keeping_an_owner(request: PageRequest) -> Iterator[None]:
    try:
        yield
    except members.LastOwnerError as error:
        messages.error(request, str(error))
