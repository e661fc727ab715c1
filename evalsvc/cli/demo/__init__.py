"""What `evalsvc serve --demo` shows. `run.py` is the way in."""
