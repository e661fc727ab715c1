"""A job's rows or a track's queries, broken down by a key of their metadata. `docs/groups.md` gives the rules."""
