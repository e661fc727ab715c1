"""Why a track's scores may mislead: text that tracing lost, contexts that were not sent, and right refusals."""

from dataclasses import dataclass

from evalsvc.core.data.refusals import right_refusals
from evalsvc.scoring.diagnosis import Diagnosis
from evalsvc.scoring.metrics import STANDARD
from tracking.inputs import SENT, metrics_needing, recent_queries
from tracking.models import Trace, Track


@dataclass(frozen=True)
class Gaps:
    """Counts among a track's newest queries."""

    queries: int
    without_contexts: int
    lost: int
    # What the newest of those that lost text says.
    loss: str | None
    offers_prompt: bool
    # Those that a metric of answers has scored, as Ragas does not know that a refusal can be right.
    scored_refusals: int


def gaps_in(track: Track) -> Gaps:
    recent = recent_queries(track)
    losses = list(recent.order_by("-started_at").values_list("telemetry_loss", flat=True))
    lost = list(filter(None, losses))
    bare = recent.filter(telemetry_loss=None, response__isnull=False).exclude(SENT["retrieved_contexts"]).count()
    wanted = metrics_needing(track, ["retrieved_contexts"])
    # An app that records its documents still has the odd greeting that needed none.
    offer = bool(wanted) and not track.contexts_from_prompt and 2 * bare >= len(losses) > 0
    refusals = sum(not refusal.scores.keys().isdisjoint(STANDARD) for refusal in right_refusals(recent))
    return Gaps(len(losses), bare, len(lost), next(iter(lost), None), offer, refusals)


def rests_on_lost_text(trace: Trace) -> bool:
    """Whether the diagnosis might be another had all of the query come. Support found in a part still stands."""
    if not trace.telemetry_loss or trace.nothing_retrieved or trace.diagnosis == Diagnosis.REFUSAL:
        return False
    return trace.diagnosis != Diagnosis.OK or not trace.retrieved_contexts
