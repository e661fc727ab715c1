"""Finds the project that a page is about, among those that the visitor belongs to."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from evalsvc.core.data.selectors import one_or_404
from evalsvc.core.models import Membership, Project, User
from evalsvc.core.projects.members import memberships_of, own_project
from oneshot.models import Job
from tracking.models import Track

OPEN_PROJECT = "project"
REMEMBERED_SECONDS = 365 * 24 * 3600


def memberships_for(user: User) -> list[Membership]:
    """Nobody is left with nowhere to work."""
    if not (found := list(memberships_of(user))):
        own_project(user)
        found = list(memberships_of(user))
    return found


def membership_for(request: HttpRequest, ids: Mapping[str, str], memberships: Sequence[Membership]) -> Membership:
    """An id decides, so that a link works whichever project is open. Another project's id is a 404."""
    by_project = {held.project_id: held for held in memberships}
    if (named := _named_project(request, ids)) is None:
        return _open_one(request, memberships)
    if named not in by_project:
        raise Http404
    return by_project[named]


def remember(request: HttpRequest, reply: HttpResponseBase, project: Project) -> None:
    """In a cookie, which outlasts a sign-in and needs no write to the database."""
    if request.COOKIES.get(OPEN_PROJECT) != str(project.uid):
        secure = settings.SESSION_COOKIE_SECURE
        reply.set_cookie(
            OPEN_PROJECT, str(project.uid), REMEMBERED_SECONDS, secure=secure, httponly=True, samesite="Lax"
        )


def _named_project(request: HttpRequest, ids: Mapping[str, str]) -> int | None:
    # A form names its project, since another tab may have opened a different one since it was drawn.
    places: list[tuple[str | None, QuerySet[Any], str]] = [
        (ids.get("project_uid"), Project.objects.all(), "id"),
        (ids.get("track_uid"), Track.objects.all(), "project"),
        (ids.get("eval_uid"), Job.objects.all(), "project"),
        (request.POST.get("project") or request.GET.get("project"), Project.objects.all(), "id"),
        (request.GET.get("baseline") or request.GET.get("candidate"), Job.objects.all(), "project"),
        (request.GET.get("jobs", "").partition(",")[0], Job.objects.all(), "project"),
    ]
    for uid, records, column in places:
        if uid:
            return int(one_or_404(records.values_list(column, flat=True), uid=uid))
    return None


def _open_one(request: HttpRequest, memberships: Sequence[Membership]) -> Membership:
    remembered = [held for held in memberships if str(held.project.uid) == request.COOKIES.get(OPEN_PROJECT)]
    own = [held for held in memberships if held.project.home_of_id == held.user_id]
    return (remembered or own or memberships)[0]
