"""What the parts of a recording share."""

import json
from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone

from tests.support.api import Api
from tests.support.otlp import rag_trace
from tests.support.stub import ROOT
from tests.upgrade.clock import PastClock

ROWS = [json.loads(line) for line in (ROOT / "examples/ferry.jsonl").read_text().splitlines()]
HISTORY = [
    {"role": "user", "content": "When does the first ferry leave?"},
    {"role": "assistant", "content": "At 6:40. Shall I tell you what an adult return ticket costs?"},
]
FOLLOW_UP = ROWS[1] | {"user_input": "Yes please"}
VERDICTS = [{"good": True}, {"good": False, "comment": "The contexts do not say so."}, {"skipped": True}]
# One of each kind, all of them set aside for use in examples.
PERSONAL = {
    "email": "passenger@example.com",
    "phone": "+44 20 7946 0958",
    "card": "4111 1111 1111 1111",
    "iban": "GB82 WEST 1234 5698 7654 32",
    "ip": "203.0.113.45",
}
TELLING = ROWS[1] | {"user_input": f"Which of these is on my ticket: {', '.join(PERSONAL.values())}?"}


class StrictApi(Api):
    """A write that is refused would leave a gap in the store, so it ends the recording."""

    def post(self, path, body=None):
        return accepted(super().post(path, body))

    def patch(self, path, body):
        return accepted(super().patch(path, body))

    def delete(self, path):
        return accepted(super().delete(path))


@dataclass
class Recording:
    api: StrictApi
    clock: PastClock
    # What the owner's key reads when all is stored.
    paths: list[str] = field(default_factory=list)
    # What a test needs in order to use the store, and what it should find there.
    expected: dict = field(default_factory=dict)

    def read(self, path, *parts):
        self.paths += [path, *(f"{path}/{part}" for part in parts)]


def accepted(reply):
    assert reply.status_code < 400, reply.content
    return reply


def trace(row, attributes=None, minutes_ago=1, **options):
    return rag_trace(attributes, row, start=timezone.now() - timedelta(minutes=minutes_ago), **options)


def reviews_for_queue(api, path, address):
    """One of each verdict, for the first items in the queue. Only those count as a random sample."""
    items = api.get(f"{path}/review-queue", metric="faithfulness", limit=len(VERDICTS)).json()["items"]
    return [
        {address: item[address], "metric": "faithfulness", **verdict}
        for item, verdict in zip(items, VERDICTS, strict=True)
    ]
