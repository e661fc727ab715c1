"""What extraction makes of an app that finds nothing, or fails."""

import pytest

from tests.support.extraction import extract
from tests.tracking.test_extraction import KIND, A, Q, chain, llm, observation, reranker, retriever, span
from tests.tracking.test_extraction_captured import CASES, traces_of
from tracking.extraction.query import NotAQueryError
from tracking.otlp.spans import Event

GENAI = {"gen_ai.operation.name": "retrieval"}
OPENLLMETRY = {"traceloop.span.kind": "task", "gen_ai.operation.name": "vector_db_retrieve"}
CHROMA = {"db.system": "chroma"}


def tool(output, *children):
    return span({KIND: "TOOL", "output.value": output}, *children, name="search_help")


def postprocessor(output):
    return span({KIND: "CHAIN", "output.value": output}, name="SimilarityPostprocessor._postprocess_nodes")


NOTHING = {
    "openinference, as the spec's SDK sends it": [retriever()],
    "openinference with its output": [span({KIND: "RETRIEVER", "output.value": {"documents": []}})],
    "genai": [span(GENAI | {"gen_ai.retrieval.documents": []})],
    "langfuse": [observation(Q, [], kind="retriever")],
    "openllmetry": [span(OPENLLMETRY | {"traceloop.entity.output": {"documents": [], "count": 0}})],
    "a vector store": [span(CHROMA, name="chroma.query")],
    "vercel": [span({"ai.operationId": "ai.toolCall", "ai.toolCall.name": "search", "ai.toolCall.result": []})],
    "stated": [span({"evalsvc.retrieved_contexts": []})],
    "stated as blank": [span({"evalsvc.retrieved_contexts": [" "]})],
    "a tool that joins its hits": [tool("")],
    "a tool around a retriever": [tool("None found.", span({KIND: "RETRIEVER", "output.value": []}))],
    "a retriever that failed": [span(GENAI, failed=True)],
    "a filter that kept none": [retriever("a"), postprocessor([])],
    "twice": [retriever(), retriever()],
}
NOT_NOTHING = {
    "no retriever": [],
    "only ids": [span({KIND: "RETRIEVER", "retrieval.documents.0.document.id": "7"})],
    "hidden output": [span({KIND: "RETRIEVER", "output.value": "__REDACTED__"})],
    "hidden text": [retriever("__REDACTED__")],
    "dropped attributes": [span({KIND: "RETRIEVER"}, dropped_attributes=3)],
    "genai with only ids": [span(GENAI | {"gen_ai.retrieval.documents": [{"id": "7"}]})],
    "genai without content": [span(GENAI)],
    "langfuse without output": [observation(Q, None, kind="retriever")],
    "openllmetry without content": [span(OPENLLMETRY)],
    "hits without text": [span(CHROMA, name="chroma.query", events=(Event("db.query.result", {"id": "7"}),))],
    "a store that reports no hits": [span({"db.system": "qdrant"}, name="qdrant.search")],
    "one of two": [retriever(), span(GENAI)],
    "a silent wrapper": [span({KIND: "RETRIEVER"}, span(GENAI | {"gen_ai.retrieval.documents": [{"id": "7"}]}))],
    "a silent reranker": [span(GENAI), reranker()],
    "a guardrail's search": [span({KIND: "GUARDRAIL"}, retriever())],
}


@pytest.mark.parametrize("case", NOTHING)
def test_a_search_that_gave_no_document_is_nothing_retrieved(case):
    query = extract(chain(Q, A, *NOTHING[case], llm()))

    assert (query.sample.nothing_retrieved, query.sample.retrieved_contexts) == (True, ())
    assert query.sources["retrieved_contexts"]


@pytest.mark.parametrize("case", NOT_NOTHING)
def test_documents_that_were_not_recorded_are_not(case):
    sample = extract(chain(Q, A, *NOT_NOTHING[case], llm())).sample

    assert (sample.nothing_retrieved, sample.retrieved_contexts) == (False, ())


@pytest.mark.parametrize("second", [retriever("a"), tool(["a"])])
def test_a_second_search_makes_up_for_the_first(second):
    first = span({KIND: "RETRIEVER", "output.value": []})
    assert not extract(chain(Q, A, first, second, llm())).sample.nothing_retrieved


def test_no_captured_query_is_taken_for_one():
    flags = []
    for spans in (spans for case in CASES for spans in traces_of(case).values()):
        try:
            flags.append(extract(spans).sample.nothing_retrieved)
        except NotAQueryError:
            continue
    assert set(flags) == {False}


def raised(message):
    return (Event("exception", {"exception.type": "Timeout", "exception.message": message}),)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"status_message": "No reply"}, "No reply"),
        ({"events": raised("No reply")}, "Timeout: No reply"),
        ({"events": raised("No reply"), "status_message": "Timeout: No reply"}, "Timeout: No reply"),
        ({"events": raised("No reply"), "status_message": "No reply"}, "Timeout: No reply"),
        ({"events": raised("No reply"), "status_message": "HTTP 504"}, "Timeout: No reply\nHTTP 504"),
        ({"status_message": "x" * 3000}, "x" * 2000 + "…"),
        ({}, None),
    ],
)
def test_the_error_comes_from_the_root_or_a_span_under_it(fields, error):
    assert extract(chain(Q, None, failed=True, **fields)).error == error
    assert extract(chain(Q, None, llm(failed=True, **fields), failed=True)).error == error
    assert extract(chain(Q, A, llm(failed=True, **fields), llm())).error is None
