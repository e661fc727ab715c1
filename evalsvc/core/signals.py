"""Lets the apps, which may not import each other, hear of what concerns both."""

from django.dispatch import Signal

# Sent with the argument `project`, outside any transaction. Whoever has copied a track's queries deletes the copies.
queries_erased = Signal()
