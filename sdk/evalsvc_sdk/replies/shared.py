"""What belongs to neither jobs nor tracks alone."""

from typing import TypedDict

Param = str | int | float | bool


class Project(TypedDict):
    project_uid: str
    name: str
    role: str


class Message(TypedDict):
    role: str
    content: str


class Judge(TypedDict):
    kind: str
    model: str
    embedding_model: str


class NamedJudge(TypedDict):
    name: str
    kind: str
    model: str
    default: bool


class Usage(TypedDict):
    judge_calls: int
    prompt_tokens: int
    completion_tokens: int
    embedding_tokens: int
    cells_reused: int


class Problem(TypedDict, total=False):
    """One fault in a refused request: at a `line` and `column` of the dataset, or in a `field` of the request."""

    message: str
    line: int | None
    column: str | None
    field: str | None
