"""Decides which of a track's queries the judge is paid for."""

import hashlib
import math

from django.utils import timezone

from evalsvc.core.data.db import lock
from evalsvc.scoring.usage import Usage
from tracking.health import usage_today
from tracking.models import TraceState, Track

# What a query with a few contexts costs on its three metrics.
TYPICAL_TOKENS = 6000
RECENT_QUERIES = 20


def is_sampled(track: Track, trace_id: str) -> bool:
    """The id is hashed, because an app's own sampler may already have chosen by its bits."""
    return int.from_bytes(hashlib.blake2b(trace_id.encode(), digest_size=6).digest()) < track.sample_rate * 2**48


def tokens_left(track: Track, spent: Usage | None = None) -> float:
    """`spent` saves a query where today's usage has already been read."""
    if track.daily_token_budget is None:
        return math.inf
    return track.daily_token_budget - (spent or usage_today(track)).judge_tokens


def affordable_traces(track: Track, wanted: int) -> int:
    """Near the budget, keep few traces in flight across all workers, since those are what can overshoot it.

    Call this in the transaction that claims them.
    """
    if track.daily_token_budget is None:
        return wanted
    lock(Track.objects.filter(pk=track.pk))
    left = tokens_left(track)
    if left <= 0:
        return wanted  # They will only be marked.
    in_flight = track.traces.filter(due_at__isnull=False, lease_expires_at__gt=timezone.now()).count()
    return max(0, min(wanted, math.ceil(left / _tokens_per_query(track)) - in_flight))


def _tokens_per_query(track: Track) -> float:
    """Long contexts, or all nine metrics, cost several times the typical."""
    newest = track.traces.filter(state=TraceState.SCORED).order_by("-started_at")[:RECENT_QUERIES]
    costs = [sum(tokens) for tokens in newest.values_list("prompt_tokens", "completion_tokens")]
    return max(TYPICAL_TOKENS, sum(costs) / max(len(costs), 1))
