"""Which traces hold several queries, and which only several steps of one."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.otlp import export, span
from tracking.extraction.extract import extract
from tracking.otlp.spans import read_spans

KIND = "openinference.span.kind"
START = datetime(2026, 5, 4, tzinfo=UTC)
LCEL = "RunnableSequence"


class Recording:
    """Each step begins a second after the last one began."""

    def __init__(self, stated=None):
        self.root = span(stated, start=START, seconds=600)
        self.spans = [self.root]

    def add(self, attributes, parent=None, seconds=0.5, **options):
        start = START + timedelta(seconds=len(self.spans))
        self.spans.append(span(attributes, parent=parent or self.root, start=start, seconds=seconds, **options))
        return self.spans[-1]

    def search(self, question, document, parent=None):
        self.add(
            {KIND: "RETRIEVER", "input.value": question, "retrieval.documents.0.document.content": document}, parent
        )

    def chain(self, question, answer, document=None, *, name="chat", recorded=True, stated=None):
        """It fails if it has no answer."""
        said = {"output.value": answer} if answer and recorded else {}
        attributes = {KIND: "CHAIN", "input.value": question, **said, **(stated or {})}
        head = self.add(attributes, seconds=2.75 if document else 1.75, name=name, failed=not answer)
        if document:
            self.search(question, document, head)
        messages = {"input_messages": ("user", f"{document or 'Reply.'}\n{question}")}
        messages |= {"output_messages": ("assistant", answer)} if answer else {}
        call = {KIND: "LLM"}
        for side, (role, text) in messages.items():
            call |= {f"llm.{side}.0.message.role": role, f"llm.{side}.0.message.content": text}
        self.add(call, head, failed=not answer)

    @property
    def queries(self):
        return extract(read_spans([export(self.spans)]))

    @property
    def texts(self):
        samples = [query.sample for query in self.queries]
        return [(each.user_input, each.response, *each.retrieved_contexts) for each in samples]


TURNS = [(f"Question {number}?", f"Answer number {number}.", f"Document {number}.") for number in (1, 2, 3)]


@pytest.mark.parametrize("name", [LCEL, "chat"])
@pytest.mark.parametrize(("output", "asked"), [("Child tickets?", "Child tickets?"), ("billing", "And for kids?")])
def test_a_rewriter_or_a_router_belongs_to_the_query_that_it_leads_to(name, output, asked):
    trace = Recording()
    trace.chain("And for kids?", output, name=name)
    trace.chain(asked, "Nine euros.", "Children pay nine euros.", name=name)
    one = ("And for kids?", "Nine euros.", "Children pay nine euros.")
    assert trace.texts == [one]

    trace.chain("And dogs?", "Dogs on trains?", name=name)
    trace.chain("Dogs on trains?", "Free.", "Dogs ride free.", name=name)
    assert trace.texts == [one, ("And dogs?", "Free.", "Dogs ride free.")]


def test_a_chain_with_no_name_is_no_query_for_sharing_that_with_one():
    trace = Recording()
    trace.chain(*TURNS[0], name=LCEL)
    trace.chain("Suggest a title for this chat.", "Tickets", name=LCEL)

    assert len(trace.queries) == 1


@pytest.mark.parametrize(
    "stated",
    [
        {"langfuse.trace.input": "Compare them.", "langfuse.trace.output": "The first is cheaper."},
        {"evalsvc.response": "The first is cheaper."},
    ],
)
def test_chains_under_a_stated_query_are_its_parts(stated):
    trace = Recording(stated)
    for turn in TURNS:
        trace.chain(*turn)

    assert [query.sample.response for query in trace.queries] == ["The first is cheaper."]


def test_turns_that_stream_and_record_no_output():
    trace = Recording()
    for turn in TURNS:
        trace.chain(*turn, recorded=False)

    assert trace.texts == TURNS


@pytest.mark.parametrize("states", [False, True])
def test_turns_that_search_before_their_chain_begins(states):
    trace = Recording()
    for question, answer, document in TURNS:
        trace.search(question, document)
        trace.chain(question, answer, stated={"evalsvc.user_input": question} if states else None)

    assert trace.texts == TURNS


@pytest.mark.parametrize("stated", [None, {"evalsvc.user_input": "More?"}])
def test_a_question_asked_anew_keeps_its_own_answer_or_failure(stated):
    trace = Recording()
    for answer in ("One thing.", "Another thing.", None):
        trace.chain("More?", answer, "Things.", stated=stated)

    found = [(query.sample.response, query.failed) for query in trace.queries]
    assert found == [("One thing.", False), ("Another thing.", False), (None, True)]


def test_a_retry_that_succeeds_is_no_error_and_is_timed_from_its_first_attempt():
    trace = Recording()
    question, answer, document = TURNS[1]
    trace.chain(*TURNS[0])
    trace.chain(question, None, document)
    trace.chain(question, answer, document)

    _, retried = trace.queries

    assert (retried.sample.response, retried.failed, retried.latency_ms) == (answer, False, 5750)
