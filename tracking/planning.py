"""Which of the metrics that a track names can be scored."""

from evalsvc.core.judges import is_llm
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.planner import NEEDS_LLM, plan
from evalsvc.scoring.samples import Sample
from tracking.models import Track

DELETED = "It was deleted from the project's metrics."


def metrics_for(track: Track, sample: Sample, llm: bool) -> tuple[str, ...]:
    """A project's own metric runs only where it is named."""
    wanted = [name for name in track.metrics or METRICS if not _is_deleted(track, name)]
    return plan(sample.columns | sample.own_columns, wanted, track.catalogue, llm).metrics


def skipped_on(track: Track) -> dict[str, str]:
    """The metrics that no query will get, whatever it holds."""
    skipped = {}
    for name in track.metrics or ():
        if _is_deleted(track, name):
            skipped[name] = DELETED
        elif track.catalogue[name].needs_llm and not is_llm(track.judge):
            skipped[name] = NEEDS_LLM
    return skipped


def _is_deleted(track: Track, name: str) -> bool:
    return name in track.own_metrics and track.own_metrics[name].deleted_at is not None
