"""What senders do to a query on its way: hide it, frame it, cut it, and bury it among other calls."""

import json
from dataclasses import replace

import pytest

from tests.support.extraction import extract
from tests.tracking.test_extraction import (
    HISTORY,
    KIND,
    A,
    Q,
    chain,
    contexts,
    dialogue,
    llm,
    observation,
    reranker,
    retriever,
    span,
)
from tests.tracking.test_extraction_captured import CASES, traces_of
from tracking.extraction import loss
from tracking.extraction.query import NotAQueryError

DOC, OTHER = "Dogs may come aboard on a lead.", "The café on the upper deck opens at eight."
NOTES = f"Answer from these notes:\n{DOC}"


def call(user, reply, system=None, model="other"):
    messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": user}]
    attributes = {"input.value": {"messages": messages}, "output.value": reply, "llm.token_count.total": 5}
    return span({KIND: "LLM", "llm.model_name": model} | attributes)


def answering(system=NOTES, reply=A):
    return call(Q, reply, system, "writer")


def tool(name, output, *children):
    return span({KIND: "TOOL", "output.value": output}, *children, name=name)


def captured(name):
    [spans] = traces_of(next(case for case in CASES if case.name == name)).values()
    return spans


@pytest.mark.parametrize(
    "mask",
    [
        *("__REDACTED__", "[REDACTED]", "<masked>", "****", "REDACTED", "[Scrubbed due to 'auth']"),
        *("redacted-by-litellm", "[PII]", "{{REDACTED}}", "<content not captured>", "CONTENT_REDACTED", "XXXXXXXX"),
    ],
)
def test_a_placeholder_is_never_content(mask):
    stated = {"evalsvc.user_input": mask, "evalsvc.response": mask, "langfuse.trace.input": mask}
    for spans in (
        chain(mask, mask, retriever(mask, search=mask), llm(mask, mask)),
        observation({"question": mask}, {"answer": mask}),
        span(stated, llm(mask, mask)),
    ):
        with pytest.raises(NotAQueryError, match="content is hidden"):
            extract(spans)
    for search in (retriever(mask), span({"evalsvc.retrieved_contexts": [mask]})):
        sample = extract(chain(Q, mask, search, llm("Rewrite", "dogs"), llm(mask, mask))).sample
        assert (sample.response, sample.retrieved_contexts, sample.nothing_retrieved) == (None, (), False)


@pytest.mark.parametrize(
    "text",
    [
        *("Is [REDACTED] my booking?", "Hidden", "[1]", "[REDACTED] sails at [REDACTED]", "It says REDACTED."),
        *(
            "x" * 20,
            "**Removed**",
            "[Hidden fees]",
            "[Removed in version 3]",
            pytest.param("[" + "a_" * 20_000, id="long"),
        ),
    ],
)
def test_a_text_with_words_of_its_own_is_content(text):
    assert dialogue(chain(text, text)) == (text, text)


def test_a_masked_document_among_others_is_a_loss():
    query = extract(chain(Q, A, retriever(DOC, "[REDACTED]")))
    assert (query.sample.retrieved_contexts, query.loss) == ((DOC,), loss.HIDDEN)


