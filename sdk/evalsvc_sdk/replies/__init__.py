"""The server's replies. They are plain dicts, so keys that a newer server adds come through.

Import them from `evalsvc_sdk`. The names below are here too, since programs written for 0.1.0 may look for them.
"""

from evalsvc_sdk.replies.alerts import Alert, CreatedAlert, Delivery
from evalsvc_sdk.replies.comparisons import ChangedRow, ComparedRow, Comparison, MetricComparison
from evalsvc_sdk.replies.jobs import (
    Analysis,
    CreatedJob,
    Estimate,
    Job,
    JobStatus,
    MetricAnalysis,
    MetricSummary,
    Progress,
    Result,
    Row,
)
from evalsvc_sdk.replies.shared import Judge, Problem, Usage
from evalsvc_sdk.replies.tracks import (
    Bucket,
    MetricMean,
    Query,
    QueryDetail,
    Source,
    Tokens,
    TraceState,
    Track,
    TrackDetail,
)

__all__ = [
    "Alert",
    "Analysis",
    "Bucket",
    "ChangedRow",
    "ComparedRow",
    "Comparison",
    "CreatedAlert",
    "CreatedJob",
    "Delivery",
    "Estimate",
    "Job",
    "JobStatus",
    "Judge",
    "MetricAnalysis",
    "MetricComparison",
    "MetricMean",
    "MetricSummary",
    "Problem",
    "Progress",
    "Query",
    "QueryDetail",
    "Result",
    "Row",
    "Source",
    "Tokens",
    "TraceState",
    "Track",
    "TrackDetail",
    "Usage",
]
