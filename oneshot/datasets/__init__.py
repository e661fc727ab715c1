"""Turns an uploaded file into rows, or into a list of what is wrong with it. `reader.py` is the way in."""
