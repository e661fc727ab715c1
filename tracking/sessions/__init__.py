"""Queries that share a `session.id`: the turns of one conversation."""
