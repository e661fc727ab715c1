"""Two jobs side by side."""

from typing import Any
from urllib.parse import urlencode

from django import forms as django_forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from rest_framework.exceptions import ValidationError

from dashboard.changes import mark_changes
from dashboard.charts.shapes import interval_mark
from dashboard.pages.base import PAGE_SIZE, PageRequest, page
from dashboard.pages.run_options import RunOptions
from dashboard.wording import label
from evalsvc.scoring.comparison import keys_to_group_by
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.metrics.metric import Catalogue
from oneshot import selectors
from oneshot.comparisons.selectors import compare_runs, run_of
from oneshot.comparisons.serializers import CompareOptions
from oneshot.models import Job, JobStatus

SIDES = ("baseline", "candidate")
JOBS_OFFERED = 200
KEYS_OFFERED = 20


class Options(RunOptions):
    shape = CompareOptions

    tolerance = django_forms.FloatField(required=False, help_text="The fall in a score that matters. 0.05 if empty.")
    by = django_forms.CharField(label="Break down by", required=False, help_text="A column such as a category.")


@page("GET")
def compare(request: PageRequest) -> HttpResponse:
    chosen = {side: selectors.job_of(request.project, uid) for side in SIDES if (uid := request.GET.get(side))}
    completed = (
        selectors.jobs_of(request.project)
        .filter(status=JobStatus.COMPLETED)
        .only("project", "uid", "name", "created_at")
    )
    offered = list(dict.fromkeys([*completed.order_by("-created_at")[:JOBS_OFFERED], *chosen.values()]))
    options = Options(request.GET, [*METRICS, *(name for job in chosen.values() for name in job.metrics)])
    context = {"jobs": offered, "sides": {side: chosen.get(side) for side in SIDES}, "options": options}
    if len(chosen) == len(SIDES) and options.is_valid():
        try:
            runs = {side: run_of(job, side) for side, job in chosen.items()}
            context |= _shown(request, chosen, compare_runs(**runs, **options.cleaned_data))
            context["group_links"] = _group_links(request, keys_to_group_by(**runs))
        except ValidationError as error:
            options.refuse(error)
    return render(request, "dashboard/compare.html", context, status=422 if options.errors else 200)


def _group_links(request: PageRequest, keys: list[str]) -> list[tuple[str, str]]:
    """Each starts the lists of rows at their first page again."""
    kept = {name: request.GET.getlist(name) for name in (*SIDES, *Options.base_fields) if request.GET.get(name)}
    return [(key, f"?{urlencode(kept | {'by': [key]}, doseq=True)}#groups") for key in keys[:KEYS_OFFERED]]


def _shown(request: PageRequest, jobs: dict[str, Job], comparison: dict[str, Any]) -> dict[str, Any]:
    changed = [_list(request, name, rows) for name, rows in _changed_rows(comparison).items()]
    for change in (change for each in changed for change in each["items"]):
        before, after = (change[side] for side in SIDES)
        before["parts"], after["parts"] = mark_changes(before["response"], after["response"])
        change["moves"] = list(change["deltas"].items())
    unpaired = []
    for side, job in jobs.items():
        rows = job.rows.filter(row_id__in=comparison["unpaired_rows"][side]).only("job", "row_id", "user_input")
        unpaired.append(_list(request, f"only_in_the_{side}", rows.order_by("row_id")) | {"job": job})
    shown = {"comparison": comparison, "changed": changed, "unpaired": unpaired}
    shown["metrics"] = _metrics(comparison["metrics"], jobs["baseline"].catalogue)
    if agreement := comparison["agreement"]:
        shown["disagreements"] = _list(request, "disagreements", agreement["disagreements"])
    return shown


def _changed_rows(comparison: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    losses, gains = comparison["losses"], comparison["gains"]
    if not comparison["agreement"]:
        return {"losses": losses, "gains": gains}
    # The answers are the same, so nothing was lost or gained. A judge that failed was neither strict nor lenient.
    return {
        "scored_by_only_one_judge": [row for row in losses + gains if not _both_scored(row)],
        "the_candidate_is_stricter": list(filter(_both_scored, losses)),
        "the_candidate_is_more_lenient": list(filter(_both_scored, gains)),
    }


def _both_scored(row: dict[str, Any]) -> bool:
    before, after = ({name for name, value in row[side]["metrics"].items() if value is not None} for side in SIDES)
    return before == after


def _list(request: PageRequest, name: str, items: Any) -> dict[str, Any]:
    """One page of a list. There are several lists, so each turns by a parameter of its own."""
    shown = Paginator(items, PAGE_SIZE).get_page(request.GET.get(name))
    links = {}
    for text, number in (("Previous page", shown.number - 1), ("Next page", shown.number + 1)):
        if number in shown.paginator.page_range:
            query = request.GET.copy()
            query[name] = str(number)
            links[text] = f"?{query.urlencode()}#{name}"
    return {"name": name, "title": label(name), "items": list(shown), "count": shown.paginator.count, "links": links}


def _metrics(metrics: dict[str, dict[str, Any]], catalogue: Catalogue) -> list[dict[str, Any]]:
    """All intervals share one scale."""
    drawn = {name: metric for name, metric in metrics.items() if metric["ci95"]}
    reach = max([0.02, *(abs(end) for metric in drawn.values() for end in metric["ci95"])])
    marks = {name: interval_mark(metric["delta"], metric["ci95"], reach) for name, metric in drawn.items()}
    return [metric | {"about": catalogue[name], "mark": marks.get(name)} for name, metric in metrics.items()]
