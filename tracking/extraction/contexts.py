"""Works out which documents the model was given."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile

from tracking.extraction.calls import RESULT_WORDS, last_prompted, main_calls
from tracking.extraction.messages import USER
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.quoting import quotes, words
from tracking.extraction.steps import Document, Found, Kind, Step
from tracking.extraction.tree import Tree

Batch = Found[list[str]]

SEARCHES = (Kind.RETRIEVER, Kind.RERANKER)
# With no prompt to go by, a text of this length is more likely a passage than a receipt.
PASSAGE_WORDS = 8
MAX_COMPARED = 200


def contexts_of(tree: Tree) -> list[Batch]:
    """The texts of each retrieval, or of the reranking that took its place, in order."""
    batches: list[Batch] = []
    # The batches from here on have not been through a reranker.
    reranked = 0
    prompt = cache(partial(_prompt_words, tree))
    texts_by_id = {document.id: document.text for step in tree.of_kind(Kind.RETRIEVER) for document in _documents(step)}
    for step in _retrievals(tree):
        texts = [document.text or texts_by_id.get(document.id, "") for document in _documents(step)]
        if not step.documents or not all(texts):
            continue
        batch = Found(texts, step.span, step.documents.attribute)
        if step.kind is not Kind.RERANKER:
            batches.append(batch)
            continue
        if batches and reranked == len(batches) and set(texts) <= set(batches[-1].value):
            # Rerankers in a row narrow the same documents further.
            reranked -= 1
        batches[reranked:] = [*(each for each in batches[reranked:] if _went_past(each, texts, prompt)), batch]
        reranked = len(batches)
    if not (any(batch.value for batch in batches) or tree.of_kind(Kind.RETRIEVER)):
        return batches
    return batches + (_tool_results(tree, prompt()) if tree.of_kind(Kind.TOOL) else _untraced_results(tree, batches))


def empty_searches(tree: Tree) -> list[Batch]:
    """The searches that left the model with no document. Empty unless every search is known to have given none."""
    steps = tree.outside(tree.steps, tree.of_kind(Kind.CHECK))
    searches = [
        step for step in steps if step.kind is Kind.RETRIEVER or (step.kind is Kind.RERANKER and step.documents)
    ]
    stand_ins = [step for step in steps if step.documents and step.kind not in SEARCHES]
    # A tool around a retriever only puts its result into words, such as "Nothing found".
    wrappers = {step.span.span_id for step in tree.holding(stand_ins, searches)}
    outcomes: list[Batch | None] = []
    for step in tree.outermost(searches + [step for step in stand_ins if step.span.span_id not in wrappers]):
        outcome = _empty_result(tree, step)
        if outcome and step.kind is Kind.RERANKER:
            # It kept none of what had been found.
            outcomes.clear()
        outcomes.append(outcome)
    return list(filter(None, outcomes)) if all(outcomes) else []


def _empty_result(tree: Tree, search: Step) -> Batch | None:
    if search.documents:
        return None if search.documents.value else Found([], search.span, search.documents.attribute)
    if search.masks_documents:
        return None
    if search.span.failed:
        return Found([], search.span, "status")
    # A retriever that records nothing itself may have passed on what one inside it found.
    inner = [step.documents or step.no_hits for step in tree.within(search) if step.kind is Kind.RETRIEVER]
    if search.no_hits and all(result and not result.value for result in inner):
        return Found([], search.span, search.no_hits.attribute)
    return None


def searches_of(tree: Tree) -> list[Step]:
    """The outermost steps that looked for documents, or that gave some."""
    steps = tree.outside(tree.steps, tree.of_kind(Kind.CHECK))
    steps = [step for step in steps if step.documents or _may_have_found(step)]
    # A function around a retriever may only pass its documents on.
    wrappers = {step.span.span_id for step in tree.holding(steps, steps) if step.kind not in SEARCHES}
    return tree.outermost(step for step in steps if step.span.span_id not in wrappers)


def _may_have_found(step: Step) -> bool:
    if step.searches:
        return bool(step.result or step.hidden)
    return step.kind is Kind.TOOL and bool(step.hidden) and not step.result


def _retrievals(tree: Tree) -> list[Step]:
    """An outer retriever has merged and filtered what the inner ones found, so only the outermost count."""
    steps = [step for step in tree.outside(tree.steps, tree.of_kind(Kind.CHECK)) if step.documents]
    if not any(step.kind is Kind.RETRIEVER for step in steps):
        # With no retriever, the tools and functions that look like a search stand in.
        return tree.outermost(steps)
    searches = tree.outermost(step for step in steps if step.kind in SEARCHES)
    return sorted(searches + _other_sources(tree, tree.outside(steps, searches), searches), key=_order)


def _order(step: Step) -> int:
    """A tool around a retriever follows it."""
    return step.span.start_ns if step.kind in SEARCHES else step.span.end_ns


def _other_sources(tree: Tree, steps: list[Step], searches: list[Step]) -> list[Step]:
    """The tools and functions that found what no retriever did, in time for the model to see it."""
    around = {step.span.span_id for step in tree.holding(steps, searches)}
    # What a wrapper gives as one text is only the retriever's result put into words.
    steps = [
        step
        for step in steps
        if step.span.span_id not in around or (step.kind is Kind.TOOL and len(_documents(step)) > 1)
    ]
    known = [words(document.text) for step in tree.of_kind(*SEARCHES) for document in _documents(step)][:MAX_COMPARED]
    answered_at = max((call.span.end_ns for call in main_calls(tree)), default=math.inf)
    sources = []
    for step in tree.outermost(step for step in steps if not step.span.failed and step.span.start_ns <= answered_at):
        new = [document for document in _documents(step) if _adds_to(known, document.text, step)]
        if step.documents and new:
            sources.append(replace(step, documents=replace(step.documents, value=new)))
    return sources


def _adds_to(known: list[str], text: str, step: Step) -> bool:
    """A function that quotes a document has only formatted it. A tool may have found more beside it."""
    said = words(text)
    repeated = [document for document in known if quotes(said, document)]
    more = len(said.split()) - sum(len(document.split()) for document in repeated)
    return not repeated or (step.kind is Kind.TOOL and len(_documents(step)) == 1 and more >= PASSAGE_WORDS)


def _tool_results(tree: Tree, prompt: str) -> list[Batch]:
    """What other tools told the model, such as the state of an order. An answer may rest on that too."""
    tools = tree.outside(tree.of_kind(Kind.TOOL), tree.of_kind(Kind.CHECK, *SEARCHES))
    tools = [step for step in tools if not step.documents and not step.span.failed]
    searches = (step for step in tree.steps if step.documents or step.kind in SEARCHES)
    around = {step.span.span_id for step in tree.holding(tools, searches)}
    results = [step.result for step in tree.outermost(tools) if step.result and step.span.span_id not in around]
    told = {words(text) for batch in _results_in_prompt(tree) for text in batch.value}
    return [
        Found([result.value], result.span, result.attribute)
        for result in results
        if _was_given(words(result.value), prompt, told)
    ]


def _was_given(result: str, prompt: str, told: set[str]) -> bool:
    length = len(result.split())
    if result in told:
        # One word, such as "OK" or a sum, says nothing without its question.
        return length > 1
    return length >= RESULT_WORDS and quotes(prompt, result) if prompt else length >= PASSAGE_WORDS


def _untraced_results(tree: Tree, batches: list[Batch]) -> list[Batch]:
    """Where tools have no spans, their results show only in the prompt. Beside an empty search, they may be its own."""
    results = _results_in_prompt(tree)
    known = [words(text) for batch in batches for text in batch.value][:MAX_COMPARED] if results else []
    return [
        result
        for result in results
        if known
        and len((said := words(result.value[0])).split()) >= RESULT_WORDS
        and not any(quotes(said, document) for document in known)
    ]


def _results_in_prompt(tree: Tree) -> list[Batch]:
    """What tools have told the model since the user last spoke."""
    call = last_prompted(tree)
    if not call or not (prompt := call.prompt):
        return []
    turn = list(takewhile(lambda message: message.role != USER or not message.text, reversed(prompt.value)))
    results = [message.results for message in reversed(turn) if message.results]
    return [Found([text], prompt.span, prompt.attribute) for text in results if not is_placeholder(text)]


def _prompt_words(tree: Tree) -> str:
    call = last_prompted(tree)
    messages = call.prompt.value if call and call.prompt else []
    return words(" ".join(f"{message.text or ''} {message.results}" for message in messages))


def _went_past(batch: Batch, kept: list[str], prompt: Callable[[], str]) -> bool:
    """Whether a batch reached the model without going through the reranker."""
    return set(kept).isdisjoint(batch.value) and all(quotes(prompt(), words(text)) for text in batch.value)


def _documents(step: Step) -> list[Document]:
    return step.documents.value if step.documents else []
