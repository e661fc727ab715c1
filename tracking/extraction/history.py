"""Finds what the user and the app had said to each other before a query, where its own spans record that."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from evalsvc.scoring.reasoning import without_reasoning
from evalsvc.scoring.text import storable
from tracking.extraction.calls import MAX_CALLS, main_calls, main_steps
from tracking.extraction.dialogue import trace_question
from tracking.extraction.messages import ASSISTANT, OTHER, USER, SpanMessage
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.prompts import LABELLED_QUESTION
from tracking.extraction.query import History
from tracking.extraction.steps import Found, Kind, Step, find
from tracking.extraction.transcripts import chat_in, named_history, transcript
from tracking.extraction.tree import Tree
from tracking.extraction.values import decoded

# How much is stored and shown. `scoring/conversation/standalone.py` bounds what the judge reads, as for a job.
MAX_MESSAGES = 10
MAX_MESSAGE_CHARS = 4_000
CUT = " … "

PASTED_DOCUMENTS = re.compile(
    r"[\s#<\[]*(?:retrieved |relevant )?(?:context|documents?|sources|passages)[:>\]\n]", re.IGNORECASE
)
# As the last words of a system message, this says what the messages after it are.
ANNOUNCES_EXAMPLES = re.compile(r"\bexamples\b[^.\n]{0,80}[.:]?\s*\Z", re.IGNORECASE)
# Unlike a rewritten question, keywords or a label, a reply to a person has a full stop somewhere.
STATEMENT = re.compile(r"[.!](?:\s|\Z)|[\u3002\uff01]")


def history_of(tree: Tree, question: str) -> Found[History] | None:
    """Empty only where the app states that there is none."""
    for step in tree.steps:
        if stated := find(step.span, transcript, "evalsvc.history"):
            return Found(bounded(_without_question(stated.value, question)), stated.span, stated.attribute)
    # What the app was given comes before what it gave a model, which may be dressed in templates and examples.
    found = _in_chains(tree, question) or _in_prompts(tree, question)
    history = bounded(found.value) if found else []
    return Found(history, found.span, found.attribute) if found and history else None


def bounded(messages: Sequence[SpanMessage]) -> History:
    """The newest words of the user and the app, fit to be stored."""
    history: History = []
    for message, following in pairwise([*messages, SpanMessage(USER, None)]):
        if message.role == OTHER or message.example or (message.role == ASSISTANT and following.results):
            continue
        said = (without_reasoning(message.text or "") if message.role == ASSISTANT else message.text) or ""
        if said.strip() and not is_placeholder(said):
            history.append({"role": message.role, "content": storable(_shortened(said))})
    return history[-MAX_MESSAGES:]


def _shortened(text: str) -> str:
    """The middle goes, since a reply to a long answer is often to its last sentence."""
    half = (MAX_MESSAGE_CHARS - len(CUT)) // 2
    return text if len(text) <= MAX_MESSAGE_CHARS else text[:half] + CUT + text[-half:]


def _without_question(messages: list[SpanMessage], question: str) -> list[SpanMessage]:
    """Many apps add the new message to the history before they answer it."""
    is_last = messages and messages[-1].role == USER and (messages[-1].text or "").strip() == question.strip()
    return messages[:-1] if is_last else messages


def _in_chains(tree: Tree, question: str) -> Found[list[SpanMessage]] | None:
    # An agent's input is a prompt, which the spans of its calls record better, if there are any.
    has_prompts = any(call.prompt for call in tree.of_kind(Kind.LLM))
    chains = [step for step in main_steps(tree, Kind.CHAIN) if step.question and not (step.prompted and has_prompts)]
    outermost = [*filter(None, [trace_question(tree), *(step.question for step in tree.outermost(chains))])]
    inner = [step.question for step in chains[:MAX_CALLS] if step.question and step.question not in outermost]
    for given in [*outermost, *inner][:MAX_CALLS]:
        payload = decoded(given.span.attributes.get(given.attribute))
        if (named := named_history(payload)) is not None:
            return Found(_without_question(named, question), given.span, given.attribute)
        # The messages of an inner chain may be a prompt, or an agent's own rounds.
        if given in outermost and (earlier := _before(chat_in(payload), question)):
            return Found(earlier, given.span, given.attribute)
    return None


def _in_prompts(tree: Tree, question: str) -> Found[list[SpanMessage]] | None:
    calls = [call for call in main_calls(tree)[:MAX_CALLS] if call.prompt]
    for call in reversed(calls):
        if not call.prompt or _goes_on_from(call, calls) or _announces_examples(call.prompt.value):
            continue
        earlier = _before(call.prompt.value, question)
        replies = [message.text for message in earlier if message.role == ASSISTANT and message.text]
        # The calls ahead of the answer rewrite or route, and are often shown examples of that.
        is_chat = call is calls[-1] or any(STATEMENT.search(reply) and decoded(reply) == reply for reply in replies)
        if is_chat and any(message.role == USER and message.text for message in earlier):
            return replace(call.prompt, value=earlier)
    return None


def _goes_on_from(call: Step, calls: list[Step]) -> bool:
    """Whether it is given an earlier call's reply as a turn, as in an agent's next round."""
    replies = {each.answer.value for each in calls if each.answer and each.span.end_ns <= call.span.start_ns}
    messages = call.prompt.value if call.prompt else []
    return any(message.role == ASSISTANT and message.text in replies for message in messages)


def _announces_examples(prompt: list[SpanMessage]) -> bool:
    return any(message.role == OTHER and ANNOUNCES_EXAMPLES.search(message.text or "") for message in prompt[:1])


def _before(chat: list[SpanMessage], question: str) -> list[SpanMessage]:
    """The messages ahead of the one that asks the question, if the app had spoken by then."""
    question = question.strip()
    asking = [place for place, message in enumerate(chat) if message.role == USER and message.text]
    if not asking:
        return []
    # Where none holds the question, the model was given it in other words.
    now = next((place for place in reversed(asking) if question in (chat[place].text or "")), asking[-1])
    earlier = [message for message in chat[:now] if not message.example]
    if not any(message.role == ASSISTANT and message.text for message in earlier):
        return []
    lead, found, trail = (chat[now].text or "").rpartition(question or "\0")
    template = (lead, trail) if found else ("", "")
    return [
        message._replace(text=_users_words(message.text, *template)) if message.role == USER else message
        for message in earlier
    ]


def _users_words(text: str | None, lead: str, trail: str) -> str | None:
    """An earlier message without the documents. `lead` and `trail` are what this turn's template puts around it."""
    if not text:
        return None
    if "\n" in text.strip():
        label, closing = lead.strip().rpartition("\n")[2], trail.strip().partition("\n")[0]
        said = text.rpartition(label)[2] if label else text
        said = said.partition(closing)[0] if closing else said
        if said != text:
            return said.strip()
        if labelled := LABELLED_QUESTION.findall(text):
            return str(labelled[-1]).strip()
        if lead.strip() and lead.endswith("\n\n") and "\n\n" in text.strip():
            return text.strip().rpartition("\n\n")[2]
    return None if PASTED_DOCUMENTS.match(text) else text
