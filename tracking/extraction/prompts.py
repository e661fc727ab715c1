"""Takes the wrapping off what was sent to a model and what it sent back."""

import re
from dataclasses import replace

from tracking.extraction.calls import last_prompted
from tracking.extraction.loss import Limit
from tracking.extraction.messages import ASSISTANT
from tracking.extraction.payloads import named_answer, named_question
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.steps import Found, Kind
from tracking.extraction.tree import Tree
from tracking.extraction.values import decoded

LABELLED_QUESTION = re.compile(r"^[ \t]*(?:user )?(?:question|query): *(\S.*)", re.IGNORECASE | re.MULTILINE)
QUESTION_LABEL = re.compile(r"^(?:user )?(?:question|query): *\Z", re.IGNORECASE | re.MULTILINE)
# DSPy heads each field of a prompt or a reply in this way.
DSPY_FIELD = re.compile(r"^\[\[ ## (\w+) ## \]\]", re.MULTILINE)
DSPY_CLOSING = "\n\nRespond with the corresponding output fields"


def question_in_prompt(tree: Tree, prompt: Found[str]) -> Found[str]:
    """The user's words, where a prompt of several lines is a template around them."""
    if "\n" not in prompt.value.strip():
        return prompt
    search = _first_search(tree)
    if search and _stands_apart(search.value.strip(), prompt.value):
        return search
    labelled = LABELLED_QUESTION.findall(prompt.value)
    question = named_question(_dspy_fields(prompt.value)) or (labelled[-1].strip() if labelled else prompt.value)
    return replace(prompt, value=question.partition(DSPY_CLOSING)[0])


def contexts_in_prompt(tree: Tree, question: str, limit: Limit) -> list[Found[list[str]]]:
    """What the answering call was given, but for the question and the model's own turns, which are no evidence."""
    call = last_prompted(tree)
    if not call or not call.prompt:
        return []
    messages = [message for message in call.prompt.value if message.role != ASSISTANT]
    texts = [text for message in messages for text in (message.text, message.results) if text]
    # One that was cut keeps its length, by which it is known.
    texts = [text if limit.cut(text) else _without(question, text) for text in texts if not is_placeholder(text)]
    return [Found(texts, call.prompt.span, call.prompt.attribute)]


def _without(question: str, text: str) -> str:
    before, match, after = text.rpartition(question.strip() or "\0")
    if not match or not _stands_apart(match, text):
        return text
    # Where the question could not be told from its template, the documents are in it.
    return text if "\n" in match and not (before + after).strip() else (QUESTION_LABEL.sub("", before) + after).strip()


def answer_in_reply(reply: Found[str]) -> Found[str]:
    """The answer's own field, where the reply is structured."""
    fields = _dspy_fields(reply.value) or decoded(reply.value)
    answer = named_answer(fields) if isinstance(fields, dict) else None
    return replace(reply, value=answer or reply.value)


def _first_search(tree: Tree) -> Found[str] | None:
    searches = tree.outermost(step for step in tree.of_kind(Kind.RETRIEVER, Kind.EMBEDDING) if step.question)
    return searches[0].question if searches else None


def _stands_apart(words: str, prompt: str) -> bool:
    """Whether the words fill a line, a label or a tag of their own. Otherwise they may be just keywords."""
    before, match, after = prompt.rpartition(words)
    return bool(match) and before.rstrip(" ")[-1:] in '\n:>"' and after.lstrip(" ")[:1] in '\r\n<"'


def _dspy_fields(text: str) -> dict[str, str]:
    pieces = DSPY_FIELD.split(text)
    return {name: value.strip() for name, value in zip(pieces[1::2], pieces[2::2], strict=True)}
