"""Judges a turn in its conversation: its history, the question that it really asks, small talk and repeats."""

from evalsvc.scoring.conversation.history import (
    ASSISTANT,
    HISTORY,
    REWRITE,
    USER,
    FollowUp,
    History,
    Message,
    as_history,
    before_turn,
    history_in,
)

__all__ = [
    "ASSISTANT",
    "HISTORY",
    "REWRITE",
    "USER",
    "FollowUp",
    "History",
    "Message",
    "as_history",
    "before_turn",
    "history_in",
]
