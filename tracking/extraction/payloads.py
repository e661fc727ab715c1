"""Finds the question or the answer in whatever a step was given or returned."""

import re
from typing import Any

from tracking.extraction.messages import last_answer, last_question, messages_in
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.values import MAX_DEPTH, decoded, text

# In each list, the likeliest name comes first.
QUESTION_KEYS = """
    question user_input user_question user_query user_message user_msg input query query_str str_or_query_bundle
    message messages new_message user_prompt prompt input_text q task inputs contents text
""".split()
ANSWER_KEYS = """
    answer final_answer final_output response response_txt output_text output result generation completion reply
    answers replies messages message choices generations candidates content text outputs raw data
""".split()

# Keys whose values are never the user's words or the app's answer.
ASIDE = re.compile(r"history|context|document|source|meta|config|system|instruction|filter|status|error|usage|_id$")
# What instrumentors write for an object that they cannot serialize.
PYTHON_REPR = re.compile(r"<[\w.]+( object\b.*|\(.*\))?>|[A-Z]\w*\(\s*\w+=.*\)", re.DOTALL)
JSON_OPENING = re.compile(r"[\[{][\[{\s]*['\"]")


def prose(value: Any) -> str | None:
    """A text, unless it is an object's repr or JSON that a limit on length has cut short."""
    # A placeholder such as `<masked>` goes on, to be known for what it is.
    if not text(value) or (PYTHON_REPR.fullmatch(value) and not is_placeholder(value)):
        return None
    return None if JSON_OPENING.match(value) and decoded(value) == value else value


def question_in(value: Any) -> str | None:
    value = decoded(value)
    return named_question(value) or _likeliest_argument(value)


def answer_in(value: Any) -> str | None:
    match value := decoded(value):
        # A function that returns its sources beside its answer.
        case [str(answer), list() | dict(), *_] if not messages_in(value):
            return prose(answer)
        case dict() if len(value) == 1 and not ASIDE.search(key := next(iter(value))):
            return named_answer(value) or prose(value[key])
    return named_answer(value)


def named_question(value: Any, depth: int = 0) -> str | None:
    """A bare text, the user's last message, or what a telling key holds."""
    if depth > MAX_DEPTH:
        return None
    if messages := messages_in(value):
        return last_question(messages)
    if isinstance(value, list):
        inner = [item for item in value if isinstance(item, dict | list)]
    elif isinstance(value, dict):
        inner = _likely_values(value, QUESTION_KEYS)
    else:
        return prose(value)
    return next(filter(None, (named_question(item, depth + 1) for item in inner)), None)


def named_answer(value: Any, depth: int = 0) -> str | None:
    """A bare text, the assistant's last message, or what a telling key holds."""
    if depth > MAX_DEPTH:
        return None
    if messages := messages_in(value):
        return last_answer(messages)
    if isinstance(value, list):
        # Under a key such as `choices` these are alternatives. A list on its own is more likely documents.
        inner = value[:1] if depth else []
    elif isinstance(value, dict):
        inner = _likely_values(value, ANSWER_KEYS)
    else:
        return prose(value)
    return next(filter(None, (named_answer(item, depth + 1) for item in inner)), None)


def _likely_values(fields: dict[str, Any], keys: list[str]) -> list[Any]:
    """The values of the telling keys, then the other objects as one, since pipelines key their data by component."""
    others = [value for key, value in fields.items() if key not in keys and not ASIDE.search(key)]
    merged = {key: value for other in others if isinstance(other, dict) for key, value in other.items()}
    return [fields[key] for key in keys if key in fields] + ([merged] if merged else [])


def _likeliest_argument(value: Any) -> str | None:
    """Where no name tells, the first argument that reads like a sentence, or else the only text."""
    match value:
        case {"args": list(positional), "kwargs": dict(named)}:
            if question := named_question(positional):
                return question
        case dict(named):
            positional = []
        case list(positional) if not messages_in(positional):
            named = {}
        case _:
            return None
    arguments = positional + [argument for key, argument in named.items() if not ASIDE.search(key)]
    texts = list(filter(None, map(prose, arguments)))
    sentences = [candidate for candidate in texts if " " in candidate or candidate.endswith(("?", "\uff1f"))]
    return next(iter(sentences), texts[0] if len(texts) == 1 else None)
