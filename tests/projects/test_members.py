"""What colleagues share, and what becomes of it when one of them leaves."""

import pytest

from evalsvc.cli import accounts as account_commands
from evalsvc.cli import projects as commands
from evalsvc.cli.errors import CommandError
from evalsvc.core.models import ApiKey, Project, User
from evalsvc.core.projects import deletion, members
from oneshot.models import Job
from tests.support.api import Api
from tests.support.factories import RowFactory
from tests.support.otlp import export, rag_trace
from tests.support.team import colleague


def ingest_status(track, sender):
    return track.post(export(rag_trace()), headers={"Authorization": f"Bearer {sender.key}"}).status_code


def test_a_key_names_its_project_and_role(api):
    expected = {"project_uid": str(api.user.user_uid), "name": api.user.username}

    assert api.get("/project").json() == expected | {"role": "owner"}
    assert colleague(api, "viewer").get("/project").json() == expected | {"role": "viewer"}


def test_scores_are_reused_within_a_project_and_not_by_the_same_person_in_another(api):
    rows = [RowFactory()]
    api.score(rows)
    elsewhere = Api(api.user, project=members.create_project("other", api.user))

    assert colleague(api, "member").score(rows)["usage"]["judge_calls"] == 0
    assert elsewhere.score(rows)["usage"]["cells_reused"] == 0
    assert len(elsewhere.get("/oneshot/jobs").json()["jobs"]) == 1


def test_the_limit_on_unfinished_jobs_goes_by_project(api, outsider, settings):
    settings.MAX_UNFINISHED_JOBS = 1
    api.submit([RowFactory()])

    assert colleague(api, "member").upload([RowFactory()]).status_code == 429
    assert outsider.upload([RowFactory()]).status_code == 200


def test_removal_ends_all_keys_but_ingest_keys_and_adding_again_revives_none(api, track):
    leaver = colleague(api, "member")
    uid = leaver.submit([RowFactory()])
    reader, app, at_home = (
        Api(leaver.user, "read", api.project),
        Api(leaver.user, "ingest", api.project),
        Api(leaver.user),
    )

    members.remove_member(api.project, leaver.user)
    assert ingest_status(track, app) == 200
    members.set_role(api.project, leaver.user, "member")

    assert [each.get("/tracks").status_code for each in (leaver, reader, app, at_home)] == [401, 401, 403, 200]
    assert api.job(uid)["status"] == "pending"


def test_an_app_goes_on_sending_when_the_maker_of_its_key_becomes_a_viewer_or_is_deleted(api, track):
    demoted, deleted = colleague(api, "member", "ingest"), colleague(api, "member", "ingest")

    members.set_role(api.project, demoted.user, "viewer")
    deletion.delete_user(deleted.user)

    assert [ingest_status(track, app) for app in (demoted, deleted)] == [200, 200]


def test_a_viewers_ingest_key_gains_nothing_by_their_leaving(api, track):
    viewer = colleague(api, "viewer", "ingest")
    assert ingest_status(track, viewer) == 403

    members.remove_member(api.project, viewer.user)

    assert ingest_status(track, viewer) == 401


@pytest.mark.parametrize(("role", "scope"), [("viewer", "full"), ("member", "read")])
def test_a_reader_sees_only_the_host_of_a_webhook(api, track, role, scope):
    url = "https://name:word@hooks.example/secret"
    rule = api.post(f"{track.path}/alerts", {"url": url}).json()["alert_uid"]
    reader = colleague(api, role, scope)

    assert reader.get(f"{track.path}/alerts/{rule}").json()["url"] == "https://hooks.example/…"
    assert "secret" not in reader.get(f"{track.path}/alerts").text
    assert api.get(f"{track.path}/alerts/{rule}").json()["url"] == url


def test_a_project_always_keeps_an_owner(api):
    colleague(api, "member")
    name, uid = api.user.username, str(api.project.uid)

    for attempt in (
        lambda: commands.remove(uid, name),
        lambda: commands.add(uid, name, "member"),
        lambda: account_commands.delete_user(name),
    ):
        with pytest.raises(CommandError, match="only owner"):
            attempt()

    assert api.get("/project").json()["role"] == "owner"


def test_whoever_gives_their_own_project_away_gets_a_new_one(api):
    heir = colleague(api, "owner")
    job = api.score([RowFactory()])

    members.remove_member(api.project, api.user)

    assert Api(api.user).get("/oneshot/jobs").json()["jobs"] == []
    assert heir.result(job["eval_uid"])["rows"]


def test_deleting_a_user_keeps_what_they_shared(api):
    heir = colleague(api, "owner")
    shared = api.submit([RowFactory()])
    Api(api.user, project=members.create_project("private", api.user)).submit([RowFactory()])

    deletion.delete_user(api.user)

    assert (Project.objects.get(), str(Job.objects.get().uid)) == (api.project, shared)
    assert ApiKey.objects.get().owner == heir.user


def test_the_admin_names_a_project_that_would_lose_its_owner(api, admin_client):
    member = colleague(api, "member")

    page = admin_client.post(f"/admin/core/user/{api.user.pk}/delete/", {"post": "yes"})
    assert "is the only owner" in page.text
    both = {"action": "delete_selected", "post": "yes", "_selected_action": [api.user.pk, member.user.pk]}
    admin_client.post("/admin/core/user/", both)

    assert not Project.objects.exists()
    assert User.objects.get().is_superuser


def test_the_commands(db, capsys):
    commands.create("Support", owner="ann")
    uid = capsys.readouterr().out.strip()
    with pytest.raises(CommandError, match="not a member"):
        account_commands.create_key("bob", project="Support")

    commands.add("Support", "bob")
    commands.add(uid, "bob", "viewer")
    account_commands.create_key("bob", project="Support")
    commands.list_projects()

    assert f"{uid}\tSupport\tann (owner), bob (viewer)\n" in capsys.readouterr().out
    assert str(ApiKey.objects.get().project.uid) == uid
    commands.create("Support", owner="bob")
    with pytest.raises(CommandError, match=f"Several projects.*{uid}"):
        commands.remove("Support", "bob")


@pytest.mark.parametrize("name", ["", " ", "a" * 201, "a\x1b[2J", "\udcff"])
def test_a_name_must_be_fit_to_show(db, name):
    with pytest.raises(CommandError, match="name"):
        commands.create(name, owner="ann")


@pytest.mark.parametrize("way_out", ["removed", "deleted", "made a viewer"])
def test_a_deactivated_users_ingest_key_never_works_again(api, track, way_out):
    sender = colleague(api, "member", "ingest")
    User.objects.filter(pk=sender.user.pk).update(is_active=False)

    {
        "removed": lambda: members.remove_member(api.project, sender.user),
        "deleted": lambda: deletion.delete_user(sender.user),
        "made a viewer": lambda: members.set_role(api.project, sender.user, "viewer"),
    }[way_out]()

    assert ingest_status(track, sender) == 401


def test_a_deactivated_owner_is_no_one_to_leave_a_project_to(api):
    User.objects.filter(pk=colleague(api, "owner").user.pk).update(is_active=False)

    with pytest.raises(members.LastOwnerError):
        members.remove_member(api.project, api.user)
