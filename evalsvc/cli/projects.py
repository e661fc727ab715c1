"""`evalsvc project`."""

from enum import StrEnum
from typing import Annotated

import typer

from evalsvc.cli.accounts import active_user, find_project, keeping_an_owner, prepare
from evalsvc.cli.errors import CommandError
from evalsvc_sdk.text import harmless

MAX_NAME = 200

projects = typer.Typer(help="Create projects, and manage their members.", no_args_is_help=True, callback=prepare)

ProjectArgument = Annotated[str, typer.Argument(help="Its uid, or a name that only it has.")]


class Role(StrEnum):
    VIEWER = "viewer"
    MEMBER = "member"
    OWNER = "owner"


@projects.command("create")
def create(
    name: Annotated[str, typer.Argument(help="What its members will see.")],
    owner: Annotated[str, typer.Option(help="Its first owner, who is created if new.")],
) -> None:
    """Create a project, and print its uid."""
    from evalsvc.core.projects import members

    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or harmless(name) != name:
        raise CommandError(f"A project's name has 1 to {MAX_NAME} characters, and no control characters.")
    print(members.create_project(name, active_user(owner)).uid)


@projects.command("add")
def add(
    project: ProjectArgument,
    user: Annotated[str, typer.Argument(help="Who joins. They are created if new.")],
    role: Annotated[Role, typer.Option(help="A viewer only reads. An owner also manages members.")] = Role.MEMBER,
) -> None:
    """Add a member, or change their role."""
    from evalsvc.core.projects import members

    found = find_project(project)
    with keeping_an_owner():
        members.set_role(found, active_user(user), role)
    print(f"The role of {user} in {harmless(found.name)} is {role}.")


@projects.command("remove")
def remove(project: ProjectArgument, user: Annotated[str, typer.Argument(help="Who leaves.")]) -> None:
    """Remove a member and end their keys to it. Their work and their ingest keys stay with the project."""
    from evalsvc.core.projects import members

    found = find_project(project)
    held = found.memberships.filter(user__username=harmless(user)).first()
    if held is None:
        raise CommandError("That user is not a member of the project.")
    with keeping_an_owner():
        members.remove_member(found, held.user)
    print(f"Removed {held.user} from {harmless(found.name)}.")


@projects.command("list")
def list_projects() -> None:
    """Print each project's uid, name and members."""
    from evalsvc.core.models import Project

    for project in Project.objects.filter(deleted_at=None).prefetch_related("memberships__user").order_by("pk"):
        print(project.uid, harmless(project.name), ", ".join(map(str, project.memberships.all())), sep="\t")
