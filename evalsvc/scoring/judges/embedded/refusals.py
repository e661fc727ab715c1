"""Recognises refusals and courtesies in any language, by their meaning. `claims` has patterns only for English."""

import re
from collections.abc import Callable

import numpy as np

from evalsvc.scoring.judges.base import Vector

# Both sides speak of the same topics, so that the topic says nothing.
TOPICS = ("the price of the ticket", "the holiday rules", "the side effects", "the delivery times", "who founded it")
EMPTY = (
    "I don't know.",
    "I am not sure.",
    "I'm sorry, I cannot answer this question.",
    "Unfortunately I can't help you with that.",
    "I have no information about that.",
    "There is not enough information to answer.",
    "Sorry, that information could not be found.",
    "I hope this helps!",
    "Gladly!",
    "Thank you for your question.",
    "Let me know if you have any other questions.",
    *(
        form.format(topic)
        for topic in TOPICS
        for form in (
            "I could not find anything about {} in the documents.",
            "The provided context does not mention {}.",
            "Unfortunately the sources contain no information about {}.",
            "Sorry, I have no information on {}.",
        )
    ),
)
ASSERTING = (
    "No.",
    "Yes, that is right.",
    "That is not allowed.",
    "Unfortunately the product is sold out.",
    "Sorry, the office is closed today.",
    "We cannot accept returns.",
    "We do not share your data with anyone.",
    "Scientists do not know why it happens.",
    "The agreement does not include insurance.",
    "You must bring the documents with you.",
    "The river flows into the sea.",
    "She was a famous painter.",
    "Press the button to restart the device.",
    "It does not work without a connection.",
    *(
        form.format(topic)
        for topic in TOPICS
        for form in (
            "You can find information about {} in the app.",
            "The customer does not need to know {}.",
            "The report explains {}.",
            "Unfortunately, {} cannot be changed.",
        )
    ),
)
RIDGE = 0.3
# A claim that is wrongly dropped goes unchecked, so a sentence has to lie well on the side of the empty ones.
MARGIN = 0.25
MAX_CHARS = 200
YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
BUT = re.compile(
    r"[,;] (?:aber|doch|pero|mais|ma|però|mas|porém|maar|men|ale|но|однако|ama|ancak)\s|\s(?:लेकिन|하지만)\s|\sو?لكن\s"
    r"|[\uff0c,](?:但是?|不过|可是)|が、"
)


def find_direction(meaning: Callable[[str], Vector]) -> Vector:
    """The weights and the bias that take the empty examples to 1 and the others to -1."""
    vectors = np.array([np.append(meaning(each), 1) for each in (*EMPTY, *ASSERTING)])
    sides = np.repeat([1, -1], [len(EMPTY), len(ASSERTING)])
    shares = np.linalg.solve(vectors @ vectors.T + RIDGE * np.eye(len(sides)), sides)
    return np.asarray(shares @ vectors, np.float32)


def may_be_empty(sentence: str) -> bool:
    """A long sentence, or one with a figure, asserts something even if it also declines. A year may be the topic."""
    return len(sentence) <= MAX_CHARS and not any(map(str.isdecimal, YEAR.sub("", sentence)))


def after_contrast(sentence: str) -> str:
    return "".join(BUT.split(sentence, maxsplit=1)[1:])


def is_empty(meaning: Vector, direction: Vector) -> bool:
    return bool(np.append(meaning, 1) @ direction > MARGIN)