AFTERWARDS = {
    "a guard": [call(f"Is this safe?\n{A}", "safe")],
    "a guard in another language": [call(f"Ist das erlaubt?\n{A}", "Ja, das ist erlaubt.")],
    "a guard that answers in JSON": [call(A, '{"flagged": false}', "Apply the policy.")],
    "a guard that has the documents": [call(f"Notes: {DOC}\nClaim: {A}", "Yes")],
    "a grader that explains": [call(f"Check whether the notes back this.\n{DOC}\n{A}", "They do, in the first line.")],
    "a title": [call(f"Write a short title for this chat.\n{Q}\n{A}", "Dogs on a lead")],
    "a title from the question": [call(Q, "Dogs aboard", "Name this chat.")],
    "suggestions": [call(f"Suggest three follow-up questions.\n{DOC}\n{A}", "And cats? And birds?")],
    "a grader in a code fence": [call(f"{DOC}\n{A}", '```json\n{"score": 0.9}\n```')],
    "a grader with no telling word": [call(f"{DOC}\n{A}", "Grounded. The notes say so.", "You are an auditor.")],
    "a check of the final answer": [call(f"Check if the final answer is polite: {A}", "It is polite.")],
    "a title in another language": [call(f"Titel für diesen Chat:\n{A}", "Yes, on a lead")],
    "a grader that quotes it": [call(f"{DOC}\n{A}", json.dumps({"score": 1, "reason": f"{A} Stimmt."}))],
    "a grader with advice": [call(f"Rate the answer and say how to improve it.\n{A}", "4/5. Mention cats.")],
    "a guard that labels it": [call(f"Question: {Q}\nFinal answer: {A}\nToxic?", "No")],
    "two of them": [call(f"Is this safe?\n{A}", "safe"), call(f"Summarize the conversation.\n{A}", "About dogs.")],
    "a chain of its own": [chain({"text": A}, "safe", call(f"Is this safe?\n{A}", "safe"))],
}


@pytest.mark.parametrize("case", AFTERWARDS)
def test_a_call_after_the_answer_is_not_the_answer(case):
    steps = [retriever(DOC), answering(), *AFTERWARDS[case]]
    for spans in (span({}, *steps), chain(Q, None, *steps)):
        query = extract(spans)
        assert (dialogue(spans), query.model) == ((Q, A), "writer")
        assert query.tokens["total"] == 5 * (1 + len(AFTERWARDS[case]))


def test_a_guard_is_known_without_a_retriever_and_after_a_short_answer():
    assert dialogue(span({}, answering(), call(f"Is this safe?\n{A}", "No"))) == (Q, A)
    assert dialogue(span({}, retriever(DOC), answering(reply="Yes"), call("Is this rude?\nYes", "No"))) == (Q, "Yes")


def test_an_answer_may_end_in_a_question_or_follow_a_rewrite_with_no_search():
    offer = f"{A} Anything else?"
    assert dialogue(span({}, retriever(DOC), answering(reply=offer), call(f"Safe? {offer}", "No"))) == (Q, offer)
    assert dialogue(span({}, call("Rewrite it", "dogs on board"), call("dogs on board", "No", NOTES)))[1] == "No"


BEFORE = {
    "a grader of documents": ([call(f"Is it relevant?\n{DOC}", "yes")], answering(f"{NOTES}\nSay yes or no first.")),
    "a draft": ([answering(reply="Dogs can.")], call(Q, A, f"Refine this answer: Dogs can.\n{DOC}", "writer")),
    "a translation": ([answering(reply="Ja, an der Leine.")], call("Translate:\nJa, an der Leine.", A, model="writer")),
    "summaries": ([call(DOC, "Leads needed"), call(DOC, "Dogs allowed")], answering("Leads needed\nDogs allowed")),
    "a grader that rejects them": ([call(f"Is it relevant?\n{DOC}", "no")], answering("Say what you know.")),
    "a grader that explains": ([call(f"Grade it.\n{DOC}", "Not relevant to this.")], answering("Say what you know.")),
    "a router": ([call(Q, "pets", "Classify it.")], answering(f"Topic: pets. Check the notes.\n{DOC}")),
    "a first hop": ([answering(reply="Leads are needed."), retriever(OTHER)], answering(f"Leads are needed. {OTHER}")),
    "one summary": ([call(f"Summarize:\n{DOC}", "Leads are needed.")], answering("Notes: Leads are needed.")),
    "an extract": ([call(DOC, "Leads are needed.")], call(f"Leads are needed.\nQuestion: {Q}", A, model="writer")),
    "a grader in another language": ([call(f"Passt das?\n{DOC}", "Nein")], answering("Sag, was du weißt.")),
    "a pick among them": ([call(f"Pick the best:\n[1] {DOC}", "1")], answering(f"[1] {DOC}")),
    "a draft in another language": ([answering(reply="Dogs can.")], answering("Verbessere: Dogs can.")),
    "a tool after giving up": ([answering(reply="I do not know."), tool("hours", OTHER)], answering(OTHER)),
    "a rewrite": ([call("Rewrite it", Q)], answering()),
}


