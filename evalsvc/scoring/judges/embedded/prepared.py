"""Keeps the weights that `weights.py` prepares, since that takes a third of a short command's time."""

import hashlib
import logging
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from huggingface_hub import constants

from evalsvc.scoring.judges.embedded import weights
from evalsvc.scoring.judges.embedded.catalog import Model
from evalsvc.scoring.judges.embedded.weights import Weights

logger = logging.getLogger(__name__)

RECIPE = "recipe"


def prepared_weights(model: Model, published: Path) -> Weights:
    """A copy that is missing, damaged or made by other code is made again."""
    path = Path(constants.HF_ASSETS_CACHE, "evalsvc", f"{model.weights.sha256}.npz")
    recipe = hashlib.sha256(Path(weights.__file__).read_bytes()).hexdigest()
    with suppress(OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile), np.load(path) as kept:
        if kept[RECIPE] == recipe:
            return {name: kept[name] for name in kept if name != RECIPE}
    made = {name: np.ascontiguousarray(array) for name, array in weights.quantised(weights.map_file(published)).items()}
    try:
        _keep(path, made | {RECIPE: np.array(recipe)})
    except OSError as error:
        logger.info("The prepared weights of %s could not be kept (%s).", model.name, error.strerror)
    return made


def _keep(path: Path, arrays: Weights) -> None:
    """Other processes may be reading or writing the same file, so it appears whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(path)
