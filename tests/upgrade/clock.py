"""Moves Django's clock, by which the product dates and expires everything that it stores."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone


class PastClock:
    """Runs from a noon that is over a year ago.

    All that can expire has then expired by the first run of the tests, so they do not change with the calendar. Nor
    does midnight split a recording. Make it before Django loads the models, since their defaults keep `timezone.now`.
    """

    def __init__(self):
        now = datetime.now(UTC)
        self._behind = now - (now - timedelta(days=400)).replace(hour=12, minute=0)
        timezone.now = lambda: datetime.now(UTC) - self._behind

    def skip(self, time):
        self._behind -= time


def stop_at(moment):
    timezone.now = lambda: moment
