"""A job's rows or a track's queries, grouped by what they ask. `docs/topics.md` gives the rules."""

from evalsvc.core.topics.deletion import forget, forget_all

__all__ = ["forget", "forget_all"]
