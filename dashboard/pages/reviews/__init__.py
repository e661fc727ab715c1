"""The pages on which people review a job's rows or a track's queries, and see what that shows."""
