"""Reviews of a track's queries."""
