"""Works out which documents the model was given."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from tracking.extraction.calls import last_prompted, main_calls, prompt_words
from tracking.extraction.quoting import quotes, words
from tracking.extraction.steps import SEARCHES, Batch, Found, Kind, Step, documents_of, span_ids
from tracking.extraction.tool_results import MAX_COMPARED, PASSAGE_WORDS, tool_results, untraced_results
from tracking.extraction.tree import Tree


def contexts_of(tree: Tree) -> list[Batch]:
    """The texts of each retrieval, or of the reranking that took its place, in order."""
    batches: list[Batch] = []
    # The batches from here on have not been through a reranker.
    reranked = 0
    prompt = cache(partial(_last_prompt, tree))
    texts_by_id = {
        document.id: document.text for step in tree.of_kind(Kind.RETRIEVER) for document in documents_of(step)
    }
    for step in _retrievals(tree):
        texts = [document.text or texts_by_id.get(document.id, "") for document in documents_of(step)]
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
    return batches + (tool_results(tree, prompt()) if tree.of_kind(Kind.TOOL) else untraced_results(tree, batches))


def _retrievals(tree: Tree) -> list[Step]:
    """An outer retriever has merged and filtered what the inner ones found, so only the outermost count."""
    steps = [step for step in tree.outside_checks(tree.steps) if step.documents]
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
    around = span_ids(tree.holding(steps, searches))
    # What a wrapper gives as one text is only the retriever's result put into words.
    steps = [
        step
        for step in steps
        if step.span.span_id not in around or (step.kind is Kind.TOOL and len(documents_of(step)) > 1)
    ]
    known = [words(document.text) for step in tree.of_kind(*SEARCHES) for document in documents_of(step)][:MAX_COMPARED]
    answered_at = max((call.span.end_ns for call in main_calls(tree)), default=math.inf)
    sources = []
    for step in tree.outermost(step for step in steps if not step.span.failed and step.span.start_ns <= answered_at):
        new = [document for document in documents_of(step) if _adds_to(known, document.text, step)]
        if step.documents and new:
            sources.append(replace(step, documents=replace(step.documents, value=new)))
    return sources


def _adds_to(known: list[str], text: str, step: Step) -> bool:
    """A function that quotes a document has only formatted it. A tool may have found more beside it."""
    said = words(text)
    repeated = [document for document in known if quotes(said, document)]
    more = len(said.split()) - sum(len(document.split()) for document in repeated)
    return not repeated or (step.kind is Kind.TOOL and len(documents_of(step)) == 1 and more >= PASSAGE_WORDS)


def _last_prompt(tree: Tree) -> str:
    call = last_prompted(tree)
    return prompt_words(call.prompt.value if call and call.prompt else [])


def _went_past(batch: Batch, kept: list[str], prompt: Callable[[], str]) -> bool:
    """Whether a batch reached the model without going through the reranker."""
    return set(kept).isdisjoint(batch.value) and all(quotes(prompt(), words(text)) for text in batch.value)
