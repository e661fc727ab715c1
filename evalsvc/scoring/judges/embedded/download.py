"""Finds the models' files, in the operator's folder or in Hugging Face's cache, and checks them."""

import hashlib
import shlex
from functools import cache
from pathlib import Path

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

from evalsvc.scoring.config import JudgeConfig
from evalsvc.scoring.errors import JudgeRefusedError
from evalsvc.scoring.judges.embedded.catalog import EMBEDDING, ENTAILMENT, RELEVANCE, File, Model

CONNECT_SECONDS = 15


def ensure_models(config: JudgeConfig) -> None:
    """Have ready the models that this configuration needs, or raise `JudgeRefusedError`."""
    judge_models = [] if config.chat else [ENTAILMENT, RELEVANCE]
    embedding_models = [] if config.embeddings else [EMBEDDING]
    for model in judge_models + embedding_models:
        fetch(model, model.tokenizer, config.model_dir)
        fetch(model, model.weights, config.model_dir)


def fetch(model: Model, file: File, model_dir: Path | None) -> Path:
    """Return the path of a checked file. Only a file that is not in the cache causes a request."""
    try:
        path = _find_in_folder(model, file, model_dir) if model_dir else _cached(model, file) or _download(model, file)
        digest = _digest(path, path.stat().st_ctime_ns)
    except OSError as error:
        raise JudgeRefusedError(f"A file of {model.name} cannot be read: {error}.") from error
    if digest != file.sha256:
        raise JudgeRefusedError(
            f"{path} is damaged or belongs to another version of the model. "
            f"Replace it with: {_download_command(model, model_dir)} --force-download"
        )
    return path


@cache
def _digest(path: Path, changed_at: int) -> str:
    """A file is checked before a job and again when it is loaded, and need not be read for both."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _find_in_folder(model: Model, file: File, model_dir: Path) -> Path:
    """The folder holds the models under their names, or is a copy of Hugging Face's cache."""
    plain = model_dir / model.name / file.name
    path = plain if plain.is_file() else _cached(model, file, model_dir)
    if path is None:
        raise JudgeRefusedError(
            f"EVALSVC_MODEL_DIR is set, but {plain} is missing. Unset it to have the models downloaded, "
            f"or add this one with: {_download_command(model, model_dir)}"
        )
    return path


def _cached(model: Model, file: File, cache_dir: Path | None = None) -> Path | None:
    found = try_to_load_from_cache(model.name, file.name, cache_dir=cache_dir, revision=model.revision)
    return Path(found) if isinstance(found, str) else None


def _download(model: Model, file: File) -> Path:
    try:
        # The download itself retries for minutes when there is no network. This request fails at once.
        get_hf_file_metadata(hf_hub_url(model.name, file.name, revision=model.revision), timeout=CONNECT_SECONDS)
        return Path(hf_hub_download(model.name, file.name, revision=model.revision))
    except Exception as error:  # The hub's errors, its HTTP client's and the disk's have no narrower base.
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise JudgeRefusedError(
            f"{model.name} could not be downloaded from Hugging Face ({cause}). Connect to the internet once and "
            "try again, or copy the models from another machine and name their folder in EVALSVC_MODEL_DIR "
            "(see docs/embedded-judge.md). To use a provider instead, set EVALSVC_JUDGE_MODEL and "
            "EVALSVC_EMBEDDING_MODEL."
        ) from error


def _download_command(model: Model, model_dir: Path | None) -> str:
    command = ["hf", "download", model.name, model.weights.name, model.tokenizer.name, "--revision", model.revision]
    return shlex.join([*command, "--local-dir", str(model_dir / model.name)] if model_dir else command)
