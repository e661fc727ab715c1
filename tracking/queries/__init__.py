"""The API's routes that read a track's queries."""
