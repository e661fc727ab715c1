"""Notices what a sender's limits took from a trace, so that the app is not blamed for it."""

import json
import re
from collections.abc import Iterator

from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.steps import Kind, Step
from tracking.extraction.tree import Tree

# A shorter limit would leave nothing to read, and shorter texts are often of one length by chance.
MIN_LIMIT = 50
JSON_OPENING = re.compile(r'[\[{\s]*"')
MARKED_AS_CUT = re.compile(
    r"[\[<(][\W\d]{0,12}(?:(?:output|content|text|value|message|string|more|char\w*|bytes|tokens|lines) ){0,2}"
    r"truncated[^\n]{0,40}[\]>)]\W{0,3}\Z",
    re.IGNORECASE,
)
# A limit in bytes may have to stop short of a character that takes up to four.
SPLIT_CHARACTER = 3

LENGTH_ADVICE = (
    "Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT or OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT, or the Collector's limit."
)
CUT_CONTEXTS = (
    "The documents were cut short on their way here, so the answer was not checked against them. " + LENGTH_ADVICE
)
CUT_DIALOGUE = "The question or the answer was cut short on its way here. " + LENGTH_ADVICE
MARKED = "A text ends in a note that it was truncated. If the tracer did that, raise its limit on length."
DROPPED = "A search's span lost attributes, and so perhaps documents. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT."
HIDDEN = "Some documents were masked, so the answer could be checked only against the rest."


class Limit:
    """OTLP does not say that a value was cut. But none is longer than the limit, and JSON that reaches it is broken."""

    def __init__(self, tree: Tree) -> None:
        self._characters: set[int] = set()
        self._bytes: set[int] = set()
        texts = [(step, value) for step in tree.steps for value in _texts(step)]
        for value in (*_cut_json(texts), *_cut_prompts(texts)):
            self._characters.add(len(value))
            self._bytes.add(_size(value))

    def cut(self, text: str) -> bool:
        if len(text) in self._characters:
            return True
        slack = 0 if text.isascii() else SPLIT_CHARACTER
        return bool(self._bytes) and not self._bytes.isdisjoint(range(_size(text) - slack, _size(text) + slack + 1))

    def cut_the_output_of(self, step: Step) -> bool:
        """Whether a search's documents were in JSON that can no longer be read."""
        return not step.documents and step.searches and bool(step.result and self.cut(step.result.value))


def loss_of(limit: Limit, searches: list[Step], contexts: list[str], dialogue: list[str]) -> str | None:
    """The gravest loss among what a query is judged on."""
    if any(map(limit.cut, contexts)) or any(map(limit.cut_the_output_of, searches)):
        return CUT_CONTEXTS
    if any(map(limit.cut, dialogue)):
        return CUT_DIALOGUE
    if any(MARKED_AS_CUT.search(text[-80:]) for text in contexts + dialogue):
        return MARKED
    if any(step.span.dropped_attributes and step.documents and _is_flattened(step) for step in searches):
        return DROPPED
    hidden = list(map(is_placeholder, contexts))
    masked_search = any(step.hidden and (step.masks_documents or not step.documents) for step in searches)
    return HIDDEN if not all(hidden) and (any(hidden) or masked_search) else None


def _is_flattened(step: Step) -> bool:
    return step.documents is not None and step.documents.attribute not in step.span.attributes


def _cut_json(texts: list[tuple[Step, str]]) -> Iterator[str]:
    """JSON that breaks off, where its tracer sent nothing longer. Otherwise the app or the model broke it."""
    longest: dict[str, int] = {}
    largest: dict[str, int] = {}
    for step, value in texts:
        scope = step.span.scope
        longest[scope] = max(longest.get(scope, 0), len(value))
        largest[scope] = max(largest.get(scope, 0), _size(value))
    for step, value in texts:
        scope = step.span.scope
        reaches = len(value) == longest[scope] or _size(value) >= largest[scope] - SPLIT_CHARACTER
        if reaches and _is_cut_json(value, step):
            yield value


def _cut_prompts(texts: list[tuple[Step, str]]) -> set[str]:
    """Equal chunks are of one length too, but a prompt or an output around one is longer unless it was cut."""
    longest = max((len(value) for _, value in texts), default=0)
    reaching = [(step.kind in (Kind.LLM, Kind.CHAIN), value) for step, value in texts if len(value) == longest]
    found = {value for wraps, value in reaching if not wraps}
    wrappers = {value for _, value in reaching} - found
    if not (found and wrappers):
        return set()
    # A text that holds a document's start after words of its own has no room for the end.
    opening = min(found)[:MIN_LIMIT]
    holds = any(value.find(opening) > 0 for value in wrappers)
    dotted = all(value.endswith("...") for value in wrappers)
    return wrappers if holds or dotted or _is_round(longest) else set()


def _texts(step: Step) -> list[str]:
    # A stack trace may be under another limit.
    events = [event.attributes for event in step.span.events if event.name != "exception"]
    values = [value for attributes in (step.span.attributes, *events) for value in attributes.values()]
    values += [item for value in values if isinstance(value, list) for item in value]
    return [value for value in values if isinstance(value, str) and len(value) >= MIN_LIMIT]


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _is_round(length: int) -> bool:
    """As limits are: 1,000, 1,024 or 4,095."""
    return length > MIN_LIMIT and (length % 50 == 0 or length % 64 in (0, 63))


def _is_cut_json(text: str, step: Step) -> bool:
    # A passage may well begin inside a quotation, or be a chunk of a JSON file.
    if not JSON_OPENING.match(text) or (text.startswith('"') and step.kind is not Kind.CHAIN):
        return False
    if step.documents and any(document.text == text for document in step.documents.value):
        return False
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated") or (error.msg != "Extra data" and error.pos >= len(text) - 6)
    except (ValueError, RecursionError):
        pass
    return False
