"""Scores the example dataset for `evalsvc serve --demo`: as a job, and again as the traces of a live app."""

import json
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

import evalsvc
from evalsvc.cli.accounts import active_user
from evalsvc.cli.demo import account
from evalsvc.cli.demo.reviews import review_when_scored
from evalsvc.cli.demo.rows import CONVERSATION, Row
from evalsvc.cli.demo.traffic import send_traffic
from evalsvc.cli.errors import CommandError
from evalsvc.cli.progress import wait_with_progress
from evalsvc.cli.reports.job_text import print_report
from evalsvc.cli.startup import fetch_models
from evalsvc_sdk import Client

DEMO_USER = "demo"
DEMO_JOB = "Demo: questions about a ferry"
DEMO_TRACK = "Demo: the ferry's help desk"
EXAMPLE = "examples/ferry.jsonl"


def run_demo(url: str) -> None:
    user = active_user(DEMO_USER)
    if user.is_staff:
        raise CommandError(f"The user '{DEMO_USER}' is an admin, so --demo will not print their secrets.")
    fetch_models()
    key = account.key_of(user)
    password = account.password_of(user) or f"unchanged; if it is lost, run: evalsvc user create {DEMO_USER}"
    track_uid = show_demo(url, key)
    review_when_scored([*_example_rows(), *CONVERSATION], url, key, track_uid)
    print(f"User      {DEMO_USER}\nPassword  {password}\nAPI key   {key}", flush=True)


def show_demo(url: str, key: str) -> str:
    """Returns the track's uid."""
    with Client(url, key) as client:
        eval_uid = _earlier_job(client) or _upload_example(client)
        print_report(client, wait_with_progress(client, eval_uid))
        # After the job, so that the traces reuse its scores. They are scored after the grace delay, unawaited.
        track_uid = _earlier_track(client) or client.tracks.create(DEMO_TRACK)["track_uid"]
        if not any(client.tracks.get(track_uid)["traces"].values()):
            send_traffic(_example_rows(), url, key, track_uid)
    print("\nThe same questions were also sent as half a day of made-up traffic, which is scored in a moment.")
    print("Its newest queries are a conversation that goes wrong, and its Topics show a subject that keeps failing.")
    print("Some of it then gets made-up reviews, to show how people's verdicts correct the judge.")
    print(f"\nJob       {url}/jobs/{eval_uid}\nTrack     {url}/tracks/{track_uid}")
    return track_uid


def _earlier_job(client: Client) -> str | None:
    usable = (job for job in client.jobs.list() if job["name"] == DEMO_JOB and job["status"] != "failed")
    return next((job["eval_uid"] for job in usable), None)


def _upload_example(client: Client) -> str:
    with _example().open("rb") as file:
        return client.jobs.create(file, name=DEMO_JOB)["eval_uid"]


def _earlier_track(client: Client) -> str | None:
    return next((track["track_uid"] for track in client.tracks.list() if track["name"] == DEMO_TRACK), None)


def _example_rows() -> list[Row]:
    return [json.loads(line) for line in _example().read_bytes().splitlines()]


def _example() -> Traversable:
    """A wheel carries the examples inside the package, and a checkout has them beside it."""
    packaged = resources.files(evalsvc) / EXAMPLE
    return packaged if packaged.is_file() else Path(evalsvc.__file__).parents[1] / EXAMPLE
