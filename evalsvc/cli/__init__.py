"""The `evalsvc` command. Modules that need Django are imported only by the commands that use them."""

import os

# Our matrices are small, and each of this library's threads spins for a while after NumPy or SciPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
