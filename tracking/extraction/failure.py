"""What a failed query's spans say went wrong."""

from evalsvc.scoring.text import storable
from tracking.extraction.tree import Tree
from tracking.extraction.values import text
from tracking.otlp.spans import Span

# Some instrumentors put a whole stack trace in the status message.
MAX_ERROR_CHARS = 2000


def error_of(tree: Tree, root: Span) -> str | None:
    """A web framework's root often says only that it failed, so the failed spans follow, from the last to end."""
    if not root.failed:
        return None
    failed = sorted((step.span for step in tree.steps if step.span.failed), key=lambda span: -span.end_ns)
    error = next(filter(None, map(_error_in, [root, *failed])), "")
    return storable(error if len(error) <= MAX_ERROR_CHARS else error[:MAX_ERROR_CHARS] + "…") or None


def _error_in(span: Span) -> str:
    """The last exception and the status message, without saying the same thing twice."""
    event = next((event.attributes for event in reversed(span.events) if event.name == "exception"), {})
    parts = [part.strip() for key in ("exception.type", "exception.message") if (part := text(event.get(key)))]
    exception, status = ": ".join(parts), span.status_message.strip()
    if all(part in status for part in parts):
        return status
    return exception if status in exception else f"{exception}\n{status}"
