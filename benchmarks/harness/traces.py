"""Sends traces with `tools/otlp_load.py`, and waits for their scores."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks.harness.processes import BenchmarkError, output_of, python_tool
from benchmarks.harness.service import Service

POLL_SECONDS = 0.25
STALL_SECONDS = 120


@dataclass(frozen=True)
class Sent:
    spans: int
    seconds: float


@dataclass(frozen=True)
class Receiver:
    url: str
    headers: Mapping[str, str]
    # More flags for the tool.
    flags: tuple[str, ...] = ()

    def send(self, traces: int, seed: int) -> Sent:
        """Fails unless every span is acknowledged. A seed that was used before sends the same traces again."""
        command = [*python_tool("otlp_load.py"), f"--url={self.url}", f"--traces={traces}", f"--seed={seed}"]
        headers = [f"--header={name}={value}" for name, value in self.headers.items()]
        report = json.loads(output_of([*command, *headers, *self.flags, "--max-seconds=600"]))
        return Sent(report["spans_accepted"], report["wall_s"])


@dataclass(frozen=True)
class Track:
    service: Service
    uid: str

    @property
    def path(self) -> str:
        return f"/tracks/{self.uid}"

    @property
    def receiver(self) -> Receiver:
        headers = {"authorization": f"Bearer {self.service.key}", "evalsvc-track-uid": self.uid}
        return Receiver(f"{self.service.url}/api/v1/eval/ingest/v1/traces", headers)

    def states(self) -> dict[str, int]:
        return {state: count for state, count in self.service.get(self.path)["traces"].items() if count}

    def await_scores(self, traces: int) -> None:
        states, moved_at = self.states(), time.monotonic()
        while "waiting" in states and time.monotonic() - moved_at < STALL_SECONDS:
            time.sleep(POLL_SECONDS)
            if (latest := self.states()) != states:
                states, moved_at = latest, time.monotonic()
        if states != {"scored": traces}:
            raise BenchmarkError(f"{traces:,} traces should be scored, but the track has {states}.")


def create_track(service: Service, **fields: object) -> Track:
    reply = service.api.post("/tracks", json={"name": "benchmark", **fields}).raise_for_status()
    return Track(service, reply.json()["track_uid"])


def only_track(service: Service) -> Track:
    [track] = service.get("/tracks")["tracks"]
    return Track(service, track["track_uid"])
