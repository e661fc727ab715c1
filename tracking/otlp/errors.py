class RequestError(Exception):
    """A request that would fail again if it were resent."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
