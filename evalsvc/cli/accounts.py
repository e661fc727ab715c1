"""`evalsvc key` and `evalsvc user`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from evalsvc.cli.errors import CommandError

if TYPE_CHECKING:
    from evalsvc.core.models import Project, User

keys = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)
users = typer.Typer(help="Create and delete users.", no_args_is_help=True)


class Scope(StrEnum):
    FULL = "full"
    READ = "read"
    INGEST = "ingest"


@keys.callback()
@users.callback()
def prepare() -> None:
    from evalsvc.cli.startup import start_django

    start_django()


@keys.command("create")
def create_key(
    user: Annotated[str, typer.Argument(help="The key's owner, who is created if new.")],
    scope: Annotated[
        Scope, typer.Option(help="A read key changes nothing. An ingest key only sends traces and feedback.")
    ] = Scope.FULL,
    project: Annotated[str | None, typer.Option(help="Its uid or name. By default, the user's own.")] = None,
) -> None:
    """Print a new key. It cannot be shown again."""
    from evalsvc.core import accounts

    opened = None if project is None else find_project(project)
    if opened and not opened.memberships.filter(user__username=user).exists():
        raise CommandError("That user is not a member of the project. `evalsvc project add` makes them one.")
    print(accounts.create_key(active_user(user), scope, project=opened))


@keys.command("list")
def list_keys(user: Annotated[str | None, typer.Argument(help="Show only this user's keys.")] = None) -> None:
    """Print each key's prefix, owner, scope, day of creation, state, project and time of last use."""
    from evalsvc.core.models import ApiKey

    found = ApiKey.objects.filter(owner__username=user) if user else ApiKey.objects.all()
    for key in found.select_related("project", "owner").order_by("created_at"):
        state = "revoked" if key.revoked_at else "active"
        used = f"{key.last_used_at:%Y-%m-%dT%H:%MZ}" if key.last_used_at else "-"
        print(key.prefix, key.owner or "-", key.scope, key.created_at.date(), state, key.project.uid, used, sep="\t")


@keys.command("revoke")
def revoke_key(key: Annotated[str, typer.Argument(help="The key, or its prefix from `key list`.")]) -> None:
    """Stop a key from working, at once and for good."""
    from evalsvc.core import accounts

    found = accounts.keys_like(key)
    if not found.exists():
        raise CommandError("There is no such key. `evalsvc key list` shows their prefixes.")
    accounts.revoke_keys(found)
    print(f"Revoked {found.get()}.")


@users.command("create")
def create_user(
    user: Annotated[str, typer.Argument(help="The name to sign in with.")],
    admin: Annotated[bool, typer.Option("--admin", help="Let the user into /admin/.")] = False,
) -> None:
    """Create a user, or give an existing one a new password, and print the password."""
    from evalsvc.core import accounts

    print(accounts.reset_password(active_user(user), make_admin=admin))


@users.command("delete")
def delete_user(user: Annotated[str, typer.Argument(help="The user to remove.")]) -> None:
    """Delete a user with their keys, and every project that has no other member."""
    from evalsvc.core.models import User
    from evalsvc.core.projects import deletion

    found = User.objects.filter(username=user).first()
    if found is None:
        raise CommandError("There is no such user.")
    with keeping_an_owner():
        deletion.delete_user(found)
    print(f"Deleted {found}.")


def active_user(name: str) -> "User":
    """Find or create a user who can make use of a secret."""
    from django.core.exceptions import ValidationError

    from evalsvc.core import accounts

    try:
        user = accounts.ensure_user(name)
    except ValidationError as error:
        raise CommandError(f"That is not a usable name. {' '.join(error.messages)}") from None
    if not user.is_active:
        raise CommandError(
            f"The user '{user}' is deactivated, so no key or password would work. Tick Active in /admin/."
        )
    return user


def find_project(uid_or_name: str) -> "Project":
    from evalsvc.core.models import Project
    from evalsvc.scoring.text import storable

    projects = Project.objects.filter(deleted_at=None)
    with suppress(ValueError, Project.DoesNotExist):
        return projects.get(uid=UUID(uid_or_name))
    found = list(projects.filter(name=storable(uid_or_name)))
    if not found:
        raise CommandError("There is no such project. `evalsvc project list` shows them.")
    if len(found) > 1:
        raise CommandError(f"Several projects have that name. Give a uid: {', '.join(str(each.uid) for each in found)}")
    return found[0]


@contextmanager
def keeping_an_owner() -> Iterator[None]:
    from evalsvc.core.projects.members import LastOwnerError

    try:
        yield
    except LastOwnerError as error:
        raise CommandError(f"{error} `evalsvc project add PROJECT USER --role owner` does that.") from None
