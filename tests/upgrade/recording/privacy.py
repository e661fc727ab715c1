"""Personal data that was masked, and traces that were erased."""

from unittest.mock import patch

from tests.support.otlp import export, trace_id
from tests.upgrade.recording import jobs, tracks
from tests.upgrade.recording.kit import PERSONAL, ROWS, TELLING, trace


def add_to(recording):
    add_masked(recording)
    add_erased(recording)


def add_masked(recording):
    jobs.score(recording, [TELLING], mask=",".join(PERSONAL), metrics="faithfulness")
    track = tracks.new_track(recording, name="masked", mask=list(PERSONAL), metrics=["faithfulness"])
    tracks.score(recording, track, spans := trace(TELLING, {"user.id": PERSONAL["email"]}))
    tracks.thumb(track, spans, good=False, comment=f"Write to {PERSONAL['email']}.")
    recording.read(track.path, f"queries?meta.user.id={PERSONAL['email']}")
    question = track.query(spans)["user_input"]
    assert all(f"{kind}_" in question for kind in PERSONAL), question
    recording.expected["masked"] = {"track": track.uid, "kinds": list(PERSONAL), "row": TELLING, "question": question}


def add_erased(recording):
    track = tracks.new_track(recording, name="erased", metrics=["faithfulness"])
    kept, by_id, by_user = (trace(row, {"user.id": f"passenger-{n}"}) for n, row in enumerate(ROWS[:3]))
    track.score(kept, by_id, by_user)
    recording.api.delete(f"{track.path}/queries/{trace_id(by_id)}")
    with patch("tracking.erasure.services.sweep"):  # The server dies before it gets there.
        recording.api.post(f"{track.path}/erase", {"metadata": {"user.id": "passenger-2"}})
    recording.expected["erased"] = {
        "track": track.uid,
        "trace_ids": [trace_id(by_id), trace_id(by_user)],
        "request": export(by_id, by_user).hex(),
    }
