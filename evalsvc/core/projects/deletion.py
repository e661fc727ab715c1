"""Deletes projects and users. Access ends at once, and large holdings go in the background."""

from collections.abc import Iterable
from contextlib import suppress

from django.db.models import ProtectedError, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from evalsvc.core.data.db import lock, writing
from evalsvc.core.models import Membership, Project, User
from evalsvc.core.projects.members import remove_member

# Sent with the argument `project`. Each app answers by deleting what it holds for that project.
project_deleted = Signal()


def delete_project(project: Project) -> None:
    with writing():
        _close(project)
    _purge(project)


def delete_user(user: User) -> None:
    """Projects that have other members stay. A `LastOwnerError` for one of those changes nothing."""
    with writing():
        joined = list(Project.objects.filter(pk__in=lock(Project.objects.filter(memberships__user=user))))
        unshared = list(projects_only_of([user]))
        for project in joined:
            if project in unshared:
                _close(project)
            else:
                remove_member(project, user)
        User.objects.filter(pk=user.pk).delete()
    for project in unshared:
        _purge(project)


def projects_only_of(users: Iterable[User]) -> QuerySet[Project]:
    others = Membership.objects.exclude(user__in=users)
    return Project.objects.filter(memberships__user__in=users).exclude(pk__in=others.values("project")).distinct()


def purge_deleted_projects() -> None:
    for project in Project.objects.exclude(deleted_at=None):
        _purge(project)


def _close(project: Project) -> None:
    Project.objects.filter(pk=project.pk).update(deleted_at=timezone.now(), home_of=None)
    for ways_in in (project.memberships, project.invitations, project.keys):
        ways_in.all().delete()


def _purge(project: Project) -> None:
    project_deleted.send(Project, project=project)
    with suppress(ProtectedError), writing():
        Project.objects.filter(pk=project.pk).delete()
