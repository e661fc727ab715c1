"""Shows a job's params, each as a link to the jobs that share it."""

from typing import Any

from django import template
from django.template import RequestContext
from django.urls import reverse

from evalsvc.core.api.filters import PARAM
from evalsvc.params import param_text
from oneshot.models import Job

register = template.Library()
register.filter(param_text)


@register.inclusion_tag("dashboard/parts/param_links.html", takes_context=True)
def param_links(context: RequestContext, job: Job) -> dict[str, Any]:
    """A click narrows the filters that the page already has."""
    filters = {name: value for name, value in context.request.GET.items() if name.startswith(PARAM)}
    params = [(name, param_text(value)) for name, value in sorted(job.params.items())]
    return {"params": [(name, text, reverse("jobs", query=filters | {PARAM + name: text})) for name, text in params]}
