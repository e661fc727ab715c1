"""An end user's thumb. Only tracks have it, and it is never planned, so it is not among `METRICS`."""

from typing import NoReturn

from evalsvc.scoring.metrics.metric import Metric

USER_FEEDBACK = "user_feedback"


async def _score(*_: object) -> NoReturn:
    raise TypeError(f"{USER_FEEDBACK} comes from an end user, and cannot be computed.")


METRIC = Metric(USER_FEEDBACK, (), "The end user's thumb: 1 for up, and 0 for down.", _score)
