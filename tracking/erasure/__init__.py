"""Erases traces on request, with every copy of what they held."""
