"""Made-up reviews for the demo's track, so that a newcomer sees a corrected rate without reviewing first."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress

from django.db import connection

from evalsvc.cli.demo.rows import Row
from evalsvc.core.data.db import writing
from evalsvc.core.made_up import MADE_UP_REVIEWER
from evalsvc.core.models import Review
from evalsvc_sdk import Client, EvalsvcError, NewReview

REVIEWS = 40
METRIC = "faithfulness"
UNFAITHFUL = ("invented", "partly_supported")
COMMENT = "Made up for the demo. No person reviewed this."
POLL_SECONDS = 1


def review_when_scored(rows: Sequence[Row], url: str, key: str, track_uid: str) -> None:
    """In the background, since the traces wait out the grace delay and the demo's start should not."""

    def run() -> None:
        # By then the visitor may have deleted the track, or stopped the server.
        with suppress(EvalsvcError), closing(connection), Client(url, key) as client:
            while client.tracks.get(track_uid)["traces"]["waiting"]:
                time.sleep(POLL_SECONDS)
            _review(client, rows, track_uid)

    if not Review.objects.filter(collection=track_uid).exists():
        threading.Thread(target=run, name="demo-reviews", daemon=True).start()


def _review(client: Client, rows: Sequence[Row], track_uid: str) -> None:
    reviews = client.tracks.reviews(track_uid)
    unfaithful = {row["response"] for row in rows if row["case"] in UNFAITHFUL}
    reviews.add(
        NewReview(trace_id=item["trace_id"], metric=METRIC, good=item["response"] not in unfaithful, comment=COMMENT)
        for item in reviews.queue(METRIC, limit=REVIEWS)["items"]
    )
    # The API credits the key's owner, who is the visitor. These must not pass for theirs.
    with writing():
        made_up = Review.objects.filter(collection=track_uid, comment=COMMENT)
        made_up.update(reviewer=MADE_UP_REVIEWER, reviewer_name=MADE_UP_REVIEWER)
