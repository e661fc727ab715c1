"""Intervals, tests of differences and of drift, and measures of agreement with people."""
