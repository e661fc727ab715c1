"""The earlier turns that a query's own spans record."""

import json

import pytest

from tests.support.extraction import extract
from tests.tracking.test_extraction import KIND, span
from tests.tracking.test_extraction_captured import CASES, traces_of
from tracking.extraction.extract import extract as extract_all
from tracking.extraction.history import MAX_MESSAGE_CHARS, MAX_MESSAGES
from tracking.extraction.query import Query

ASKED, OFFER, YES, ANSWER = "Are dogs allowed?", "They are. Shall I list the rules?", "Yes please", "Use a lead."


def said(role, content, **more):
    return {"role": role, "content": content, **more}


EARLIER = [said("user", ASKED), said("assistant", OFFER)]
CHAT = [said("system", "Be brief."), *EARLIER, said("user", YES)]


def flat(prefix, messages, inner=""):
    return {f"{prefix}.{n}.{inner}{key}": value for n, each in enumerate(messages) for key, value in each.items()}


def chain(given, *children):
    return span(
        {KIND: "CHAIN", "input.value": given, "input.mime_type": "application/json", "output.value": ANSWER}, *children
    )


def call(messages, reply=ANSWER):
    return span({KIND: "LLM", "output.value": reply} | flat("llm.input_messages", messages, "message."))


@pytest.mark.parametrize(
    "given",
    [
        CHAT,
        {"messages": CHAT},
        {"args": [CHAT], "kwargs": {}},
        {"messages": [["human", ASKED], ["ai", OFFER], ["human", YES]]},
        {"input": YES, "chat_history": [{"type": "human", "content": ASKED}, {"type": "ai", "content": OFFER}]},
        {"question": YES, "chat_history": [[ASKED, OFFER]]},
        {"question": YES, "chatHistory": f"Human: {ASKED}\nAI: {OFFER}"},
        {"question": YES, "history": [{"question": ASKED, "answer": OFFER}]},
        {"question": YES, "history": CHAT},
    ],
)
def test_a_chain_is_given_the_history_in_any_shape(given):
    query = extract(chain(given, call([said("user", YES)])))

    assert (query.sample.user_input, query.history) == (YES, EARLIER)
    assert query.sources["history"][0]["attribute"] == "input.value"


PARTS = [{"role": each["role"], "parts": [{"type": "text", "content": each["content"]}]} for each in CHAT]


@pytest.mark.parametrize(
    "attributes",
    [
        {KIND: "LLM", **flat("llm.input_messages", CHAT, "message.")},
        {"gen_ai.operation.name": "chat", "gen_ai.input.messages": PARTS},
        {"gen_ai.operation.name": "invoke_agent", "gen_ai.input.messages": PARTS},
        {"llm.request.type": "chat", **flat("gen_ai.prompt", CHAT)},
        {"traceloop.span.kind": "workflow", "traceloop.entity.input": {"inputs": {"messages": CHAT}, "kwargs": {}}},
        {"langfuse.observation.type": "generation", "langfuse.observation.input": CHAT},
        {"langfuse.trace.input": CHAT},
        {"ai.operationId": "ai.streamText.doStream", "ai.prompt.messages": CHAT},
        {"mlflow.spanType": '"CHAT_MODEL"', "mlflow.spanInputs": {"messages": CHAT}},
        {"langsmith.span.kind": "llm", "gen_ai.prompt": {"messages": [CHAT]}},
        {"haystack.component.type": "OpenAIChatGenerator", "haystack.component.input": {"messages": CHAT}},
        {"evalsvc.history": json.dumps(EARLIER)},
    ],
)
def test_every_convention_gives_the_history(attributes):
    assert extract(span({"evalsvc.user_input": YES}, span(attributes))).history == EARLIER


def test_tools_and_reasoning_are_not_part_of_it():
    searching = [said("assistant", "Let me look."), said("tool", "Dogs may come aboard.")]
    chat = [EARLIER[0], *searching, said("assistant", f"<think>Easy.</think>{OFFER}"), CHAT[-1], *searching]

    assert extract(chain(YES, call(chat))).history == EARLIER


@pytest.mark.parametrize(
    "template",
    [
        "Context:\n{notes}\n\nQuestion: {question}\nAnswer:",
        "<docs>\n{notes}\n</docs>\n<ask>{question}</ask>",
        "{question}\n\nUse these notes:\n{notes}",
        "{notes}\n\n{question}",
    ],
)
def test_documents_pasted_into_earlier_prompts_are_taken_out(template):
    first, now = template.format(notes="Dogs may come.", question=ASKED), template.format(notes="Leads.", question=YES)

    assert extract(chain(YES, call([said("user", first), EARLIER[1], said("user", now)]))).history == EARLIER


@pytest.mark.parametrize(
    "calls",
    [
        [([*(each | {"name": "example"} for each in EARLIER), CHAT[-1]], ANSWER)],
        [([said("system", "Be brief. Here are some examples:"), *CHAT[1:]], ANSWER)],
        [([EARLIER[0], said("assistant", "dogs rules"), CHAT[-1]], "rules"), ([CHAT[-1]], ANSWER)],
        [([said("user", "Context:\nDogs may come."), said("assistant", "Understood."), CHAT[-1]], ANSWER)],
        [([CHAT[-1]], "Action: look."), ([CHAT[-1], said("assistant", "Action: look."), said("user", "Seen")], ANSWER)],
    ],
    ids=["named", "announced", "a rewriter's", "priming", "an agent's rounds"],
)
def test_examples_and_an_agents_rounds_are_no_history(calls):
    assert extract(chain(YES, *(call(*each) for each in calls))).history is None


def test_a_long_history_keeps_its_newest_messages_and_their_ends():
    long = [EARLIER[0], said("assistant", "Well. " * 5000 + OFFER)] * 50

    history = extract(chain({"question": YES, "history": long})).history

    assert len(history) == MAX_MESSAGES
    assert len(history[-1]["content"]) <= MAX_MESSAGE_CHARS
    assert history[-1]["content"].endswith(OFFER)


def test_of_the_captured_traces_only_the_chats_have_a_history():
    found = {
        case.name: [each["content"] for each in query.history]
        for case in CASES
        for spans in traces_of(case).values()
        for query in extract_all(spans)
        if isinstance(query, Query) and query.history
    }

    assert found == {
        "37-follow-up-turn": [
            "How long can I keep a library book?",
            "You can keep a library book for 21 days. Shall I explain renewals?",
        ],
        "openinference-langchain-rewrite-gzip": ["When is the last boat?", "At 19:40."],
        "openllmetry-legacy-openai": ["Is Flex refundable?", "Yes."],
    }
