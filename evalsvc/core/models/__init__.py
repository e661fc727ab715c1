"""The tables that jobs and tracks share."""

from evalsvc.core.models.accounts import ApiKey, Invitation, KeyScope, Membership, Project, Role, User
from evalsvc.core.models.forms import Submission
from evalsvc.core.models.reviews import Review, ReviewHold
from evalsvc.core.models.scores import OwnMetric, ScoredSample, StoredCell
from evalsvc.core.models.topics import Basis, Placement, Topic, TopicSet
from evalsvc.core.models.work import Leased, Metered, Tally, Worker

__all__ = [
    "ApiKey",
    "Basis",
    "Invitation",
    "KeyScope",
    "Leased",
    "Membership",
    "Metered",
    "OwnMetric",
    "Placement",
    "Project",
    "Review",
    "ReviewHold",
    "Role",
    "ScoredSample",
    "StoredCell",
    "Submission",
    "Tally",
    "Topic",
    "TopicSet",
    "User",
    "Worker",
]
