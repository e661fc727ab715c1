"""Reviews of a job's rows."""
