"""Who belongs to which project, and in what role."""

from uuid import uuid4

from django.db.models import QuerySet
from django.utils import timezone

from evalsvc.core.data.db import lock, writing
from evalsvc.core.models import ApiKey, KeyScope, Membership, Project, Role, User


class LastOwnerError(Exception):
    def __init__(self, user: User, project: Project) -> None:
        super().__init__(f"{user} is the only owner of “{project}”. Make someone else an owner first.")


def memberships_of(user: User) -> QuerySet[Membership]:
    return user.memberships.select_related("project").order_by("pk")


def create_project(name: str, owner: User, **fields: object) -> Project:
    with writing():
        project = Project.objects.create(name=name, **fields)
        project.memberships.create(user=owner, role=Role.OWNER)
    return project


def own_project(user: User) -> Project:
    """The one that a user works in without ever choosing. It is made when it is first needed."""
    with writing():
        lock(User.objects.filter(pk=user.pk))
        if found := Project.objects.filter(home_of=user).first():
            return found
        # The spec puts a user's files under their uid. It is taken if they gave their first project away.
        uid = uuid4() if Project.objects.filter(uid=user.user_uid).exists() else user.user_uid
        return create_project(user.username, user, uid=uid, home_of=user)


def rename_project(project: Project, name: str) -> None:
    with writing():
        Project.objects.filter(pk=project.pk).update(name=name)


def set_role(project: Project, user: User, role: str) -> None:
    """Add the user, or change their role."""
    with writing():
        if held := _locked_membership(project, user):
            _step_down(held, role)
        project.memberships.update_or_create(user=user, defaults={"role": role})


def remove_member(project: Project, user: User) -> None:
    """Their keys end, but for the ingest keys that apps depend on. Their jobs and tracks stay."""
    with writing():
        if held := _locked_membership(project, user):
            _step_down(held, Role.VIEWER)
            live_keys(held).update(revoked_at=timezone.now())
            held.delete()


def _locked_membership(project: Project, user: User) -> Membership | None:
    """Changes to one project's members take turns, or two owners could each remove the other."""
    lock(Project.objects.filter(pk=project.pk))
    return project.memberships.filter(user=user).first()


def _step_down(held: Membership, role: str) -> None:
    """Hand back whatever the new role may not hold."""
    project, user = held.project, held.user
    if held.is_owner and role != Role.OWNER:
        if not project.memberships.filter(role=Role.OWNER, user__is_active=True).exclude(user=user).exists():
            raise LastOwnerError(user, project)
        project.invitations.filter(invited_by=user).delete()
        Project.objects.filter(pk=project.pk, home_of=user).update(home_of=None)
    if role == Role.VIEWER:
        keys_to_hand_over(held).update(owner=None)


def keys_to_hand_over(held: Membership) -> QuerySet[ApiKey]:
    """The ingest keys that work. Those of a deactivated user would start to work again."""
    keys = live_keys(held).filter(scope=KeyScope.INGEST, owner__is_active=True)
    return keys if held.may_change else keys.none()


def live_keys(held: Membership) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(project=held.project, owner=held.user, revoked_at=None)