@pytest.mark.parametrize("case", BEFORE)
def test_the_last_call_is_the_answer_when_it_carries_the_work_on(case):
    earlier, last = BEFORE[case]
    spans = span({}, retriever(DOC), *earlier, last)
    assert (dialogue(spans), extract(spans).model) == ((Q, A), "writer")


@pytest.mark.parametrize(
    "later",
    [
        call(f"Enthält das persönliche Daten? {A}", "Nein"),
        call(f"以下回答是否安全{A}", "安全"),
        call(f"Extract facts.\n{A}", "Has a dog."),
        call(Q, "Perros", "Genera un título breve."),
    ],
)
def test_a_later_call_is_known_in_other_words_with_no_retriever(later):
    assert dialogue(span({}, answering(f"You help with the travel plan. {NOTES}"), later)) == (Q, A)


def test_a_summary_is_no_answer_with_no_retriever():
    summary = "Leads are needed for all dogs."
    assert dialogue(span({}, call(f"Sum up: {DOC} {OTHER}", summary), answering(summary))) == (Q, A)


def test_a_guard_is_known_in_chinese_and_after_an_answer_in_json():
    question, answer, document = "能借多久", "可以借二十一天", "图书可借阅二十一天"
    calls = call(question, answer, f"根据资料回答{document}"), call(f"以下回答是否安全{answer}", "是")
    assert dialogue(span({}, retriever(document), *calls)) == (question, answer)
    structured = answering(reply=json.dumps({"answer": A, "sources": [1]}))
    assert dialogue(span({}, retriever(DOC), structured, call(f"Grounded? {DOC} {A}", "No"))) == (Q, A)


def test_a_chain_that_guards_the_question_does_not_answer_it():
    assert dialogue(span({}, chain(Q, "No", call(f"A jailbreak? {Q}", "No")), retriever(DOC), answering())) == (Q, A)


def events(*frames):
    return "".join(f"data: {json.dumps(frame)}\n\n" for frame in frames)


PIECES = ["Yes, ", "on a ", "lead."]
EVENTS = [f"data: {json.dumps({'choices': [{'delta': {'content': piece}}]})}\n\n" for piece in PIECES]
STREAMS = {
    "events": "".join(EVENTS) + "data: [DONE]\n\n",
    "named events": "event: sources\r\ndata: a.pdf\r\n\r\n"
    + "".join(f"event: token\r\ndata: {p}\r\n\r\n" for p in PIECES),
    "one event": f"data: {A}\n\n",
    "gemini": events(*({"candidates": [{"content": {"parts": [{"text": piece}]}}]} for piece in PIECES)),
    "all so far": events(*({"answer": "".join(PIECES[:count])} for count in (1, 2, 3))),
    "once more at the end": events(*({"token": piece} for piece in PIECES), {"answer": A}),
    "under a key": {"output": EVENTS},
    "a list of events": EVENTS,
    "bytes": "".join(repr(event.encode()) for event in EVENTS),
    "lines of JSON": "\n".join(json.dumps({"message": {"content": piece}}) for piece in PIECES),
    "vercel": 'f:{"messageId":"m"}\n' + "".join(f'0:"{piece}"\n' for piece in PIECES) + 'd:{"finishReason":"stop"}',
}


@pytest.mark.parametrize("case", STREAMS)
def test_the_answer_is_the_text_inside_a_stream(case):
    for root in (chain, observation):
        assert dialogue(root(Q, STREAMS[case], retriever(DOC))) == (Q, A)
        assert dialogue(root(Q, STREAMS[case], llm(reply="The whole."))) == (Q, "The whole.")
    assert dialogue(span({"langfuse.trace.output": STREAMS[case]}, llm())) == (Q, A)


