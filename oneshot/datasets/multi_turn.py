"""Reads a row whose `user_input` is a whole conversation, as Ragas's `MultiTurnSample` writes it."""

from typing import Any

from evalsvc.scoring.conversation import HISTORY, USER, as_history
from oneshot.datasets.columns import folded
from oneshot.datasets.problems import Fault

NOT_MESSAGES = "must be a string, but is a list; give its text, or messages that each have a `role` and a `content`"


def last_turn(fields: dict[str, Any]) -> dict[str, Any]:
    """The row as its last question, with the answer to it and the turns before. Its own `response` comes first."""
    messages = as_history(fields["user_input"])
    if not messages:
        raise Fault(NOT_MESSAGES)
    asked = [position for position, message in enumerate(messages) if message.role == USER]
    if not asked:
        raise Fault("is a conversation with no message from the user; add the question")
    earlier, (question, *answers) = messages[: asked[-1]], messages[asked[-1] :]
    turn = fields | {"user_input": question.content}
    if fields.get("response") is None:
        # An agent may say "Let me look" before it calls a tool, or never answer at all.
        turn["response"] = answers[-1].content if answers else ""
    if earlier:
        name = next((name for name in fields if folded(name) == HISTORY), HISTORY)
        if fields.get(name):
            raise Fault(f"is a conversation, and the row has a `{HISTORY}` too; remove or rename that column")
        turn[name] = [message._asdict() for message in earlier]
    return turn
