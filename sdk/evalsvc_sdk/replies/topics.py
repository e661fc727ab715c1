"""The server's replies about topics: the rows or queries whose questions mean much the same."""

from typing import Literal, TypedDict

from evalsvc_sdk.replies.groups import GroupFigures


class RepeatedQuestion(TypedDict):
    question: str
    bad_answers: int


class Topic(GroupFigures):
    # What lists and exports take as `topic`.
    topic_id: str
    name: str
    examples: list[str]
    bad_answers: int
    # The commonest, which may be `ok`.
    diagnosis: str | None
    # The metrics on which it is clearly worse than the rest, and whether it clearly has more bad answers.
    worse_on: list[str]
    more_problems: bool
    # Always None in a job.
    trend: Literal["new", "growing"] | None
    # Set if it is clearly worse, and one question drew over half of its bad answers.
    repeated: RepeatedQuestion | None


class Topics(TypedDict):
    status: Literal["pending", "ready"]
    # What holds the work up, if anything does.
    reason: str | None
    # The one with the most bad answers is first.
    topics: list[Topic]
    overall: GroupFigures
    # The questions that fit no topic.
    other: GroupFigures
    left_out: dict[Literal["other", "no_question", "waiting", "unscored"], int]
    placed_by_words: int
