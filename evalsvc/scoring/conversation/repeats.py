"""Knows an app that is a turn behind by its words alone: an answer on the same subject scores as relevant."""

import re

from evalsvc.scoring.conversation import ASSISTANT, USER
from evalsvc.scoring.reasoning import without_reasoning
from evalsvc.scoring.samples import Sample

# "Yes, you can" may well answer two questions in a row.
MIN_WORDS = 6
# Shorter words mostly hold a sentence together, and longer ones differ in their endings.
SHORT_WORD, STEM = 3, 5
WORD = re.compile(r"\w+")
ASKS_AGAIN = re.compile(
    r"\b(?:repeat|again|pardon|confirm|remind|resend|you (?:sure|certain|said|say)|really|right|correct|true"
    r"|once more|one more time|wiederhol\w*|noch ?(?:ein)?mal|r[eé]p[eéèi]t\w*|ripet\w*|otra vez)\b",
    re.IGNORECASE,
)


def repeats_last_answer(sample: Sample) -> bool:
    """Whether the app said just what it had said before, although the user brought up something new."""
    if not sample.history or sample.history[-1].role != ASSISTANT:
        return False
    answer = _words(sample.judged.response or "")
    if len(answer) < MIN_WORDS or answer != _words(without_reasoning(sample.history[-1].content)):
        return False
    asked_before = next((text for role, text in reversed(sample.history) if role == USER), "")
    new = _stems(_words(sample.user_input)) - _stems([*_words(asked_before), *answer])
    return bool(new) and not ASKS_AGAIN.search(sample.user_input)


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def _stems(words: list[str]) -> set[str]:
    return {word[:STEM] for word in words if len(word) > SHORT_WORD}