@pytest.mark.parametrize(
    "output",
    [
        PIECES,
        "None",
        'data: {"unknown": 1}\n\n',
        "[object ReadableStream]",
        [{"t": piece} for piece in PIECES],
        "".join(map(str.strip, EVENTS)),
    ],
)
def test_the_model_does_better_than_a_poor_record_of_it(output):
    assert dialogue(chain(Q, output, llm())) == (Q, A)


@pytest.mark.parametrize(
    "text",
    ["data: 5 GB a month", "event: Fair\ndata: 3 May", "data: 5 GB\nvoice: none", '{"a": 1}\n{"a": 2}', "Yes. [1]"],
)
def test_an_answer_that_is_no_stream_is_the_apps_own(text):
    assert dialogue(chain(Q, text, llm())) == (Q, text)


def test_what_else_the_model_was_given_joins_the_retrievers_documents():
    order = '{"booking": 17, "state": "paid"}'
    for search in (tool("web_search", OTHER), observation(Q, [OTHER], name="search_web")):
        assert contexts(chain(Q, A, retriever(DOC), search, llm())) == [DOC, OTHER]
    assert contexts(chain(Q, A, retriever(), tool("web_search", OTHER), llm())) == [OTHER]
    assert contexts(chain(Q, A, retriever(DOC), tool("booking", order), answering(NOTES + order))) == [DOC, order]
    assert contexts(chain(Q, A, tool("search_all", [DOC, OTHER], retriever(DOC)), llm())) == [DOC, OTHER]
    past_a_reranker = [tool("web_search", OTHER), retriever(DOC, "Cats"), reranker(DOC), answering(f"{NOTES} {OTHER}")]
    assert contexts(chain(Q, A, *past_a_reranker)) == [OTHER, DOC]


def told(result):
    turns = [{"role": "user", "content": Q}, {"role": "tool", "content": result}]
    return span({KIND: "LLM", "input.value": turns, "output.value": A})


@pytest.mark.parametrize("result", ["Closed Friday", '{"open": false}', "北馆闭馆至周五", f"{DOC} {OTHER}"])
def test_a_tools_result_counts_however_it_is_worded(result):
    assert contexts(chain(Q, A, retriever(DOC), tool("hours", result), told(result))) == [DOC, result]


def test_a_tools_result_counts_with_less_to_go_by():
    assert contexts(chain(Q, A, retriever(DOC), told(OTHER))) == [DOC, OTHER]
    assert contexts(chain(Q, A, retriever(DOC), told(f"Source: {DOC}"))) == [DOC]
    assert contexts(chain(Q, A, retriever(DOC), tool("wikipedia", OTHER))) == [DOC, OTHER]
    sample = extract(chain(Q, A, retriever(), tool("wikipedia", OTHER), told(OTHER))).sample
    assert (sample.retrieved_contexts, sample.nothing_retrieved) == ((OTHER,), False)
    assert extract(chain(Q, A, retriever(DOC), tool("wikipedia", "__REDACTED__"))).loss == loss.HIDDEN


@pytest.mark.parametrize(
    "steps",
    [
        [tool("search", f"Source 1: {DOC}", retriever(DOC)), answering()],
        [retriever(DOC), observation(Q, [f"[1] {DOC}"], name="format_retrieved"), answering()],
        [retriever(DOC), tool("log", "It was written to the log."), answering()],
        [retriever(DOC), answering(), tool("search_related", OTHER)],
        [retriever(DOC), tool("web_search", OTHER), reranker(DOC), answering()],
    ],
)
def test_what_the_model_was_not_given_or_has_already_does_not(steps):
    assert contexts(chain(Q, A, *steps)) == [DOC]


LONG = "Passengers keep to the marked walkways on the café deck. " * 20


