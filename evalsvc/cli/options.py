"""Reads the options that take more than a plain value."""

import json
import tomllib
from pathlib import Path
from typing import Any

from evalsvc.cli.errors import CommandError
from evalsvc.params import typed_param
from evalsvc.scoring.text import storable
from evalsvc_sdk.text import harmless


def names(given: str | None) -> list[str] | None:
    """Those between the commas, or None if there are none."""
    return [name for part in storable(given or "").split(",") if (name := part.strip())] or None


def pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in given or ():
        name, equals, value = storable(text).partition("=")
        if not (equals and name.strip()):
            raise CommandError(f"{flag} takes NAME=VALUE, not {text!r}.")
        if found.setdefault(name.strip(), value) != value:
            raise CommandError(f"{flag} gives {name!r} twice.")
    return found


def params(given: list[str] | None) -> dict[str, Any]:
    return {name: typed_param(text) for name, text in pairs("--param", given).items()}


def definitions(path: Path | None) -> dict[str, Any]:
    """The service checks what is in each table."""
    if path is None:
        return {}
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
        json.dumps(document)  # TOML has dates, which no field takes.
    except OSError as error:
        raise CommandError(harmless(f"Cannot read {path}: {error.strerror}.")) from None
    except (ValueError, TypeError, RecursionError) as error:
        raise CommandError(harmless(f"{path} is not a TOML file of metrics: {error}")) from None
    metrics = document.pop("metrics", None)
    if document or not metrics or not isinstance(metrics, dict):
        raise CommandError(harmless(f"{path} must hold a table [metrics.NAME] for each metric, and nothing else."))
    return metrics
