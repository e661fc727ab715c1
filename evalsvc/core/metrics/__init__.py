"""The metrics that a project defines for itself."""
