"""The source of a commit, by default the first release, from the repository's history."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

from benchmarks.harness.processes import ROOT

RELEASE = "e6e3613"


def source_tree(cache: Path, revision: str = RELEASE) -> Path:
    tree = cache / revision
    if not tree.exists():
        archive = subprocess.run(["git", "archive", revision], cwd=ROOT, capture_output=True, check=True)
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(tree, filter="data")
    return tree
