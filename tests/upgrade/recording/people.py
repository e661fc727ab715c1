"""Users, projects, invitations and keys, and what the pages keep of a visit."""

import re

from django.contrib.auth.models import Group, Permission
from django.test import Client

from evalsvc.core import accounts
from evalsvc.core.models import KeyScope, Role
from evalsvc.core.projects import invitations, members
from tests.upgrade.recording.kit import ROWS, StrictApi, accepted


def add_to(recording):
    owner, project = recording.api.user, recording.api.project
    password = accounts.reset_password(owner, make_admin=True)
    keys = owners_keys(recording.api) | colleagues_keys(project, owner) | {"other_project": other_project(owner)}
    recording.expected |= {"user": owner.username, "password": password, "keys": keys}
    visit_pages(owner, password)


def owners_keys(api):
    keys = {scope: accounts.create_key(api.user, scope, name=f"for {scope}") for scope in KeyScope.values}
    keys["revoked"] = accounts.create_key(api.user)
    accounts.revoke_keys(accounts.keys_like(keys["revoked"]))
    return keys


def colleagues_keys(project, owner):
    roles = {"member": Role.MEMBER, "viewer": Role.VIEWER, "leaver": Role.MEMBER, "deactivated": Role.OWNER}
    users = {name: accounts.ensure_user(name) for name in roles}
    for name, role in roles.items():
        invitations.accept(invitations.invitation_for(invitations.invite(project, owner, role)), users[name])
    keys = {name: accounts.create_key(user, project=project) for name, user in users.items()}
    keys["handed_over"] = accounts.create_key(users["leaver"], KeyScope.INGEST, project=project)
    members.remove_member(project, users["leaver"])
    users["deactivated"].is_active = False
    users["deactivated"].save()
    return keys


def other_project(owner):
    api = StrictApi(owner, project=members.create_project("Harbour", owner))
    api.score(ROWS[:1], metrics="faithfulness")
    api.post("/tracks", {"name": "harbour bot"})
    return api.key


def visit_pages(owner, password):
    accepted(Client().post("/login", {"username": "viewer", "password": "mistyped"}))
    browser = Client()
    accepted(browser.post("/login", {"username": owner.username, "password": password}))
    send_form(browser, "/keys", name="made on the page", scope=KeyScope.READ)
    add_operator(browser)


def add_operator(browser):
    """A user of the admin site, with one permission of their own and one from a group."""
    view_job, view_track = (Permission.objects.get(codename=name).pk for name in ("view_job", "view_track"))
    send_form(browser, "/admin/auth/group/add/", name="operators", permissions=view_job)
    user = accounts.ensure_user("operator")
    joined = {"date_joined_0": user.date_joined.date(), "date_joined_1": "12:00"}
    rights = {"is_active": True, "is_staff": True, "groups": Group.objects.get().pk, "user_permissions": view_track}
    send_form(browser, f"/admin/core/user/{user.pk}/change/", username=user.username, **joined, **rights)


def send_form(browser, path, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', accepted(browser.get(path)).text)[1]
    accepted(browser.post(path, fields | {"csrfmiddlewaretoken": token}))