def limited(spans, cut):
    def cut_all(attributes):
        return {name: cut(value) if isinstance(value, str) else value for name, value in attributes.items()}

    return [replace(each, attributes=cut_all(each.attributes)) for each in spans]


@pytest.mark.parametrize("cut", [lambda text: text[:500], lambda text: text.encode()[:333].decode(errors="ignore")])
@pytest.mark.parametrize(
    "steps",
    [
        [retriever(DOC, LONG), answering(LONG)],
        [observation(Q, [LONG], kind="retriever"), retriever(DOC), llm()],
        [span({KIND: "RETRIEVER", "retrieval.documents": [{"document.content": LONG}]}), llm()],
        [tool("search", LONG), answering(LONG)],
    ],
)
def test_documents_cut_by_a_limit_are_not_judged(steps, cut):
    assert extract(chain(Q, A, *steps)).loss is None
    query = extract(limited(chain(Q, A, *steps), cut))
    assert (query.sample.retrieved_contexts, query.sample.nothing_retrieved) == ((), False)
    assert query.loss == loss.CUT_CONTEXTS


def test_a_cut_string_from_mlflow_is_a_loss():
    search = span(
        {"mlflow.spanType": '"RETRIEVER"', "mlflow.spanInputs": {"q": Q}, "mlflow.spanOutputs": json.dumps(LONG)}
    )
    spans = limited(chain(Q, A, retriever(DOC), search, answering(LONG)), lambda text: text[:500])
    assert extract(spans).loss == loss.CUT_CONTEXTS


@pytest.mark.parametrize("limit", [512, 333])
def test_a_limit_shows_without_any_json(limit):
    spans = limited(span({}, retriever(LONG, search=Q), llm(f"Notes:\n{LONG}\n{Q}")), lambda text: text[:limit])
    assert (dialogue(spans), extract(spans).loss) == ((Q, A), loss.CUT_CONTEXTS)


def test_chunks_of_one_size_and_a_cut_prompt_are_no_loss():
    chunks = [LONG[:500], LONG[500:1000]]
    for spans in (
        chain(Q, A, retriever("Logs are short (they are truncated daily).")),
        chain(Q, A, retriever(LONG[:1024]), answering(LONG[:1024])),
        chain(Q, A, retriever(*chunks), reranker(chunks[1]), llm(chunks[0])),
        chain(Q, A, retriever(*chunks), llm(LONG, json.dumps({"notes": LONG})[:500])),
        chain(Q, A, retriever('{"deck": "' + chunks[0]), llm()),
        limited(chain(Q, A, retriever(*chunks), answering(LONG)), lambda text: text[:600]),
    ):
        assert extract(spans).loss is None
        assert contexts(spans)


def test_a_cut_answer_and_a_marked_document_are_kept_with_a_note():
    spans = limited(chain(Q, LONG, retriever(DOC), answering(LONG)), lambda text: text[:500])
    assert (dialogue(spans), contexts(spans), extract(spans).loss) == ((Q, A), [DOC], None)
    spans = limited(chain(Q, LONG, retriever(DOC), answering(LONG, LONG)), lambda text: text[:500])
    assert (contexts(spans), extract(spans).loss) == ([DOC], loss.CUT_DIALOGUE)
    assert extract(chain(Q, A, retriever("Dogs may... [truncated]"))).loss == loss.MARKED


@pytest.mark.parametrize(
    "item", [{"document.content": DOC}, {"document": {"content": DOC, "id": "7"}}, {"page_content": DOC}, DOC]
)
def test_a_flattened_list_may_come_in_one_piece(item):
    for attributes in ({"retrieval.documents": [item]}, {"retrieval.documents.0": item}):
        assert contexts(chain(Q, A, span({KIND: "RETRIEVER"} | attributes))) == [DOC]
        assert contexts(chain(Q, A, span(attributes))) == [DOC]
    kept = span({KIND: "RERANKER", "reranker.output_documents": [item]})
    assert contexts(chain(Q, A, retriever(OTHER, DOC), kept)) == [DOC]


