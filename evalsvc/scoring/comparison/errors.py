"""What stops runs from being compared."""


class ComparisonError(Exception):
    """The message says why the runs cannot be compared as `option` asks."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option
