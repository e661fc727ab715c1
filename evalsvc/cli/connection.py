"""Finds the service that a command talks to."""

import os
from contextlib import AbstractContextManager
from urllib.parse import urlsplit

from evalsvc.cli.errors import CommandError
from evalsvc.scoring.config import DEFAULT
from evalsvc_sdk import Client


def is_embedded() -> bool:
    return not os.environ.get("EVALSVC_URL")


def connect(*, scoring: bool, judge: str | None = DEFAULT) -> AbstractContextManager[Client]:
    """Without `scoring`, an embedded service starts no worker and needs no model. Nor does it with no `judge`."""
    if not is_embedded():
        return _remote_client()
    from evalsvc.cli.local import local_client  # Django takes a while to load, and a remote job has no need of it.

    return local_client(scoring, judge)


def where_to_read(eval_uid: str) -> str:
    if is_embedded():
        return "For a job to show on a server's dashboard, set EVALSVC_URL and EVALSVC_API_KEY."
    url = urlsplit(os.environ["EVALSVC_URL"].strip())
    host = url.netloc.rpartition("@")[2]  # This may go to a CI log, where no password belongs.
    root = url.path.rstrip("/").removesuffix("/v1/eval").removesuffix("/api")
    return f"Read it at {url.scheme}://{host}{root}/jobs/{eval_uid}"


def _remote_client() -> Client:
    if not os.environ.get("EVALSVC_API_KEY", "").strip():
        raise CommandError("Set EVALSVC_API_KEY for the server at EVALSVC_URL, or unset that to work with no server.")
    return Client()