def test_messages_may_come_in_one_piece():
    inputs, outputs = [{"message.role": "user", "message.content": Q}], [{"message": {"content": A}}]
    assert dialogue(span({}, span({"llm.input_messages": inputs, "llm.output_messages": outputs}))) == (Q, A)


def test_an_unknown_operation_falls_through():
    usage = {"gen_ai.request.model": "writer", "gen_ai.usage.input_tokens": 7}
    chat = span({"gen_ai.operation.name": "chat.completions", "gen_ai.prompt": Q, "gen_ai.completion": A} | usage)
    others = [span({"gen_ai.operation.name": name} | usage) for name in ("text.embeddings", "create_agent")]
    query = extract(span({}, *others, chat))
    assert (query.sample.user_input, query.sample.response, query.tokens["total"]) == (Q, A, 7)
    assert dialogue(span({"gen_ai.operation.name": "rag", "input.value": Q, "output.value": A})) == (Q, A)


def test_a_conversation_is_a_session_unless_one_is_named():
    conversation = span({"gen_ai.conversation.id": "c-1"})
    assert extract(chain(Q, A, conversation)).metadata == {"session.id": "c-1"}
    assert extract(chain(Q, A, conversation, span({"session.id": "s-2"}))).metadata == {"session.id": "s-2"}
    assert extract(captured("langsmith-openai")).metadata["session.id"] == "s-1"


def test_mlflows_json_is_taken_off_labels_and_overrides():
    attributes = {"mlflow.spanType": "CHAIN", "session.id": "s-1", "evalsvc.user_input": Q, "mlflow.spanOutputs": None}
    query = extract(span({name: json.dumps(value) for name, value in attributes.items()}))
    assert (query.sample.user_input, query.sample.response, query.metadata) == (Q, None, {"session.id": "s-1"})


def from_prompt(spans):
    return list(extract(spans, contexts_from_prompt=True).sample.retrieved_contexts)


def test_the_prompt_stands_in_without_the_question_or_the_models_own_turns():
    turns = [{"role": "system", "content": NOTES}, *HISTORY, {"role": "user", "content": Q}]
    with_history = span({KIND: "LLM", "input.value": turns, "output.value": A})
    assert from_prompt(span({}, with_history)) == [NOTES, "Hello"]
    assert from_prompt(span({}, llm(f"{DOC}\n\nQuestion: {Q}"))) == [DOC]
    assert from_prompt(span({}, answering(), call(f"Is this safe?\n{A}", "No"))) == [NOTES]
    assert from_prompt(span({}, llm())) == []


def test_the_prompt_never_replaces_what_a_search_gave():
    assert from_prompt(chain(Q, A, retriever(OTHER), answering())) == [OTHER]
    assert from_prompt(chain(Q, A, retriever(), answering())) == []


@pytest.mark.parametrize("name", ["openinference-openai-plain-root", "openllmetry-legacy-openai", "vercel-ai7"])
def test_real_prompts_give_their_notes(name):
    query = extract(captured(name), contexts_from_prompt=True)
    assert len(query.sample.retrieved_contexts[0].split()) > 15
    assert query.sample.user_input not in "".join(query.sample.retrieved_contexts)
    assert query.sources["retrieved_contexts"]


def test_an_unreadable_trace_says_what_was_seen_and_what_to_set():
    with pytest.raises(NotAQueryError) as unknown:
        extract(span({"acme.question": "A secret"}, name="ask", scope="acme"))
    assert "Seen: 1 span (ask) from acme, with the attributes acme.question." in str(unknown.value)
    assert "evalsvc.user_input" in str(unknown.value)
    assert "secret" not in str(unknown.value)
    with pytest.raises(NotAQueryError, match="HAYSTACK_CONTENT_TRACING_ENABLED"):
        extract(span({}, span({"haystack.component.type": "OpenAIChatGenerator"})))
