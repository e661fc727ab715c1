"""What a search for personal data yields."""

from typing import NamedTuple


class Found(NamedTuple):
    start: int
    end: int
    kind: str
    # The same for every spelling of the value.
    identity: str
