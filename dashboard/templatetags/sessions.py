"""Links to a session's page."""

from django import template
from django.urls import reverse

from evalsvc.core.data.metadata import MAX_FILTER_CHARS
from tracking.models import Trace, Track
from tracking.sessions.history import conversation_id
from tracking.sessions.selectors import SESSION_ID

register = template.Library()
register.filter(conversation_id)


@register.simple_tag
def session_url(track: Track, query: Trace) -> str:
    """Empty if it has no session. The id is not in the path, where a browser would resolve one such as `a/../b`."""
    session_id = query.metadata.get(SESSION_ID, "")
    if not 0 < len(session_id) <= MAX_FILTER_CHARS:
        return ""
    return reverse("session", args=[track.uid], query={"id": session_id}) + f"#turn-{query.trace_id}-{query.position}"
