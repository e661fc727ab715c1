"""Extraction from the forms that the conventions document, and from spans that follow none."""

import json
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsvc.scoring.samples import Sample
from tests.support.extraction import extract
from tests.tracking.test_extraction_captured import CASES, TURNS, traces_of
from tracking.extraction import extract as extraction
from tracking.extraction.query import NotAQueryError
from tracking.otlp.spans import Event, Span

Q, A = "Can dogs come aboard?", "Yes, on a lead."
KIND = "openinference.span.kind"
ids = count(1)


def span(attributes=None, *children, **fields):
    """A span followed by its descendants. Children run one after another, inside their parent."""
    span_id, clock, below = f"{next(ids):016x}", 1, []
    for top, *rest in children:
        moved = [replace(top, parent_id=span_id, is_root=False), *rest]
        below += [replace(each, start_ns=each.start_ns + clock, end_ns=each.end_ns + clock) for each in moved]
        clock += top.end_ns + 1
    flat = {
        key: json.dumps(value) if isinstance(value, dict | list) else value for key, value in (attributes or {}).items()
    }
    return [Span(span_id, **{"is_root": True, "end_ns": clock, "attributes": flat} | fields), *below]


def chain(question, answer, *children, **fields):
    return span({KIND: "CHAIN", "input.value": question, "output.value": answer}, *children, **fields)


def documents(prefix, texts):
    return {f"{prefix}.{number}.document.content": text for number, text in enumerate(texts)}


def retriever(*texts, search=None):
    return span({KIND: "RETRIEVER", "input.value": search} | documents("retrieval.documents", texts))


def reranker(*texts):
    return span({KIND: "RERANKER"} | documents("reranker.output_documents", texts))


def llm(prompt=Q, reply=A, model="writer", **fields):
    attributes = {
        KIND: "LLM",
        "llm.model_name": model,
        "llm.token_count.prompt": 10,
        "llm.token_count.completion": 2,
        "llm.input_messages.0.message.content": prompt,
        "llm.output_messages.0.message.content": reply,
    }
    return span(attributes, **fields)


def observation(input_, output, *children, kind="span", **fields):
    attributes = {"type": kind, "input": input_, "output": output}
    return span({f"langfuse.observation.{key}": value for key, value in attributes.items()}, *children, **fields)


def dialogue(spans):
    sample = extract(spans).sample
    return sample.user_input, sample.response


def contexts(spans):
    return list(extract(spans).sample.retrieved_contexts)


HISTORY = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]


