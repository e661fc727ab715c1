"""Prometheus metrics. They are read from the database, so any web process reports for the whole service."""

from collections.abc import Iterator

from django.db.models import Sum
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from evalsvc.core.models import Tally
from evalsvc.core.work.backlog import backlogs
from evalsvc.core.work.presence import live_workers
from evalsvc.scoring.usage import Usage

LABELLED_COUNTERS = {
    "evalsvc_judge_tokens": (
        "Tokens that the provider reported.",
        {"prompt": "prompt_tokens", "completion": "completion_tokens", "embedding": "embedding_tokens"},
    ),
    "evalsvc_judge_errors": (
        "Cells that the judge failed on, and times that it was found down or refusing.",
        {"cell": "failed_cells", "unavailable": "judge_outages"},
    ),
}
TOTALS = [*vars(Usage()), "failed_cells", "judge_outages"]


class ServiceCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("evalsvc_workers", "Worker processes that are alive.", live_workers().count())
        yield from _backlogs()
        yield from _totals()


def _backlogs() -> Iterator[Metric]:
    size = GaugeMetricFamily("evalsvc_backlog", "Rows of jobs, and traces, that wait to be scored.", labels=["queue"])
    age = GaugeMetricFamily("evalsvc_backlog_age_seconds", "How long the oldest has been due.", labels=["queue"])
    for queue, backlog in backlogs().items():
        waiting, oldest = backlog.measure()
        size.add_metric([queue], waiting)
        age.add_metric([queue], max(0, (timezone.now() - oldest).total_seconds()) if oldest else 0)
    yield from (size, age)


def _totals() -> Iterator[Metric]:
    sums = Tally.objects.aggregate(*(Sum(name) for name in TOTALS))
    totals = {name: sums[f"{name}__sum"] or 0 for name in TOTALS}
    yield CounterMetricFamily("evalsvc_judge_calls", "Calls to the judge, retries included.", totals["judge_calls"])
    yield CounterMetricFamily("evalsvc_cells_reused", "Cells copied at no cost.", totals["cells_reused"])
    for name, (meaning, fields) in LABELLED_COUNTERS.items():
        family = CounterMetricFamily(name, meaning, labels=["kind"])
        for kind, field in fields.items():
            family.add_metric([kind], totals[field])
        yield family
