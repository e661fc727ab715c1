from typing import Any

from django.utils import timezone
from rest_framework.exceptions import ValidationError

from evalsvc.core.data.db import lock, writing
from evalsvc.core.metrics.selectors import metrics_of
from evalsvc.core.metrics.serializers import MAX_OWN_METRICS
from evalsvc.core.models import OwnMetric, Project
from evalsvc.scoring.metrics.own import rule_of


def create_metric(project: Project, name: str, **definition: Any) -> OwnMetric:
    with writing():
        lock(Project.objects.filter(pk=project.pk))
        if metrics_of(project).filter(name=name).exists():
            raise ValidationError({"name": f"The project already has a metric called {name}."})
        if metrics_of(project).count() >= MAX_OWN_METRICS:
            raise ValidationError(f"A project may define {MAX_OWN_METRICS} metrics; delete one first.")
        metric, is_new = project.own_metrics.get_or_create(name=name, defaults={"definition": definition})
        if not is_new:
            metric.deleted_at = None
            change_metric(metric, **definition)
        return metric


def change_metric(metric: OwnMetric, **definition: Any) -> None:
    before = metric.definition
    if rule_of(before) != rule_of(definition) or before["higher_is_better"] != definition["higher_is_better"]:
        metric.redefined_at = timezone.now()
    metric.definition = definition
    with writing():
        metric.save()


def delete_metric(metric: OwnMetric) -> None:
    """Jobs and tracks keep the scores that they have. A track gets no more of them."""
    with writing():
        OwnMetric.objects.filter(pk=metric.pk).update(deleted_at=timezone.now())