@pytest.mark.parametrize(
    "payload",
    [
        json.dumps(Q),
        {"chat_history": HISTORY, "message": Q},
        {"args": ["user-17", Q], "kwargs": {}},
        {"args": [], "kwargs": {"frage": Q, "language": "de"}},
        {"args": [{"session_id": "s", "question": Q}], "kwargs": {}},
        {"args": [], "kwargs": {"request": {"query": Q}}},
        {"data": {"embedder": {"text": Q}}},
        {"data": {"retriever": {"query": "dogs"}, "prompt_builder": {"question": Q}}},
        {"messages": [["user", "Hello"], ["assistant", "Hi"], ["user", Q]]},
        [*HISTORY, {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": Q}]}],
        [{"role": "user", "content": Q}, {"role": "user", "content": [{"type": "tool_result", "content": "Rain"}]}],
        {"input": [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": Q}]}]},
        {"contents": [{"role": "user", "parts": [{"text": Q}]}]},
        [{"lc": 1, "type": "constructor", "id": ["langchain", "HumanMessage"], "kwargs": {"content": Q}}],
    ],
)
def test_the_question_is_unwrapped(payload):
    assert dialogue(observation(payload, A)) == (Q, A)


@pytest.mark.parametrize(
    "payload",
    [
        {"reasoning": "The notes say so.", "answer": A},
        {"query": Q, "result": A, "source_documents": [{"page_content": "Dogs"}]},
        {"antwort": A},
        [A, ["Dogs are welcome."]],
        {"llm": {"replies": [A]}},
        {"choices": [{"message": {"role": "assistant", "content": A}}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": A}]},
        {"output": [{"type": "reasoning"}, {"role": "assistant", "content": [{"type": "output_text", "text": A}]}]},
        {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hm", "thought": True}, {"text": A}]}}]},
    ],
)
def test_the_answer_is_unwrapped(payload):
    assert dialogue(observation(Q, payload)) == (Q, A)


@pytest.mark.parametrize(
    "output",
    [
        None,
        "<generator object f at 0x1>",
        "Prediction(\n  answer='Yes')",
        '{"answer": "Ye',
        {"status": "ok"},
        HISTORY[:1],
    ],
)
def test_the_model_supplies_an_answer_that_the_app_did_not_record(output):
    assert dialogue(observation(Q, output, llm("A template"))) == (Q, A)


@pytest.mark.parametrize("text", ["42", "[1, 2]", '"Quoted"', '{"berth": 2}', '{"a": 1} is this JSON?', "<b>Yes</b>"])
def test_plain_text_that_looks_like_something_else_is_kept(text):
    assert dialogue(chain(text, text)) == (text, text)


def test_text_recorded_by_hand_is_never_unwrapped():
    text = '{"query": "a", "answer": "b"}'
    assert dialogue(chain(text, text, scope="neurolinker_sdk")) == (text, text)


def test_rewriting_and_reranking_give_the_question_the_answer_and_what_the_model_saw():
    found = [f"Passage {number}" for number in range(20)]
    steps = [llm("Rewrite", "dogs", "rewriter"), retriever(*found, search="dogs"), reranker(*found[12:9:-1]), llm()]
    for spans in (chain(Q, A, *steps), span({}, *steps)):
        query = extract(spans)
        assert dialogue(spans) == (Q, A)
        assert contexts(spans) == ["Passage 12", "Passage 11", "Passage 10"]
        assert (query.model, query.tokens) == ("writer", {"prompt": 20, "completion": 4, "total": 24})


def test_a_reranker_replaces_only_its_own_documents():
    steps = [retriever("a", "b"), reranker("b"), retriever("c", "d", "e"), reranker("e", "d"), reranker("d")]
    assert contexts(chain(Q, A, *steps)) == ["b", "d"]


def test_an_outer_retriever_that_keeps_nothing_gives_no_contexts():
    assert contexts(chain(Q, A, span({KIND: "RETRIEVER", "output.value": {"documents": []}}, retriever("a")))) == []


def test_functions_named_for_searching_and_reranking_stand_in():
    search = observation(Q, [{"text": "a"}, {"text": "b"}], name="retrieve")
    assert contexts(observation(Q, A, search)) == ["a", "b"]
    assert contexts(observation(Q, A, search, observation(Q, ["b"], name="rerank"))) == ["b"]


@pytest.mark.parametrize(("tool", "expected"), [("search_help", ["Sunny"]), ("get_weather", [])])
def test_only_a_searching_tool_gives_contexts(tool, expected):
    assert contexts(chain(Q, A, span({KIND: "TOOL", "output.value": "Sunny"}, name=tool))) == expected


def test_an_openllmetry_retriever_is_read_and_named_as_the_source():
    task = span(
        {
            "traceloop.span.kind": "task",
            "gen_ai.operation.name": "vector_db_retrieve",
            "traceloop.entity.output": '{"documents":[{"page_content":"A"}],"count":1}',
        },
        name="retrieve",
    )
    query = extract(chain(Q, A, task))
    assert query.sample.retrieved_contexts == ("A",)
    assert query.sources["retrieved_contexts"] == [
        {"span_id": task[0].span_id, "span": "retrieve", "attribute": "traceloop.entity.output"}
    ]
    assert list(query.sources) == ["user_input", "response", "retrieved_contexts"]


@pytest.mark.parametrize(
    ("prompt", "reply", "search"),
    [
        (f"Notes:\nDogs are welcome.\n\n{Q}", A, Q),
        (f"Notes:\nDogs are welcome.\n\nQuestion: {Q}\nAnswer:", json.dumps({"answer": A}), "dogs"),
        (f"[[ ## question ## ]]\n{Q}\n", f"[[ ## answer ## ]]\n{A}\n\n[[ ## completed ## ]]", None),
    ],
)
def test_a_template_is_taken_off_a_prompt(prompt, reply, search):
    assert dialogue(span({}, retriever("Dogs are welcome.", search=search), llm(prompt, reply))) == (Q, A)


def test_openinference_message_parts():
    part = "0.message.contents.0.message_content"
    call = {KIND: "LLM", f"llm.input_messages.{part}.text": Q, f"llm.output_messages.{part}.text": A}
    assert dialogue(span({}, span(call))) == (Q, A)


@pytest.mark.parametrize(
    "events",
    [
        {"gen_ai.user.message": {"content": Q}, "gen_ai.choice": {"message": json.dumps([{"text": A}])}},
        {
            "gen_ai.user.message": {"gen_ai.event.content": json.dumps({"content": Q})},
            "gen_ai.choice": {"gen_ai.event.content": json.dumps({"message": {"content": A}})},
        },
        {"gen_ai.content.prompt": {"gen_ai.prompt": Q}, "gen_ai.content.completion": {"gen_ai.completion": A}},
        {
            "gen_ai.client.inference.operation.details": {
                "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": Q}]}],
                "gen_ai.output.messages": [{"role": "assistant", "parts": [{"type": "text", "content": A}]}],
            }
        },
    ],
)
def test_genai_span_events(events):
    call = span({"gen_ai.request.model": "writer"}, events=tuple(Event(*event) for event in events.items()))
    assert dialogue(span({}, call)) == (Q, A)


def test_langfuse_trace_attributes_and_usage_buckets():
    query = extract(
        span(
            {
                "langfuse.trace.input": {"question": Q},
                "langfuse.trace.output": A,
                "langfuse.observation.type": "generation",
                "langfuse.observation.input": "A template",
                "langfuse.observation.usage_details": {"input": 5, "input_cache_read": 20, "output": 3},
            }
        )
    )
    assert (query.sample.user_input, query.sample.response) == (Q, A)
    assert query.tokens == {"prompt": 25, "completion": 3, "total": 28}


@pytest.mark.parametrize(
    ("operation", "output", "answer"),
    [
        ("ai.streamText", {"ai.response.text": A}, A),
        ("ai.generateObject", {"ai.response.object": {"answer": A, "sure": True}}, A),
        ("ai.streamObject", {"ai.response.object": {"berth": 2}}, '{"berth": 2}'),
    ],
)
def test_vercel_calls(operation, output, answer):
    prompt = {"messages": [*HISTORY, {"role": "user", "content": Q}]}
    spans = span({"ai.operationId": operation, "ai.prompt": prompt, "ai.usage.inputTokens": 7} | output)
    assert dialogue(spans) == (Q, answer)
    assert extract(spans).tokens == {"prompt": 7, "completion": None, "total": 7}


def test_a_rewrite_is_not_the_answer_of_a_query_that_stopped():
    assert dialogue(chain(Q, None, llm("Rewrite", "dogs"), retriever("a"))) == (Q, None)
    assert dialogue(chain(Q, None, llm("Rewrite", "dogs"), llm(reply=None, failed=True))) == (Q, None)
    assert dialogue(chain(Q, None, llm("Rewrite", "dogs"), failed=True)) == (Q, None)


def test_a_guardrail_does_not_write_the_answer():
    query = extract(chain(Q, None, llm(), span({KIND: "GUARDRAIL"}, llm("Is it safe?", "Safe", "guard"))))
    assert (query.sample.response, query.model, query.tokens["total"]) == (A, "writer", 24)


def test_overrides_win_from_any_span():
    stated = {"evalsvc.user_input": "q", "evalsvc.response": "", "evalsvc.reference": "r"}
    for listed in (["x", "y"], '["x", "y"]'):
        stating = span(attributes=None)
        stating[0].attributes.update(stated | {"evalsvc.retrieved_contexts": listed})
        sample = extract(chain(Q, A, retriever("a"), stating)).sample
        assert (sample.user_input, sample.response, sample.reference) == ("q", "", "r")
        assert sample.retrieved_contexts == ("x", "y")


def test_two_queries_in_one_trace_are_not_mixed():
    by_hand = [span({"evalsvc.user_input": n, "evalsvc.response": n, "evalsvc.retrieved_contexts": [n]}) for n in "12"]
    for queries in (by_hand, [chain(n, n, retriever(n)) for n in "12"]):
        samples = [query.sample for query in extraction.extract(span({}, *queries))]
    assert samples == [Sample(text, text, (text,)) for text in "12"]


def test_metadata():
    attributes = {"user.id": 7, "evalsvc.metadata.beta": True, "evalsvc.metadata.service.name": "x", "other": "y"}
    query = extract(chain(Q, A, span(attributes), resource={"service.name": "help", "user.id": "nobody"}))
    assert query.metadata == {"user.id": "7", "beta": "true", "service.name": "help"}


@pytest.mark.parametrize(
    ("spans", "reason"),
    [
        ([], "No span describes"),
        (llm(), "lone call"),
        (retriever("a", search=Q), "only searches"),
        (chain({"documents": ["a"]}, None, llm("Give this a title")), "processes documents"),
        (observation({"args": ["docs/"], "kwargs": {}}, "Done", span({KIND: "EMBEDDING"})), "processes documents"),
        (span({}, span({"gen_ai.operation.name": "chat"})), "capture of message content"),
        (chain(Q, A, retriever(*map(str, range(1001)))), "1,001 contexts"),
    ],
)
def test_what_is_not_a_query_says_why(spans, reason):
    with pytest.raises(NotAQueryError, match=reason):
        extract(spans)


def test_a_thousand_contexts_are_kept_in_order():
    texts = [str(number) for number in range(1000)]
    assert contexts(chain(Q, A, retriever(*texts))) == texts


def test_text_is_made_storable():
    sample = extract(observation({"query": "a\0b"}, {"answer": "c\ud800"}, retriever("Refund\0 in 30 days"))).sample
    assert (sample.user_input, sample.response) == ("a\ufffdb", "c\ufffd")
    assert sample.retrieved_contexts == ("Refund\ufffd in 30 days",)


@pytest.mark.parametrize("depth", [500, 100_000])
def test_deep_json_is_passed_over(depth):
    payload = '{"input":' * depth + "1" + "}" * depth
    assert dialogue(observation(payload, payload, llm())) == (Q, A)


def test_the_topmost_span_serves_when_its_parent_is_missing_or_its_own_child():
    top, child = chain(Q, A, retriever("a"))
    for parent_id in ("00f067aa0ba902b7", child.span_id, top.span_id):
        query = extract([child, replace(top, parent_id=parent_id, is_root=False, end_ns=5_000_000)])
        assert (query.sample.user_input, query.sample.retrieved_contexts, query.latency_ms) == (Q, ("a",), 5)


def test_a_span_that_ends_before_it_starts_takes_no_time():
    assert extract(chain(Q, A, start_ns=9, end_ns=3)).latency_ms == 0


def test_a_chain_ten_thousand_deep():
    layers = [chain(Q, A)[0], llm()[0], retriever("a")[0]]
    spans = [replace(layers[n % 3], span_id=f"{n + 1:x}", parent_id=f"{n:x}", is_root=False) for n in range(10_000)]
    assert (dialogue(spans), contexts(spans), extract(spans).tokens["total"]) == ((Q, A), ["a"], 12)


def outcomes(spans):
    return [str(found) if isinstance(found, NotAQueryError) else found for found in extraction.extract(spans)]


CAPTURED = [spans for case in [*CASES, TURNS] for spans in traces_of(case).values()]
NAMES = sorted(
    {name for spans in CAPTURED for each in spans for name in each.attributes if name.count(".") < 2 or "token" in name}
    | {f"evalsvc.{name}" for name in ("user_input", "response", "reference", "retrieved_contexts", "metadata.a")}
)
WORDS = st.sampled_from("role user assistant content type text args kwargs data messages answer documents \0".split())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text("a\n\ud800", max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@st.composite
def damaged_traces(draw):
    """A real trace in which some spans have arbitrary attributes, parents and times."""
    spans = list(draw(st.sampled_from(CAPTURED)))
    for position in draw(st.lists(st.integers(0, len(spans) - 1), max_size=4)):
        old = spans[position]
        names = st.sampled_from(list(old.attributes) or NAMES) | st.sampled_from(NAMES)
        spans[position] = replace(
            old,
            attributes=old.attributes | draw(st.dictionaries(names, VALUES | VALUES.map(json.dumps), max_size=4)),
            parent_id=draw(st.sampled_from([old.parent_id, "", *(each.span_id for each in spans)])),
            start_ns=draw(st.sampled_from([old.start_ns, 0, 2**64 - 1])),
        )
    return spans


@settings(derandomize=True, deadline=None, max_examples=200)
@given(damaged_traces(), st.randoms(use_true_random=False))
def test_any_spans_in_any_order_give_the_same_storable_outcomes(spans, random):
    results = outcomes(spans)
    assert outcomes(random.sample(spans, len(spans))) == results
    for result in (each for each in results if not isinstance(each, str)):
        stored = [vars(result.sample), result.model, result.metadata, result.sources, result.tokens, result.latency_ms]
        assert b"\\u0000" not in json.dumps(stored, ensure_ascii=False, allow_nan=False).encode().replace(b"\\\\", b"")
