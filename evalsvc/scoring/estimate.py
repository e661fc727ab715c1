"""Predicts what a dataset will cost at an LLM judge, without calling one or loading Ragas."""

from collections.abc import Collection, Iterable

from evalsvc.scoring.conversation.standalone import REWRITING, needs_rewrite, to_rewrite
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.metrics.metric import Catalogue
from evalsvc.scoring.planner import reason_not_to_judge
from evalsvc.scoring.samples import Sample
from evalsvc.scoring.usage import Usage

CHARS_PER_TOKEN = 4


def estimate_usage(samples: Iterable[Sample], names: Collection[str], catalogue: Catalogue = METRICS) -> Usage:
    metrics = [catalogue[name] for name in names]
    judged = [sample.judged for sample in samples]
    cells = [(metric, sample) for sample in judged for metric in metrics if not reason_not_to_judge(sample, metric)]
    cells += [(REWRITING, to_rewrite(sample)) for sample in judged if needs_rewrite(sample, metrics)]
    calls = {call for metric, sample in cells for call in metric.calls(sample)}
    embedded = {text for metric, sample in cells for text in metric.embeds(sample)}
    return Usage(
        judge_calls=round(sum(call.chance for call in calls)),
        prompt_tokens=round(sum(call.chance * (call.prompt_tokens + _tokens(call.inputs)) for call in calls)),
        completion_tokens=round(sum(call.chance * call.reply_chars for call in calls) / CHARS_PER_TOKEN),
        embedding_tokens=round(_tokens(embedded)),
    )


def _tokens(texts: Iterable[str]) -> float:
    return sum(map(len, texts)) / CHARS_PER_TOKEN
