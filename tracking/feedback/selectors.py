from collections.abc import Iterable

from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking.models import Trace, Track


def attach_comments(track: Track, traces: Iterable[Trace]) -> None:
    """Sets `user_comment` on those whose thumb came with one."""
    rated = {(trace.trace_id, trace.position): trace for trace in traces if USER_FEEDBACK in trace.scores}
    if not rated:
        return  # Even a query that is never sent takes a tenth of a read's time to build.
    thumbs = track.feedback.filter(trace_id__in={trace_id for trace_id, _ in rated}).exclude(comment="")
    for trace_id, position, comment in thumbs.values_list("trace_id", "position", "comment"):
        if trace := rated.get((trace_id, position)):
            trace.user_comment = comment
