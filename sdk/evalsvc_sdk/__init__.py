"""The Python client of evalsvc, and tracing for the apps that it scores."""

from importlib import import_module
from typing import TYPE_CHECKING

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
from evalsvc_sdk.replies.alerts import Alert, AlertEvent, CreatedAlert, Delivery
from evalsvc_sdk.replies.comparisons import (
    Agreement,
    ChangedRow,
    ComparedGroup,
    ComparedRow,
    Comparison,
    LostScore,
    MetricComparison,
)
from evalsvc_sdk.replies.groups import Breakdown, Group
from evalsvc_sdk.replies.jobs import (
    Analysis,
    CreatedJob,
    Estimate,
    FileRows,
    Job,
    JobStatus,
    MetricAnalysis,
    MetricSummary,
    Progress,
    Result,
    Row,
)
from evalsvc_sdk.replies.metrics import Definition, OwnMetric
from evalsvc_sdk.replies.rankings import RankedMetric, RankedRun, RankedScore, Ranking
from evalsvc_sdk.replies.reviews import (
    GoodRate,
    ImportedRatings,
    JudgeAgreement,
    Misjudged,
    NewReview,
    QueueItem,
    Review,
    ReviewAgreement,
    ReviewerAgreement,
    ReviewQueue,
)
from evalsvc_sdk.replies.shared import Judge, Message, NamedJudge, Problem, Project, Usage
from evalsvc_sdk.replies.topics import Topic, Topics
from evalsvc_sdk.replies.tracks import (
    Bucket,
    MetricMean,
    Query,
    QueryDetail,
    Session,
    Source,
    Tokens,
    TraceState,
    Track,
    TrackDetail,
)

# Importing OpenTelemetry, asyncio and tqdm takes time that a user of the client alone should not pay.
if TYPE_CHECKING:
    from evalsvc_sdk.experiments.evaluation import Evaluation
    from evalsvc_sdk.experiments.ranking import Leaderboard, rank
    from evalsvc_sdk.experiments.running import evaluate
    from evalsvc_sdk.feedback import current_trace_id, send_feedback
    from evalsvc_sdk.recording import QueryRecorder, record_query
    from evalsvc_sdk.tracing import flush, instrument
else:
    _LAZY = {
        "Evaluation": "experiments.evaluation",
        "Leaderboard": "experiments.ranking",
        "rank": "experiments.ranking",
        "evaluate": "experiments.running",
        "QueryRecorder": "recording",
        "record_query": "recording",
        "current_trace_id": "feedback",
        "send_feedback": "feedback",
        "flush": "tracing",
        "instrument": "tracing",
    }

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
    "Breakdown",
    "Bucket",
    "ChangedRow",
    "Client",
    "ComparedGroup",
    "ComparedRow",
    "Comparison",
    "ConfigurationError",
    "CreatedAlert",
    "CreatedJob",
    "Definition",
    "Delivery",
    "Estimate",
    "EvalsvcError",
    "Evaluation",
    "FileRows",
    "GoodRate",
    "Group",
    "ImportedRatings",
    "Job",
    "JobFailedError",
    "JobStatus",
    "Judge",
    "JudgeAgreement",
    "Leaderboard",
    "LostScore",
    "Message",
    "MetricAnalysis",
    "MetricComparison",
    "MetricMean",
    "MetricSummary",
    "Misjudged",
    "NamedJudge",
    "NetworkError",
    "NewReview",
    "OwnMetric",
    "Problem",
    "Progress",
    "Project",
    "Query",
    "QueryDetail",
    "QueryRecorder",
    "QueueItem",
    "RankedMetric",
    "RankedRun",
    "RankedScore",
    "Ranking",
    "Result",
    "ResultNotReadyError",
    "Review",
    "ReviewAgreement",
    "ReviewQueue",
    "ReviewerAgreement",
    "Row",
    "Session",
    "Source",
    "Tokens",
    "Topic",
    "Topics",
    "TraceState",
    "Track",
    "TrackDetail",
    "Usage",
    "WaitTimeoutError",
    "current_trace_id",
    "evaluate",
    "flush",
    "instrument",
    "rank",
    "record_query",
    "send_feedback",
]
