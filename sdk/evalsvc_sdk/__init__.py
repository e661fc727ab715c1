"""The Python client of evalsvc, and tracing for the apps that it scores."""

from importlib import import_module
from typing import TYPE_CHECKING

from evalsvc_sdk.alert_replies import AlertEvent
from evalsvc_sdk.client import Client
from evalsvc_sdk.errors import (
    ApiError,
    ConfigurationError,
    EvalsvcError,
    JobFailedError,
    NetworkError,
    ResultNotReadyError,
    WaitTimeoutError,
)
from evalsvc_sdk.replies import (
    Agreement,
    Alert,
    Analysis,
    Bucket,
    ChangedRow,
    ComparedRow,
    Comparison,
    CreatedAlert,
    CreatedJob,
    Delivery,
    Estimate,
    Job,
    JobStatus,
    Judge,
    LostScore,
    MetricAnalysis,
    MetricComparison,
    MetricMean,
    MetricSummary,
    NamedJudge,
    Problem,
    Progress,
    Project,
    Query,
    QueryDetail,
    Result,
    Row,
    Source,
    Tokens,
    TraceState,
    Track,
    TrackDetail,
    Usage,
)

# Importing OpenTelemetry takes time that a user of the client alone should not pay.
if TYPE_CHECKING:
    from evalsvc_sdk.recording import QueryRecorder, record_query
    from evalsvc_sdk.tracing import flush, instrument
else:
    _LAZY = {"QueryRecorder": "recording", "record_query": "recording", "flush": "tracing", "instrument": "tracing"}

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


__all__ = [
    "Agreement",
    "Alert",
    "AlertEvent",
    "Analysis",
    "ApiError",
    "Bucket",
    "ChangedRow",
    "Client",
    "ComparedRow",
    "Comparison",
    "ConfigurationError",
    "CreatedAlert",
    "CreatedJob",
    "Delivery",
    "Estimate",
    "EvalsvcError",
    "Job",
    "JobFailedError",
    "JobStatus",
    "Judge",
    "LostScore",
    "MetricAnalysis",
    "MetricComparison",
    "MetricMean",
    "MetricSummary",
    "NamedJudge",
    "NetworkError",
    "Problem",
    "Progress",
    "Project",
    "Query",
    "QueryDetail",
    "QueryRecorder",
    "Result",
    "ResultNotReadyError",
    "Row",
    "Source",
    "Tokens",
    "TraceState",
    "Track",
    "TrackDetail",
    "Usage",
    "WaitTimeoutError",
    "flush",
    "instrument",
    "record_query",
]
