"""The ways in which a judge fails, sorted by what the caller should do next."""

from evalsvc.scoring.cells import NullReason


class CellError(Exception):
    """One cell cannot be scored. The others go on."""

    def __init__(self, reason: NullReason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class JudgeUnavailableError(Exception):
    """Nothing can be scored for now. The message is for the operator, and holds no key and no user's text."""


class JudgeOutageError(JudgeUnavailableError):
    """The judge does not answer. Waiting may be enough."""


class JudgeRefusedError(JudgeUnavailableError):
    """Our key, model or quota is refused, or the embedded models cannot be had. Someone has to act."""
