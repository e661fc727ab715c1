"""Finds the service that a command talks to."""

import os
from contextlib import AbstractContextManager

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


def _remote_client() -> Client:
    if not os.environ.get("EVALSVC_API_KEY", "").strip():
        raise CommandError("Set EVALSVC_API_KEY for the server at EVALSVC_URL, or unset that to work with no server.")
    return Client()
