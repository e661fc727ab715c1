"""Turns a trace's spans into the queries that they record."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from evalsvc.scoring.samples import Sample
from evalsvc.scoring.text import storable
from tracking.extraction import loss, reasons
from tracking.extraction.calls import without_side_calls
from tracking.extraction.contexts import contexts_of
from tracking.extraction.conventions import read_step
from tracking.extraction.dialogue import answer_of, question_of, trace_question
from tracking.extraction.failure import error_of
from tracking.extraction.history import history_of
from tracking.extraction.ids import document_ids, ranking_of
from tracking.extraction.metadata import metadata_of
from tracking.extraction.overrides import stated_contexts, stated_text
from tracking.extraction.placeholders import is_placeholder
from tracking.extraction.prompts import contexts_in_prompt
from tracking.extraction.query import NotAQueryError, Query, Source
from tracking.extraction.screening import check_is_query
from tracking.extraction.searches import empty_searches, searches_of
from tracking.extraction.steps import Batch, Found, Step
from tracking.extraction.tree import Tree
from tracking.extraction.turns import Turn, split_turns
from tracking.extraction.usage import model_of, sum_of, token_reports
from tracking.otlp.spans import Span

MAX_QUERIES = 200
TOO_MANY = f"Only the first {MAX_QUERIES} queries of a trace are scored. Start a new trace for each query."
MAX_CONTEXTS = 1_000
MAX_NANOSECONDS = 2**63 - 1


def extract(spans: Sequence[Span], contexts_from_prompt: bool = False) -> list[Query | NotAQueryError]:
    """Takes all spans of one trace, in any order. Gives each query by its position, or why there is none."""
    turns = split_turns(Tree(map(read_step, spans)))
    found: list[Query | NotAQueryError] = []
    for turn in islice(turns, MAX_QUERIES):
        try:
            found.append(_query_in(turn, contexts_from_prompt))
        except NotAQueryError as error:
            found.append(error)
    return [*found, NotAQueryError(TOO_MANY)] if next(turns, None) else found


def _query_in(turn: Turn, contexts_from_prompt: bool) -> Query:
    tree = turn.tree
    question, answer, reference = (stated_text(tree, field) for field in ("user_input", "response", "reference"))
    stated = stated_contexts(tree)
    if not (question or answer or reference or stated or trace_question(tree)):
        check_is_query(tree)

    main, limit = without_side_calls(tree), loss.Limit(tree)
    question = question or question_of(main, limit)
    if not question:
        raise NotAQueryError(reasons.no_question(tree))
    root = turn.root or _root(tree, question.span)
    answer = answer or answer_of(main, root.failed, limit)
    batches = [batch for batch in stated or contexts_of(main) if batch.value]
    empty = [] if any(text.strip() for text in _texts(batches)) else stated or empty_searches(main)
    if contexts_from_prompt and not (batches or empty):
        batches = contexts_in_prompt(main, question.value, limit)
    dialogue = [text.value for text in (question, answer) if text]
    lost = loss.loss_of(limit, [] if stated else searches_of(main), _texts(batches), dialogue)
    batches = [] if lost == loss.CUT_CONTEXTS else batches
    contexts = _distinct(batches)
    ranking = [] if empty else _whole_ranking(main, batches, lost)
    reference = reference if reference and reference.value.strip() else None
    model = model_of(main, answer.value if answer else None)
    reports = token_reports(tree)
    history = history_of(main, question.value)
    return Query(
        sample=Sample(
            storable(question.value), _text(answer), contexts, _text(reference), nothing_retrieved=bool(empty)
        ),
        start_ns=min(root.start_ns, MAX_NANOSECONDS),
        latency_ms=max(root.end_ns - root.start_ns, 0) / 1e6,
        failed=root.failed,
        error=error_of(tree, root),
        model=_text(model),
        tokens=sum_of(reports),
        metadata=metadata_of([*turn.above, *tree.steps]),
        sources=_sources(
            user_input=[question],
            response=[answer],
            retrieved_contexts=empty or (batches if contexts else []),
            reference=[reference],
            history=[history],
            model=[model],
            tokens=reports,
        ),
        loss=lost,
        document_ids=document_ids(tree, ranking, contexts),
        history=history.value if history else None,
    )


def _whole_ranking(tree: Tree, batches: list[Batch], lost: str | None) -> list[str] | None:
    return None if lost in (loss.CUT_CONTEXTS, loss.DROPPED) else ranking_of(tree, batches)


def _root(tree: Tree, asker: Span) -> Span:
    """The outermost span. Among several, a true root comes first, and then the one above the question."""

    def rank(top: Step) -> tuple[bool, bool]:
        return top.span.is_root, any(step.span.span_id == asker.span_id for step in tree.within(top))

    return max(tree.tops, key=rank).span


def _text(found: Found[str] | None) -> str | None:
    return storable(found.value) if found else None


def _texts(batches: list[Batch]) -> list[str]:
    return [text for batch in batches for text in batch.value]


def _distinct(batches: list[Batch]) -> tuple[str, ...]:
    shown = (text for text in _texts(batches) if text.strip() and not is_placeholder(text))
    contexts = tuple(dict.fromkeys(map(storable, shown)))
    if len(contexts) > MAX_CONTEXTS:
        raise NotAQueryError(f"The trace has {len(contexts):,} contexts, and at most {MAX_CONTEXTS:,} can be scored.")
    return contexts


def _sources(**fields: Sequence[Found[Any] | None]) -> dict[str, list[Source]]:
    return {name: [found.source for found in finds if found] for name, finds in fields.items() if any(finds)}
