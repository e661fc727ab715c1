"""Finds the outermost steps of each query in a trace. A doubt leaves the trace whole."""

from tracking.extraction.calls import main_steps
from tracking.extraction.conventions import langfuse
from tracking.extraction.steps import Found, Kind, Step, span_ids
from tracking.extraction.tree import Tree
from tracking.extraction.values import string

# Those of one query, in the order they started. The last one gave the answer, or failed to.
Heads = list[Step]

# LangChain calls every chain that has no name of its own by its class.
UNNAMED = ("Runnable", "LLMChain")


def heads_in(tree: Tree) -> list[Heads]:
    return _stated_queries(tree) or _chained_queries(tree)


def has_answer(step: Step) -> bool:
    return not step.span.failed and bool(step.answer or "evalsvc.response" in step.span.attributes)


def _stated_queries(tree: Tree) -> list[Heads]:
    """A question that comes again is a retry or a further part of its query, unless both came to an end."""
    queries: list[Heads] = []
    for step in tree.outermost(filter(_stated_question, tree.steps)):
        last = queries[-1][-1] if queries else None
        asked_anew = last and has_answer(last) and (has_answer(step) or step.span.failed)
        if last and _stated_question(last) == _stated_question(step) and not asked_anew:
            queries[-1].append(step)
        else:
            queries.append([step])
    return queries


def _stated_question(step: Step) -> str | None:
    return string(step.span.attributes.get("evalsvc.user_input"))


def _chained_queries(tree: Tree) -> list[Heads]:
    """A chain that both searches and answers is a whole query, and so is any other call of the same handler."""
    chains = tree.outermost(step for step in main_steps(tree, Kind.CHAIN) if step.question and not step.prompted)
    whole = _whole_chains(tree, chains)
    if any(map(_states_its_query, tree.holding(tree.steps, whole))):
        return []
    whole_ids = span_ids(whole)
    handlers = {chain.span.name for chain in whole if not chain.span.name.startswith(UNNAMED)}
    queries = []
    for group in _on_one_question(tree, chains):
        if answering := [place for place, chain in enumerate(group) if chain.span.span_id in whole_ids]:
            queries.append(group[: answering[-1] + 1])
        elif any(chain.span.name in handlers for chain in group):
            queries.append(group)
    return queries


def _whole_chains(tree: Tree, chains: list[Step]) -> list[Step]:
    calls, searches = tree.of_kind(Kind.LLM), tree.of_kind(Kind.RETRIEVER)
    answering = tree.holding(chains, calls) if calls else [chain for chain in chains if chain.answer]
    if not searches:
        return answering if len({chain.span.name for chain in answering}) == 1 else []
    if searching := tree.holding(answering, searches):
        return searching
    # The app searches first, and hands what it found to a chain.
    searched = {_text(search.question) for search in searches}
    given = [chain for chain in answering if _text(chain.question) in searched]
    return given if len({_text(chain.question) for chain in given}) > 1 else []


def _on_one_question(tree: Tree, chains: list[Step]) -> list[list[Step]]:
    """A chain that is given the question or an output of those before it goes on with their work.

    That takes in routers, rewriters, retries and graders. Once it was answered from a search, it can be asked anew.
    """
    searching = span_ids(tree.holding(chains, tree.of_kind(Kind.RETRIEVER)))
    calling = span_ids(tree.holding(chains, tree.of_kind(Kind.LLM)))
    groups: list[list[Step]] = []
    texts: set[str | None] = set()
    answered = False
    for chain in chains:
        searches = chain.span.span_id in searching
        if _text(chain.question) not in texts or (answered and (searches or chain.span.failed)):
            groups.append([])
            texts, answered = set(), False
        groups[-1].append(chain)
        texts |= {_text(chain.question), _text(chain.answer)}
        answered |= searches and not chain.span.failed and bool(chain.answer or chain.span.span_id in calling)
    return groups


def _states_its_query(step: Step) -> bool:
    """Then the chains below it only ask parts of its question."""
    span = step.span
    stated = any(f"evalsvc.{field}" in span.attributes for field in ("response", "reference"))
    return stated or bool(langfuse.trace_question(span) or langfuse.trace_answer(span))


def _text(found: Found[str] | None) -> str | None:
    return found.value.strip() if found else None
