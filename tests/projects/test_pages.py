"""Switching between projects, managing members, and invitations."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from evalsvc.core import accounts
from evalsvc.core.models import ApiKey, Invitation, Project, User
from evalsvc.core.projects import members
from oneshot.models import Job
from tests.support.api import Api
from tests.support.factories import RowFactory, jsonl
from tests.support.team import colleague, signed_in
from tracking.alerts.models import AlertRule
from tracking.models import Track

PASSWORD = "seven ferries at dawn"


def invitation_link(api, role="viewer"):
    page = signed_in(api.user).post(f"/projects/{api.project.uid}/invite", {"role": role}).text
    return re.search(r"/join/[\w-]+", page)[0]


def sign_up(link, name="newcomer", client=None):
    return (client or Client()).post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def test_someone_who_works_alone_never_meets_the_word(api, track):
    visitor, job = signed_in(api.user), api.score([RowFactory()])["eval_uid"]

    for path in ("/", "/jobs", f"/jobs/{job}", "/tracks", track.path, "/keys"):
        assert "project" not in re.sub("<[^>]*>", "", visitor.get(path).text).lower(), path


def test_a_link_opens_its_project_and_the_lists_follow(api, track, outsider):
    jobs = [api.score([RowFactory()])["eval_uid"] for _ in range(2)]
    members.set_role(api.project, outsider.user, "viewer")

    for path in (track.path, f"/jobs/{jobs[0]}/rows/0", f"/compare?baseline={jobs[0]}&candidate={jobs[1]}"):
        visitor = signed_in(outsider.user)
        assert "support bot" not in visitor.get("/tracks").text
        assert visitor.get(path).status_code == 200
        assert "support bot" in visitor.get("/tracks").text

    members.remove_member(api.project, outsider.user)
    assert "No tracks yet" in visitor.get("/tracks").text


def test_a_form_goes_to_the_project_that_it_was_drawn_for(api):
    visitor, other = signed_in(api.user), members.create_project("other", api.user)
    drawn_for = re.search(r'name="project" value="(.*?)"', visitor.get("/jobs").text)[1]
    visitor.get("/", {"project": other.uid})

    visitor.post("/jobs", {"project": drawn_for, "file": SimpleUploadedFile("a.jsonl", jsonl([RowFactory()]))})

    assert Job.objects.get().project == api.project


def test_a_viewer_is_offered_no_change_and_may_make_only_a_read_key(api, track):
    job = api.submit([RowFactory()])
    api.post(f"{track.path}/alerts", {"url": "https://hooks.example/secret"})
    viewer = colleague(api, "viewer")
    visitor = signed_in(viewer.user)

    for path in ("/jobs", f"/jobs/{job}", "/tracks", track.path, f"{track.path}/alerts", f"{track.path}/settings"):
        main = visitor.get(path).text.partition("<main")[2]
        assert set(re.findall(r"<button[^>]*>(.*?)</button>", main)) <= {"Filter", "Copy"}, path
        assert not re.search("/delete|secret", main), path
    for scope in ("full", "ingest", "read"):
        visitor.post("/keys", {"scope": scope, "name": "new"})
    assert ApiKey.objects.get(name="new").scope == "read"


def test_an_owner_manages_everyones_keys_and_a_member_only_their_own(api):
    member = colleague(api, "member")
    own, theirs = api.user.keys.get().prefix, member.user.keys.get().prefix

    assert own not in signed_in(member.user).get("/keys").text
    assert signed_in(member.user).post(f"/keys/{own}/revoke").status_code == 404
    signed_in(api.user).post(f"/keys/{theirs}/revoke")

    assert member.get("/tracks").status_code == 401


def test_the_last_owner_is_told_why_they_cannot_leave(api):
    member, visitor, path = colleague(api, "member"), signed_in(api.user), f"/projects/{api.project.uid}"

    assert "is the only owner" in visitor.post(f"{path}/leave", follow=True).text
    visitor.post(f"{path}/members/{member.user.user_uid}/role", {"role": "owner"})

    assert "No jobs yet" in visitor.post(f"{path}/leave", follow=True).text
    assert api.project.memberships.get().user == member.user


def test_deleting_a_project_takes_its_work_and_leaves_its_members_somewhere_to_go(api, track, tmp_path):
    api.score([RowFactory()])
    visitor, path = signed_in(api.user), f"/projects/{api.project.uid}/delete"

    assert "1 job, 1 track" in visitor.get(path).text
    assert "No jobs yet" in visitor.post(path, follow=True).text

    assert not Project.objects.filter(pk=api.project.pk).exists()
    assert (api.get("/tracks").status_code, list(tmp_path.rglob("*.json*"))) == (401, [])


def test_a_link_brings_in_one_newcomer(api, track):
    link, newcomer = invitation_link(api), Client()
    assert newcomer.get(link).status_code == 200
    assert link.split("/")[-1] not in str(Invitation.objects.values().get())

    assert "support bot" in newcomer.get(sign_up(link, client=newcomer).url).text
    assert sign_up(link, "second").status_code == 404

    assert str(User.objects.get(username="newcomer").memberships.get()) == "newcomer (viewer)"
    assert not User.objects.filter(username="second").exists()


def test_someone_with_an_account_joins_with_it_and_a_member_does_not_use_the_link_up(api, outsider):
    link = invitation_link(api, "member")

    assert "still unused" in signed_in(api.user).post(link).text
    signed_in(outsider.user).post(link)

    assert Api(outsider.user, project=api.project).get("/project").json()["role"] == "member"
    assert api.get("/project").json()["role"] == "owner"


@pytest.mark.parametrize("name", ["local", "demo", "taken", "TAKEN", "no spaces", ""])
def test_a_refused_name_does_not_use_the_link_up(api, name):
    User.objects.create(username="taken")
    link = invitation_link(api)

    assert sign_up(link, name).status_code == 200
    assert sign_up(link).status_code == 302


@pytest.mark.parametrize("cause", ["expired", "withdrawn", "demoted", "deactivated"])
def test_a_link_can_end_unused(api, cause):
    inviter = colleague(api, "owner")
    link, withdrawal = invitation_link(inviter), f"/projects/{api.project.uid}/invitations/{{}}/withdraw"

    {
        "expired": lambda: Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        "withdrawn": lambda: signed_in(api.user).post(withdrawal.format(Invitation.objects.get().uid)),
        "demoted": lambda: members.set_role(api.project, inviter.user, "member"),
        "deactivated": lambda: User.objects.filter(pk=inviter.user.pk).update(is_active=False),
    }[cause]()

    assert "ask for another" in Client().get(link).text
    assert sign_up(link).status_code == 404


def test_removing_a_member_names_where_alerts_still_go(api, track):
    leaver = colleague(api, "member")
    AlertRule.objects.create(
        track=Track.objects.get(), kind="silence", threshold=0, minutes=5, url="https://hooks.test/secret"
    )

    page = signed_in(api.user).get(f"/projects/{api.project.uid}/members/{leaver.user.user_uid}/remove").text

    assert ("hooks.test" in page, "/secret" in page) == (True, False)


def test_an_operators_command_leaves_an_invited_user_in_their_team(api, track):
    visitor = Client()
    sign_up(invitation_link(api), client=visitor)

    accounts.ensure_user("newcomer")

    assert track.path in visitor.get("/tracks").text


@pytest.mark.parametrize(("url", "warned"), [("http://127.0.0.1:8000", True), ("http://evals.test", False)])
def test_an_invitation_says_if_no_other_computer_can_open_it(api, settings, url, warned):
    settings.PUBLIC_URL = url

    page = signed_in(api.user).post(f"/projects/{api.project.uid}/invite", {"role": "viewer"}).text

    assert f"{url}/join/" in page
    assert ("opens only on your computer" in page) == warned
