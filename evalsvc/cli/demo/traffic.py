"""Made-up traffic for the demo's track: half a day of the example questions, in which a release goes wrong.

One subject fails all day, and the newest queries are a conversation.
"""

import random
import time
from collections.abc import Sequence

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import Tracer

from evalsvc.cli.demo.rows import CONVERSATION, FAILING_TOPIC, Row
from evalsvc.scoring.columns import COLUMNS
from evalsvc_sdk import instrument

EXAMPLE_QUERIES = 144
SECONDS_APART = 300
# The newest queries come from the bad release.
AFTER_RELEASE = 36
TOPIC_QUERIES = 3 * len(FAILING_TOPIC)
QUERIES = EXAMPLE_QUERIES + TOPIC_QUERIES + len(CONVERSATION)
SESSION = "cabin-booking"
SECONDS_A_TURN = 30


def send_traffic(rows: Sequence[Row], url: str, key: str, track_uid: str) -> None:
    # Not the global provider, or the spans of the server's own libraries would reach the track too.
    provider = TracerProvider(ALWAYS_ON, Resource({"service.name": "ferry-help-desk"}))
    instrument(track_uid, url=url, api_key=key, instrumentors=False, tracer_provider=provider)
    tracer, chance, now = provider.get_tracer("demo"), random.Random(0), time.time()
    for age in range(EXAMPLE_QUERIES, 0, -1):
        bad = age <= AFTER_RELEASE
        [row] = chance.choices(rows, [_weight(row["case"], bad) for row in rows])
        seconds = chance.lognormvariate(0.5 if bad else 0, 0.3)
        _record(tracer, row, age * SECONDS_APART, seconds, now)
    # These follow, since the judge has not seen them and the rest should not wait for it.
    for turn, row in enumerate(CONVERSATION):
        _record(tracer, row, (len(CONVERSATION) - turn) * SECONDS_A_TURN, 1.5, now, SESSION)
    for number in range(TOPIC_QUERIES):
        age_seconds = (number + 0.5) / TOPIC_QUERIES * EXAMPLE_QUERIES * SECONDS_APART
        _record(tracer, FAILING_TOPIC[number % len(FAILING_TOPIC)], age_seconds, 1, now)
    provider.shutdown()


def _weight(case: str, bad_release: bool) -> int:
    return {"good": 8, "invented": 40 if bad_release else 1}.get(case, 2)


def _record(tracer: Tracer, row: Row, age_seconds: float, seconds: float, now: float, session: str = "") -> None:
    start, release = now - age_seconds, "2.0" if age_seconds <= AFTER_RELEASE * SECONDS_APART else "1.9"
    fields = {f"evalsvc.{name}": row[name] for name in COLUMNS if row.get(name)}
    labels = {"evalsvc.metadata.case": row["case"], "evalsvc.metadata.release": release}
    if session:
        labels["session.id"] = session
    span = tracer.start_span("answer", attributes=fields | labels, start_time=int(start * 1e9))
    span.end(int((start + seconds) * 1e9))
