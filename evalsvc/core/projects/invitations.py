"""Links that let one person join a project, with no mail server and no operator."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from evalsvc.core.accounts import digest_of
from evalsvc.core.data.db import lock, writing
from evalsvc.core.models import Invitation, Project, User

LIFETIME = timedelta(days=7)
GONE = "This invitation was used or withdrawn, or has expired. If you joined with it, sign in. Or ask for another."


def invite(project: Project, invited_by: User, role: str) -> str:
    """Return the link's token, which cannot be recovered afterwards."""
    token, now = secrets.token_urlsafe(24), timezone.now()
    with writing():
        project.invitations.filter(expires_at__lte=now).delete()
        project.invitations.create(invited_by=invited_by, role=role, digest=digest_of(token), expires_at=now + LIFETIME)
    return token


def open_invitations() -> QuerySet[Invitation]:
    usable = Invitation.objects.filter(expires_at__gt=timezone.now(), invited_by__is_active=True)
    return usable.select_related("project", "invited_by").order_by("expires_at")


def invitation_for(token: str) -> Invitation:
    if found := open_invitations().filter(digest=digest_of(token)).first():
        return found
    raise Http404(GONE)


def accept(invitation: Invitation, user: User) -> None:
    """A user who is new is saved only if the invitation is still there."""
    with writing():
        lock(Project.objects.filter(pk=invitation.project_id))
        used, _ = invitation.delete()
        if not used:
            raise Http404(GONE)
        if user.pk is None:
            user.save()
        invitation.project.memberships.get_or_create(user=user, defaults={"role": invitation.role})


def withdraw(invitation: Invitation) -> None:
    with writing():
        invitation.delete()
