"""`evaluate` and `rank`: from a file of questions and a function to a verdict."""
