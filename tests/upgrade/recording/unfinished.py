"""What a server that is killed in a busy moment leaves for the next release to finish."""

import socket
from unittest.mock import patch

from django.test import override_settings

from evalsvc.core.models import Role, TopicSet
from evalsvc.core.projects import deletion, invitations, members
from evalsvc.core.reviews.progress import Progress
from evalsvc.core.reviews.services import Reviewer, hold_next
from evalsvc.core.topics import work as topic_work
from evalsvc.core.work import presence
from evalsvc.scoring.config import DEFAULT
from oneshot import work as job_work
from oneshot.models import Job
from oneshot.trials import start_trial
from tests.support.api import work
from tests.support.otlp import trace_id
from tests.support.track import TrackApi
from tests.topics import kit as topics
from tests.upgrade.recording import alerts, jobs, tracks
from tests.upgrade.recording.kit import ROWS, StrictApi, trace
from tracking import work as trace_work
from tracking.reviews.collection import TrackQueries


def add_to(recording):
    presence.announce()
    track = tracks.new_track(recording, name="busy")
    leave_short_lived(recording, track)
    leave_deletions(recording)
    leave_topics(recording)
    leave_delivery(recording, track)
    leave_jobs(recording)
    leave_traces(recording, track)


def leave_short_lived(recording, track):
    """Open invitations, a trial, a query that a reviewer has open, and a thumb that waits for its query."""
    owner, project = recording.api.user, recording.api.project
    recording.expected["invitations"] = [invitations.invite(project, owner, role) for role in Role.values]
    track.score(trace(ROWS[3]))
    stored = project.tracks.get(uid=track.uid)
    start_trial(project, "tried", jobs.OWN_METRICS["tone"], [stored.traces.get().sample], DEFAULT)
    work()
    hold_next(Progress(TrackQueries(stored), "faithfulness"), Reviewer.of(owner))
    tracks.thumb(track, trace(ROWS[4]), good=True)


def leave_deletions(recording):
    api = recording.api
    doomed = StrictApi(api.user, project=members.create_project("Closed", api.user))
    uids = [each.score(ROWS[:1], metrics="faithfulness")["eval_uid"] for each in (api, doomed)]
    (track := TrackApi(api, name="deleted")).score(trace(ROWS[0]))
    recording.expected["files_being_deleted"] = [job.dataset_path for job in Job.objects.filter(uid__in=uids)]
    with patch("oneshot.deletion._purge"), patch("tracking.deletion._purge"), patch.object(deletion, "_purge"):
        api.delete(f"/oneshot/jobs/{uids[0]}")
        api.delete(track.path)
        deletion.delete_project(doomed.project)


def leave_topics(recording):
    """Its questions are embedded but not yet grouped, so the tests need no model to finish it."""
    api = recording.api
    path = topics.job_of(api, topics.rows(topics.PASSWORDS + topics.DOGS))
    topics.ask(api, path)
    while TopicSet.objects.exclude(round__drawn=[], round__isnull=False).filter(collection=path.split("/")[-1]):
        topic_work.claim_turn(api.project.pk)()
    recording.expected["half_found_topics"] = f"{path}/topics"


def leave_delivery(recording, track):
    with socket.socket() as nobody_listening, override_settings(WEBHOOK_ALLOW_PRIVATE=True):
        nobody_listening.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{nobody_listening.getsockname()[1]}/hook"
        recording.api.patch(track.path, {"daily_token_budget": 0})
        rule = alerts.new_rule(recording, track, kind="budget", url=address)
        alerts.check_and_deliver()
        recording.api.patch(track.path, {"daily_token_budget": None})
    recording.expected["rule_with_pending_delivery"] = {"path": rule["path"], "secret": rule["secret"]}


def leave_jobs(recording):
    api = recording.api
    many = [ROWS[1] | {"user_input": f"{ROWS[1]['user_input']} ({number})"} for number in range(45)]
    uids = {"half_scored_job": api.submit(many, metrics="faithfulness")}
    job_work.claim_turn(api.project.pk)()
    job_work.claim_turn(api.project.pk)  # Held by the worker that is about to die.
    uids["pending_job"] = api.submit(ROWS[:2])
    uids["pending_job_of_named_judge"] = api.submit(ROWS[:1], metrics="faithfulness,tone", judge="second")
    uids["pending_job_without_judge"] = api.submit(topics.rows(topics.DOGS), metrics="retrieval_recall")
    for name, uid in uids.items():
        recording.expected[name] = f"/oneshot/jobs/{uid}"
        recording.read(f"/oneshot/jobs/{uid}")


def leave_traces(recording, track):
    held, waiting, rootless = map(trace, ROWS[:3])
    track.send(held)
    trace_work.claim_turn(recording.api.project.pk)
    track.send(waiting, rootless[1:])
    tracks.thumb(track, waiting, good=False)
    for name, spans in {"held_query": held, "waiting_query": waiting}.items():
        recording.expected[name] = f"{track.path}/queries/{trace_id(spans)}"
