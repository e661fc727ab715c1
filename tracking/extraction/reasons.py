"""Tells the user what a trace that could not be read held, and what to set."""

from collections.abc import Iterable

from evalsvc.scoring.text import storable
from tracking.extraction.tree import Tree

LISTED, MAX_NAME_CHARS = 6, 50
OVERRIDES = "evalsvc.user_input, evalsvc.response and evalsvc.retrieved_contexts"
# How to have content recorded, by an attribute that shows the sender. Those that borrow GenAI's come before it.
SWITCHES = {
    "openinference.": "unset OPENINFERENCE_HIDE_INPUTS and the other OPENINFERENCE_HIDE_* variables",
    "haystack.": "set HAYSTACK_CONTENT_TRACING_ENABLED=true",
    "langsmith.": "unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS",
    "langfuse.": "leave Langfuse's capture_input on, and let its mask function keep the text",
    "mlflow.": "record the span's inputs, and let MLflow's span processors keep the text",
    "traceloop.": "set TRACELOOP_TRACE_CONTENT=true",
    "ai.": "leave recordInputs and recordOutputs on in the AI SDK's telemetry",
    "gen_ai.": "have the instrumentor put messages on spans, not in logs "
    "(for OpenTelemetry's own, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY)",
}


def no_convention(tree: Tree) -> str:
    return (
        f"No span describes a chain, a retrieval or a call to a model. {seen(tree)} "
        f"If this is a query, set {OVERRIDES} on any of its spans, or add an instrumentor that evalsvc reads."
    )


def no_question(tree: Tree) -> str:
    names = {name for step in tree.steps for name in step.span.attributes}
    switch = next((switch for prefix, switch in SWITCHES.items() if any(n.startswith(prefix) for n in names)), None)
    hidden = next((step.hidden for step in tree.steps if step.hidden), None)
    problem = f"The content is hidden, as {_short(hidden)}." if hidden else "No span holds the user's question."
    capture = "Turn on the instrumentor's capture of message content" + (f": {switch}" if switch else "")
    return f"{problem} {seen(tree)} {capture}. Or set evalsvc.user_input."


def no_pair(tree: Tree) -> str:
    return f"No span holds both a question and an answer. {seen(tree)} If this is a query, set {OVERRIDES}."


def seen(tree: Tree) -> str:
    """Names only: values may be private."""
    spans = [step.span for step in tree.steps]
    if not spans:
        return "It has no spans."
    attributes = _listed(name for span in spans for name in span.attributes)
    scopes = _listed(span.scope for span in spans)
    return (
        f"Seen: {len(spans):,} span{'s' * (len(spans) > 1)} ({_listed(span.name for span in spans) or 'unnamed'})"
        + (f" from {scopes}" if scopes else "")
        + (f", with the attributes {attributes}." if attributes else ", with no attributes.")
    )


def _listed(names: Iterable[str]) -> str:
    distinct = [name for name in dict.fromkeys(names) if name]
    more = f" and {len(distinct) - LISTED:,} more" if len(distinct) > LISTED else ""
    return ", ".join(map(_short, distinct[:LISTED])) + more


def _short(name: str) -> str:
    return storable(name if len(name) <= MAX_NAME_CHARS else name[:MAX_NAME_CHARS] + "…")
