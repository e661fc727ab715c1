"""Groups questions by meaning, and names the groups."""
