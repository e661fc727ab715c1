"""What the app returned, as columns, and how those join the columns of the data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evalsvc_sdk._documents import as_id, find_id, find_text
from evalsvc_sdk.experiments.calls import describe
from evalsvc_sdk.experiments.values import Columns, fields_of, folded, plain, records_of

RESPONSE, CONTEXTS, IDS = "response", "retrieved_contexts", "retrieved_context_ids"
LATENCY, ERROR = "latency_ms", "app_error"
SHORT_NAMES = {"answer": RESPONSE, "contexts": CONTEXTS, "context": CONTEXTS, "ids": IDS, "context_ids": IDS}
# An app does not get to say what it should have answered.
DATA_ONLY = ("user_input", "reference", "reference_context_ids", "answerable", "history", LATENCY, ERROR)
# The service would refuse the whole upload for one row with more.
MAX_CONTEXTS = 1000


class UnusableAnswerError(Exception):
    """The app returned something that cannot be scored."""


@dataclass(frozen=True)
class Answer:
    latency_ms: float
    columns: Columns = field(default_factory=dict)
    error: BaseException | None = None


def columns_of(returned: object) -> Columns:
    """Raises `UnusableAnswerError`, so that one odd value costs its own row and not the upload."""
    if returned is None:
        raise ValueError("The app returned None.")
    given = _under_our_names(fields_of(returned) or {})
    if not given.keys() & {RESPONSE, CONTEXTS, IDS}:
        if (text := find_text(returned)) is None:
            raise _unusable("The app must return a string, or a dict with `response`, `contexts` or `ids`", returned)
        return {RESPONSE: text}
    columns = {name: plain(value) for name, value in given.items() if name not in (RESPONSE, CONTEXTS, IDS)}
    if RESPONSE in given:
        columns[RESPONSE] = "" if given[RESPONSE] is None else _text(given[RESPONSE], "The response")
    if CONTEXTS in given:
        columns |= _contexts(_listed(given[CONTEXTS]))
    if given.get(IDS) is not None:
        columns[IDS] = [_id(each) for each in _listed(given[IDS])]
    return columns


def answered_rows(questions: Sequence[Columns], answers: Sequence[Answer]) -> list[Columns]:
    """A row without an answer gets an empty one, which the service holds against the app."""
    blanks = _blanks(answers)
    # The data may hold an earlier run's output, which must not be scored as this one's.
    replaced = {RESPONSE, LATENCY, ERROR, *((CONTEXTS, IDS) if replaces_retrieval(answers) else ())}
    kept = [{name: value for name, value in row.items() if folded(name) not in replaced} for row in questions]
    taken = {*DATA_ONLY, *(folded(name) for row in kept for name in row)}
    rows = []
    for question, answer in zip(kept, answers, strict=True):
        own = {f"app.{name}" if folded(name) in taken else name: value for name, value in answer.columns.items()}
        failure = {RESPONSE: "", ERROR: describe(answer.error)} if answer.error is not None else {}
        if own.get(CONTEXTS) and IDS in blanks:
            # Documents came, so an empty list of ids would be untrue.
            own.setdefault(IDS, None)
        rows.append(question | blanks | own | {LATENCY: answer.latency_ms} | failure)
    return rows


def replaces_retrieval(answers: Sequence[Answer]) -> bool:
    return not _blanks(answers).keys().isdisjoint((CONTEXTS, IDS))


def _blanks(answers: Sequence[Answer]) -> Columns:
    """An empty value for each kind of output that the app gave on any row."""
    blanks: Columns = {RESPONSE: "", CONTEXTS: [], IDS: []}
    given = {name for answer in answers for name in answer.columns}
    if not given:
        return blanks
    if CONTEXTS in given and not any(answer.columns.get(CONTEXTS) for answer in answers):
        # An app that never found a document had no chance to show that its documents have ids.
        given.add(IDS)
    return {name: blank for name, blank in blanks.items() if name in given}


def _under_our_names(fields: Mapping[Any, Any]) -> Columns:
    """A short name stays as it is where the full one is there too."""
    named: Columns = {}
    written = {folded(name) for name in fields}
    for name, value in fields.items():
        ours = SHORT_NAMES.get(folded(name), folded(name))
        is_free = ours not in named and (ours == folded(name) or ours not in written)
        named[ours if ours in (RESPONSE, CONTEXTS, IDS) and is_free else str(name)] = value
    return named


def _contexts(documents: Sequence[object]) -> Columns:
    if len(documents) > MAX_CONTEXTS:
        raise UnusableAnswerError(f"The app returned {len(documents)} contexts, over the limit of {MAX_CONTEXTS}.")
    texts, ids = [_text(each, "A context") for each in documents], [find_id(each) for each in documents]
    return {CONTEXTS: texts} | ({IDS: ids} if ids and None not in ids else {})


def _listed(value: object) -> list[object]:
    if value is None:
        return []
    if (records := records_of(value)) is not None:
        return list(records)
    if isinstance(value, set | frozenset) and len(value) > 1:
        raise _unusable("Contexts and ids must come in ranked order, which a set does not keep", value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes) and find_text(value) is None:
        return list(value)
    return [value]


def _text(value: object, what: str) -> str:
    if (text := find_text(value)) is None:
        raise _unusable(f"{what} must be a string, or hold one as `text`, `content` or `page_content`", value)
    return text


def _id(value: object) -> str:
    if (text := as_id(value)) is None:
        raise _unusable("An id must be a string or an integer", value)
    return text


def _unusable(rule: str, value: object) -> UnusableAnswerError:
    return UnusableAnswerError(f"{rule}, and got {value!r:.300}")
