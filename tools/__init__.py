"""Scripts for developing evalsvc. None of them is installed with it."""
