"""The ids of a trace's documents."""

import json
from pathlib import Path

import pytest

from tests.support.extraction import extract
from tests.support.otlp import export, span
from tests.tracking.test_extraction_captured import traces_of
from tracking.otlp.spans import read_spans

KIND = "openinference.span.kind"
DOGS, BIKES = "Dogs may come aboard on a lead.", "Bicycles travel free on the car deck."


def search(*documents, kind="RETRIEVER"):
    prefix = "retrieval.documents" if kind == "RETRIEVER" else "reranker.output_documents"
    fields = [(n, pair) for n, each in enumerate(documents) for pair in zip(("id", "content"), each, strict=True)]
    return {KIND: kind} | {f"{prefix}.{n}.document.{key}": value for n, (key, value) in fields if value is not None}


def trace(*steps, stated=None, **options):
    root = span({KIND: "CHAIN", "input.value": "May I bring a dog?", "output.value": "Yes.", **(stated or {})})
    spans = [root, *(span(step, parent=root, **options) for step in steps)]
    for place, each in enumerate(spans):
        each.start_time_unix_nano += place
    return spans


def ids_of(*steps, **options):
    found = extract(read_spans([export(trace(*steps, **options))])).document_ids
    return found and (found["ranked"], found["of_contexts"])


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("genai-retrieval", [["d6", "d0"], ["d3", "d0"]]),
        ("haystack-agent", [["f046", "afd1"]]),
        ("haystack-pipeline", [["f046", "afd1"]]),
        ("haystack-ranker", [["f046", "1878"]]),
        ("openinference-haystack", [["56f5", "5760"]]),
        ("openinference-llamaindex-rerank", [["6793", "756b"]]),
        ("openllmetry-workflow-chroma", [["d1", "d7"]]),
        # A tool's message has an id, and a document without one has a null.
        ("langsmith-agent", [None]),
        ("mlflow-langchain", [None]),
    ],
)
def test_captured_traces_give_the_ids_of_the_chosen_documents(case, expected):
    queries = [extract(spans) for spans in traces_of(Path(__file__).parent / "traces" / case).values()]

    assert [each.document_ids and [id_[:4] for id_ in each.document_ids["ranked"]] for each in queries] == expected
    assert not any("retrieved_context_ids" in query.metadata for query in queries)


@pytest.mark.parametrize(
    "output",
    [
        [{"page_content": DOGS, "id": 7}],
        [{"page_content": DOGS, "id": None, "metadata": {"doc_id": "7"}}],
        [{"lc": 1, "id": ["langchain", "Document"], "kwargs": {"id": "7", "page_content": DOGS}}],
        [{"node": {"id_": "7", "text": DOGS}, "score": 0.5}],
        [[{"page_content": DOGS, "id": "7"}, 0.5]],
        {"hits": {"hits": [{"_id": "7", "_source": {"text": DOGS}}]}},
        {"ids": [["7"]], "documents": [[DOGS]]},
    ],
)
@pytest.mark.parametrize(
    ("kind", "attribute"),
    [
        ({"langfuse.observation.type": "retriever"}, "langfuse.observation.output"),
        ({"mlflow.spanType": '"RETRIEVER"'}, "mlflow.spanOutputs"),
        ({"langsmith.span.kind": "retriever"}, "gen_ai.completion"),
        ({"ai.operationId": "ai.toolCall", "ai.toolCall.name": "search"}, "ai.toolCall.result"),
    ],
)
def test_a_document_of_any_shape_keeps_its_id(kind, attribute, output):
    assert ids_of(kind | {attribute: json.dumps(output)}) == (["7"], ["7"])


BOTH = search(("a", DOGS), ("b", BIKES))
ORDER = {KIND: "TOOL", "output.value": "Your order 17 left the depot on Monday and comes tomorrow."}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([BOTH, search((None, BIKES), kind="RERANKER")], (["b"], ["b"])),
        ([BOTH, ORDER], (["a", "b"], ["a", "b", ""])),
        ([search(("a", DOGS), ("copy", DOGS))], (["a", "copy"], ["a"])),
        ([search(("a", "__REDACTED__"), ("b", BIKES))], (["a", "b"], ["b"])),
        ([search(("a", None), ("b", None)), search(("b", None), kind="RERANKER")], (["b"], [])),
        ([search(("a", DOGS)), search(("b", None))], (["a", "b"], ["a"])),
        ([search()], ([], [])),
        ([search(("a", DOGS), (None, BIKES))], None),
        ([search(("a", DOGS)), search((None, BIKES))], None),
        ([search(("__REDACTED__", DOGS))], None),
    ],
)
def test_a_ranking_is_whole_or_there_is_none(steps, expected):
    assert ids_of(*steps) == expected


def test_a_span_that_lost_attributes_gives_no_ranking():
    assert ids_of(BOTH, dropped_attributes_count=4) is None


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"contexts": [BIKES], "context_ids": [9]}, (["9"], ["9"])),
        ({"contexts": json.dumps([{"id": 9, "text": BIKES}])}, (["9"], ["9"])),
        ({"contexts": [BIKES]}, (["b"], ["b"])),
        ({"contexts": [BIKES, "Cats stay at home."]}, None),
        ({"context_ids": ["b", "z"]}, (["b", "z"], ["a", "b"])),
    ],
)
def test_what_the_app_states_wins(stated, expected):
    assert ids_of(BOTH, stated={f"evalsvc.retrieved_{name}": value for name, value in stated.items()}) == expected
