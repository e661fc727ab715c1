"""What scoring costs at the judge."""

from dataclasses import dataclass


@dataclass
class Usage:
    judge_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    embedding_tokens: int = 0
    cells_reused: int = 0

    @property
    def judge_tokens(self) -> int:
        """What a budget counts."""
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count - getattr(other, name) for name, count in vars(self).items()})
