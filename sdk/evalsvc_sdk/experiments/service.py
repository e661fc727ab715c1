"""Finds the service that scores: the server at a URL, or else the embedded one of the `evalsvc` command."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path

from evalsvc_sdk.client import Client
from evalsvc_sdk.errors import ConfigurationError

STOP_SECONDS = 30
NO_SERVICE = (
    "There is no service to score with. Set EVALSVC_URL and EVALSVC_API_KEY for a server, or pass `url` and `api_key`. "
    "To score on this machine instead, install evalsvc itself, so that the `evalsvc` command is on PATH."
)


@dataclass(frozen=True)
class Service:
    url: str | None = None
    api_key: str | None = field(default=None, repr=False)

    @property
    def is_embedded(self) -> bool:
        return self.url is None and not os.environ.get("EVALSVC_URL")

    def connect(self) -> Client:
        return embedded.connect() if self.is_embedded else Client(self.url, self.api_key)


def find_command() -> str | None:
    """A notebook's kernel often runs in an environment that was never activated, so PATH comes second."""
    return shutil.which("evalsvc", path=Path(sys.executable).parent) or shutil.which("evalsvc")


class _Embedded:
    """One `evalsvc attach` for the life of this process, so that many runs pay for one start."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._settings: dict[str, str] = {}
        self._address: dict[str, str] = {}

    def connect(self) -> Client:
        # It reads its settings once. Without a new start, a judge that was named since would be ignored.
        settings = {name: value for name, value in os.environ.items() if name.startswith("EVALSVC_")}
        with self._lock:
            if not self._is_serving() or settings != self._settings:
                self.stop()
                self._address, self._settings = self._start(), settings
            return Client(self._address["url"], self._address["api_key"])

    def stop(self) -> None:
        process, self._process, self._address = self._process, None, {}
        if process:
            with process:
                process.terminate()
                try:
                    process.wait(STOP_SECONDS)
                except subprocess.TimeoutExpired:
                    process.kill()

    def _is_serving(self) -> bool:
        return bool(self._address) and self._process is not None and self._process.poll() is None

    def _start(self) -> dict[str, str]:
        if not (command := find_command()):
            raise ConfigurationError(NO_SERVICE)
        # In a session of its own, it is spared the Ctrl-C that is meant for one run.
        self._process = subprocess.Popen(
            [command, "attach"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        assert self._process.stdout
        try:
            greeting: dict[str, str] = json.loads(self._process.stdout.readline())
        except ValueError:
            greeting = {"error": "It wrote the cause to stderr. If it is older than this SDK, upgrade it."}
        if "error" in greeting:
            # It is ending by itself, and a signal would only add a second complaint.
            self._process.communicate()
            raise ConfigurationError(f"{command} did not start. {greeting['error']}")
        return greeting


embedded = _Embedded()
atexit.register(embedded.stop)
