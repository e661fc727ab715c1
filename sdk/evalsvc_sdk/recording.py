"""Records a query by hand, for apps that no instrumentor covers or that know the right answer."""

import json
import operator
import traceback
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from types import TracebackType
from typing import Self

from opentelemetry import trace

from evalsvc_sdk._documents import find_id, find_text
from evalsvc_sdk._messages import plain_messages
from evalsvc_sdk._safety import encodable, warn_on_error
from evalsvc_sdk.tracing import current_tracer, id_of_trace

CONTEXTS = "evalsvc.retrieved_contexts"
CONTEXT_IDS = "evalsvc.retrieved_context_ids"
# The retrieval metrics read these keys of the metadata as JSON.
ID_LISTS = ("retrieved_context_ids", "reference_context_ids")


class QueryRecorder:
    """What `record_query` gives. A later call replaces an earlier one's value, and None sets nothing.

    Any text may also be a document or message that holds it as `page_content`, `content` or `text`.
    """

    def __init__(self, user_input: object) -> None:
        self._span: trace.Span = trace.INVALID_SPAN
        self._cleanup = ExitStack()
        self._fields: dict[str, str | list[str]] = {"openinference.span.kind": "CHAIN"}
        self._metadata: dict[str, str] = {}
        self._llm: dict[str, str | int] = {}
        with warn_on_error("record the question"):
            self._fields["input.value"] = self._fields["evalsvc.user_input"] = _text(user_input)

    @property
    def trace_id(self) -> str | None:
        """What `send_feedback` takes. It is None before the block starts, and where nothing is traced."""
        return id_of_trace(self._span)

    @warn_on_error("record the contexts")
    def set_contexts(self, contexts: Iterable[object] | None) -> None:
        """The passages that the model was given, best first. An empty list says that nothing was retrieved.

        If every one has an `id`, as in {"id": 7, "text": "..."}, the ids are recorded too.
        """
        if contexts is None:
            return
        is_single = isinstance(contexts, Mapping) or find_text(contexts) is not None
        given, texts = [contexts] if is_single else list(contexts), []
        for context in given:
            with warn_on_error("record a context"):
                texts.append(_text(context))
        if given and not texts:
            # Documents were found, though none could be read, and an empty list would deny that.
            self._fields.pop(CONTEXTS, None)
        else:
            # One array, since a span keeps only so many attributes.
            self._fields[CONTEXTS] = texts
        self._fields.pop(CONTEXT_IDS, None)
        ids = [encodable(each) for each in map(find_id, given) if each is not None]
        # With one left out, the rest would be taken to stand at other ranks.
        if given and len(ids) == len(texts) == len(given):
            self._fields[CONTEXT_IDS] = ids

    @warn_on_error("record the response")
    def set_response(self, response: object) -> None:
        if response is not None:
            self._fields["output.value"] = self._fields["evalsvc.response"] = _text(response)

    @warn_on_error("record the reference")
    def set_reference(self, reference: object) -> None:
        """The right answer, which unlocks the metrics that compare with one."""
        if reference is not None:
            self._fields["evalsvc.reference"] = _text(reference)

    @warn_on_error("record the history")
    def set_history(self, history: Iterable[object] | None) -> None:
        """The earlier messages, oldest first, each with a `role` and a `content`. An empty list says there are none."""
        if history is not None:
            self._fields["evalsvc.history"] = encodable(json.dumps(plain_messages(history), ensure_ascii=False))

    @warn_on_error("record the session")
    def set_session(self, session_id: object) -> None:
        """What the turns of one conversation share. Without a history, its earlier queries stand in for one."""
        if session_id is not None:
            self._fields["session.id"] = encodable(str(session_id))

    @warn_on_error("record the metadata")
    def set_metadata(self, metadata: Mapping[str, object] | None) -> None:
        """Labels to filter queries by, kept as text. Keys that are not named keep their values."""
        for key, value in (metadata or {}).items():
            if key in ID_LISTS and isinstance(value, Iterable) and not isinstance(value, str):
                value = json.dumps([str(each) for each in value])
            if value is not None:
                self._metadata[encodable(f"evalsvc.metadata.{key}")] = encodable(str(value))

    def set_llm(
        self,
        model: str | None = None,
        *,
        prompt_tokens: int | None = None,
        completion_tokens: int | None = None,
        total_tokens: int | None = None,
    ) -> None:
        """The model that wrote the response, and the tokens of the whole query."""
        with warn_on_error("record the model"):
            if model is not None:
                self._llm["llm.model_name"] = _text(model)
        for kind, count in {"prompt": prompt_tokens, "completion": completion_tokens, "total": total_tokens}.items():
            with warn_on_error(f"record the {kind} tokens"):
                if count is not None:
                    self._llm[f"llm.token_count.{kind}"] = operator.index(count)

    def __enter__(self) -> Self:
        with warn_on_error("start recording a query"):
            self._span = current_tracer().start_span("rag.query", attributes=self._fields)
            self._cleanup.enter_context(trace.use_span(self._span, end_on_exit=True))
        return self

    def __exit__(self, kind: object, error: BaseException | None, frames: TracebackType | None) -> None:
        with warn_on_error("finish recording a query"), self._cleanup:
            # A full span refuses new attributes or, in older OpenTelemetry, evicts its oldest.
            # So the fields go both before and after the metadata.
            for attributes in (self._fields, self._metadata, self._fields):
                self._span.set_attributes(attributes)
            # GeneratorExit only means that the reader of a stream has had enough.
            if error is not None and not isinstance(error, GeneratorExit):
                _mark_failed(self._span, error)
            if self._llm:
                _add_llm_span(self._span, self._llm)


def record_query(
    user_input: object,
    *,
    reference: object = None,
    metadata: Mapping[str, object] | None = None,
    history: Iterable[object] | None = None,
    session_id: object = None,
) -> QueryRecorder:
    """Trace one question and its answer. The block's duration is the query's latency.

        with record_query(question) as query:
            query.set_contexts(passages)
            query.set_response(answer)

    A value that cannot be recorded logs a warning. An exception in the block marks the query as failed, and goes on.
    """
    recorder = QueryRecorder(user_input)
    recorder.set_reference(reference)
    recorder.set_metadata(metadata)
    recorder.set_history(history)
    recorder.set_session(session_id)
    return recorder


def _text(value: object) -> str:
    text = find_text(value)
    if text is None:
        raise TypeError(f"Expected text, not {type(value).__name__}.")
    return encodable(text)


def _add_llm_span(parent: trace.Span, usage: Mapping[str, str | int]) -> None:
    attributes = {"openinference.span.kind": "LLM", **usage}
    current_tracer().start_span("llm", trace.set_span_in_context(parent), attributes=attributes).end()


def _mark_failed(span: trace.Span, error: BaseException) -> None:
    """OpenTelemetry's own way calls `str(error)`, which can raise; `traceback` allows for that."""
    message = encodable("".join(traceback.format_exception_only(error)).strip())
    span.set_status(trace.StatusCode.ERROR, message)
    stack = encodable("".join(traceback.format_exception(error)))
    details = {"exception.type": type(error).__name__, "exception.message": message, "exception.stacktrace": stack}
    span.add_event("exception", details)
