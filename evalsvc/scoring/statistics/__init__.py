"""Intervals, paired tests, and the detection of drift."""
