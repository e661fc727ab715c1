import re

from evalsvc.core import accounts
from oneshot.models import Job
from tests.support.factories import RowFactory, UserFactory
from tests.support.otlp import rag_trace


def test_jobs_can_be_found_and_show_their_errors_and_usage(api, admin_client):
    scored = api.score([RowFactory()], name="<b>scored</b>")
    cancelled = api.submit([RowFactory()])
    api.post(f"/oneshot/jobs/{cancelled}/cancel")

    failed = admin_client.get("/admin/oneshot/job/", {"status__exact": "failed"}).text
    searched = admin_client.get("/admin/oneshot/job/", {"q": scored["eval_uid"]}).text
    page = admin_client.get(f"/admin/oneshot/job/{Job.objects.get(uid=scored['eval_uid']).pk}/change/").text

    assert cancelled in failed
    assert scored["eval_uid"] not in failed
    assert "&lt;b&gt;scored" in searched
    assert cancelled not in searched
    assert f">{scored['usage']['prompt_tokens']}<" in page


def test_deleting_a_job_removes_its_files(api, admin_client, tmp_path):
    api.score([RowFactory()])

    admin_client.post(f"/admin/oneshot/job/{Job.objects.get().pk}/delete/", {"post": "yes"})

    assert not Job.objects.exists()
    assert not list(tmp_path.rglob("*.json*"))


def test_a_key_is_shown_once_and_can_be_revoked(api, admin_client):
    created = admin_client.post("/admin/core/apikey/add/", {"owner": api.user.pk, "scope": "full"})
    [secret] = re.findall(r"<pre>(.*)</pre>", created.text)
    key = accounts.find_valid_key(secret)

    assert key.owner == api.user
    assert secret not in admin_client.get(f"/admin/core/apikey/{key.pk}/change/").text
    action = {"action": "revoke", "_selected_action": [key.pk]}
    assert "1 key will stop working" in admin_client.post("/admin/core/apikey/", action).text
    assert accounts.find_valid_key(secret)
    admin_client.post("/admin/core/apikey/", action | {"confirmed": "Revoke"})
    assert accounts.find_valid_key(secret) is None


def test_ordinary_users_are_kept_out(api, client):
    client.force_login(api.user)

    assert client.get("/admin/oneshot/job/").status_code == 302


def test_a_deletion_counts_what_will_go(api, outsider, track, admin_client):
    api.submit(RowFactory.create_batch(3))
    outsider.submit([RowFactory()])
    track.score(rag_trace(), rag_trace())
    api.post(f"{track.path}/alerts", {"kind": "silence"})
    in_job, in_track = {"Jobs: 1", "Rows: 3"}, {"Tracks: 1", "Traces: 2", "Alert rules: 1"}

    for path, pk, counts in (
        ("/admin/core/user/", api.user.pk, {"Users: 1", "API keys: 1", *in_job, *in_track}),
        ("/admin/oneshot/job/", api.project.jobs.get().pk, in_job),
        ("/admin/tracking/track/", api.project.tracks.get().pk, in_track),
    ):
        single = admin_client.get(f"{path}{pk}/delete/")
        bulk = admin_client.post(path, {"action": "delete_selected", "_selected_action": [pk]})
        assert [set(re.findall(r"<li>([\w ]+: \d+)</li>", page.text)) for page in (single, bulk)] == [counts] * 2


def test_a_password_reset_lifts_a_lockout(api, admin_client, client):
    password = "seven ferries at dawn"
    attempt = {"username": api.user.username, "password": password}
    assert [client.post("/login", attempt).status_code for _ in range(5)][-1] == 429

    admin_client.post(f"/admin/core/user/{api.user.pk}/password/", {"password1": password, "password2": password})

    assert client.post("/login", attempt).status_code == 302


def test_a_deactivated_user_gets_no_key(admin_client):
    user = UserFactory(is_active=False)

    assert "deactivated" in admin_client.post("/admin/core/apikey/add/", {"owner": user.pk, "scope": "full"}).text
    assert not user.keys.exists()


def test_an_action_that_did_nothing_is_not_green(api, admin_client):
    def act(action):
        values = {"action": action, "_selected_action": [Job.objects.get().pk]}
        page = admin_client.post("/admin/oneshot/job/", values, follow=True).text
        return re.search(r'<li class="(\w+)">Jobs \w+: ([^.]+)', page).groups()

    api.submit([RowFactory()])

    assert [act("retry"), act("cancel"), act("cancel")] == [
        ("warning", "0 of 1"),
        ("success", "1"),
        ("warning", "0 of 1"),
    ]


def test_search_ignores_the_case_of_accented_letters(api, admin_client):
    uid = api.submit([RowFactory()], name="École")

    assert uid in admin_client.get("/admin/oneshot/job/", {"q": "école"}).text
    assert uid not in admin_client.get("/admin/oneshot/job/", {"q": "écolo"}).text
