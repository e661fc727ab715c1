"""Tells a query from the other things that an app traces."""

from tracking.extraction import reasons
from tracking.extraction.calls import main_steps
from tracking.extraction.query import NotAQueryError
from tracking.extraction.steps import Kind, Step
from tracking.extraction.tree import Tree

INDEXING = "The trace processes documents and answers no question."


def check_is_query(tree: Tree) -> None:
    """Raise `NotAQueryError` for a trace that may hold text, but is not the answering of a question."""
    kinds = {step.kind for step in tree.steps if step.kind}
    chains = tree.outermost(main_steps(tree, Kind.CHAIN))
    if not kinds:
        raise NotAQueryError(reasons.no_convention(tree))
    if kinds == {Kind.LLM} and len(tree.tops) == 1 and tree.tops[0].kind is Kind.LLM:
        raise NotAQueryError(
            "The trace is a lone call to a model, which a second instrumentor often reports apart from its query; "
            "to have it scored, give it a parent span or set evalsvc.user_input."
        )
    if not chains and Kind.LLM not in kinds:
        raise NotAQueryError("The trace only searches, embeds or runs a tool, and nothing in it writes an answer.")
    if Kind.RETRIEVER in kinds:
        return
    if chains and all(chain.takes_documents for chain in chains):
        raise NotAQueryError(INDEXING)
    if Kind.LLM not in kinds and not any(_answers_alone(chain, embeds=Kind.EMBEDDING in kinds) for chain in chains):
        if Kind.EMBEDDING in kinds:
            raise NotAQueryError(INDEXING)
        raise NotAQueryError(
            reasons.no_question(tree) if any(step.hidden for step in chains) else reasons.no_pair(tree)
        )


def _answers_alone(chain: Step, embeds: bool) -> bool:
    """With no model and no retriever to go by, any traced function could pass for a query."""
    return chain.plain or bool(chain.question and (chain.answer or chain.streamed or chain.span.failed) and not embeds)
