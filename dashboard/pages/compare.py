"""Two jobs side by side."""

from typing import Any

from django import forms as django_forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from rest_framework.exceptions import ValidationError

from dashboard import charts
from dashboard.changes import mark_changes
from dashboard.pages import forms
from dashboard.pages.base import PAGE_SIZE, PageRequest, page
from dashboard.wording import label
from evalsvc.core.api.error_replies import as_api_error
from oneshot import selectors
from oneshot.comparisons.selectors import compare_jobs
from oneshot.comparisons.serializers import CompareOptions
from oneshot.models import Job, JobStatus

SIDES = ("baseline", "candidate")
JOBS_OFFERED = 200


class Options(forms.Form):
    tolerance = django_forms.FloatField(required=False, help_text="The fall in a score that matters. 0.05 if empty.")
    pair_by = django_forms.CharField(required=False, help_text="A column such as an id. The question if empty.")
    metrics = forms.metric_boxes("With none ticked, all that both jobs have are compared.")

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data | {"metrics": ",".join(self.cleaned_data.get("metrics", ()))}
        return self.check_with(
            CompareOptions, {name: value for name, value in given.items() if value not in ("", None)}
        )


@page("GET")
def compare(request: PageRequest) -> HttpResponse:
    chosen = {side: selectors.job_of(request.project, uid) for side in SIDES if (uid := request.GET.get(side))}
    completed = (
        selectors.jobs_of(request.project)
        .filter(status=JobStatus.COMPLETED)
        .only("project", "uid", "name", "created_at")
    )
    offered = list(dict.fromkeys([*completed.order_by("-created_at")[:JOBS_OFFERED], *chosen.values()]))
    options = _options(request)
    context = {"jobs": offered, "sides": {side: chosen.get(side) for side in SIDES}, "options": options}
    if len(chosen) == len(SIDES) and options.is_valid():
        try:
            context |= _shown(request, chosen, compare_jobs(**chosen, **options.cleaned_data))
        except ValidationError as error:
            options.add_error(None, str(as_api_error(error)).removeprefix("pair_by: "))
    return render(request, "dashboard/compare.html", context, status=422 if options.errors else 200)


def _options(request: PageRequest) -> Options:
    """A link may name the metrics with commas between, as the API does."""
    given = request.GET.copy()
    given.setlist("metrics", [name for names in given.getlist("metrics") for name in names.split(",") if name])
    return Options(given)


def _shown(request: PageRequest, jobs: dict[str, Job], comparison: dict[str, Any]) -> dict[str, Any]:
    changed = [_list(request, name, rows) for name, rows in _changed_rows(comparison).items()]
    for change in (change for each in changed for change in each["items"]):
        before, after = (change[side] for side in SIDES)
        before["parts"], after["parts"] = mark_changes(before["response"], after["response"])
    unpaired = []
    for side, job in jobs.items():
        rows = job.rows.filter(row_id__in=comparison["unpaired_rows"][side]).only("job", "row_id", "user_input")
        unpaired.append(_list(request, f"only_in_the_{side}", rows.order_by("row_id")) | {"job": job})
    shown = {"comparison": comparison, "marks": _marks(comparison["metrics"]), "changed": changed, "unpaired": unpaired}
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


def _marks(metrics: dict[str, dict[str, Any]]) -> dict[str, dict[str, float]]:
    """All intervals share one scale."""
    drawn = {name: metric for name, metric in metrics.items() if metric["ci95"]}
    reach = max([0.02, *(abs(end) for metric in drawn.values() for end in metric["ci95"])])
    return {name: charts.interval_mark(metric["delta"], metric["ci95"], reach) for name, metric in drawn.items()}
