"""What tools other than searches told the model. An answer may rest on that as on any document."""

from itertools import takewhile

from tracking.extraction.calls import RESULT_WORDS, last_prompted
from tracking.extraction.messages import USER
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.quoting import quotes, words
from tracking.extraction.steps import SEARCHES, Batch, Found, Kind
from tracking.extraction.tree import Tree

# With no prompt to go by, a text of this length is more likely a passage than a receipt.
PASSAGE_WORDS = 8
MAX_COMPARED = 200


def tool_results(tree: Tree, prompt: str) -> list[Batch]:
    """Those of tools with spans of their own, such as the state of an order."""
    tools = tree.outside(tree.of_kind(Kind.TOOL), tree.of_kind(Kind.CHECK, *SEARCHES))
    tools = [step for step in tools if not step.documents and not step.span.failed]
    searches = (step for step in tree.steps if step.documents or step.kind in SEARCHES)
    results = [step.result for step in tree.not_holding(tree.outermost(tools), searches) if step.result]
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


def untraced_results(tree: Tree, batches: list[Batch]) -> list[Batch]:
    """Where tools have no spans, their results show only in the prompt. Beside an empty search, they may be its own."""
    results = _results_in_prompt(tree)
    known = [words(text) for batch in batches for text in batch.value][:MAX_COMPARED] if results else []
    return [result for result in results if _says_more(words(result.value[0]), known)] if known else []


def _says_more(result: str, documents: list[str]) -> bool:
    return len(result.split()) >= RESULT_WORDS and not any(quotes(result, document) for document in documents)


def _results_in_prompt(tree: Tree) -> list[Batch]:
    """What tools have told the model since the user last spoke."""
    call = last_prompted(tree)
    if not call or not (prompt := call.prompt):
        return []
    turn = list(takewhile(lambda message: message.role != USER or not message.text, reversed(prompt.value)))
    results = [message.results for message in reversed(turn) if message.results]
    return [Found([text], prompt.span, prompt.attribute) for text in results if not is_placeholder(text)]
