from collections.abc import Iterable

from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError

from evalsvc.core.data.selectors import one_or_404
from evalsvc.core.models import OwnMetric, Project
from evalsvc.scoring.metrics import catalogue
from evalsvc.scoring.metrics.metric import Catalogue
from evalsvc.scoring.metrics.own import Definition


def metrics_of(project: Project) -> QuerySet[OwnMetric]:
    return project.own_metrics.filter(deleted_at=None).order_by("name")


def metric_of(project: Project, name: str) -> OwnMetric:
    return one_or_404(metrics_of(project), name=name)


def definitions_of(project: Project) -> dict[str, Definition]:
    return dict(metrics_of(project).values_list("name", "definition"))


def catalogue_of(project: Project) -> Catalogue:
    return catalogue(definitions_of(project))


def check_known(field: str, names: Iterable[str | None] | None, known: Iterable[str]) -> None:
    choices = list(known)
    for name in names or ():
        if name and name not in choices:
            raise ValidationError({field: f"{name!r:.60} is not a metric; choose from {', '.join(choices)}."})
