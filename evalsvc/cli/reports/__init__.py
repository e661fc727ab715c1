"""What `eval` and `compare` print. `job.py` and `comparison.py` choose the format, which `docs/ci.md` describes."""
