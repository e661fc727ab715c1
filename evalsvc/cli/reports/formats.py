"""`--format`."""

import json
from enum import StrEnum
from typing import Annotated

import typer


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    JUNIT = "junit"


FormatOption = Annotated[
    Format, typer.Option("--format", help="The report's form: markdown is for a pull request, and junit for CI.")
]


def print_json(report: object) -> None:
    """Escapes keep the users' text whole, and keep a terminal or a CI runner from acting on it."""
    print(json.dumps(report, indent=2).replace("##", r"#\u0023"), flush=True)
