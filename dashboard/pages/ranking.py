"""Several jobs in one table."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from rest_framework.exceptions import ValidationError

from dashboard.pages.base import PageRequest, page
from dashboard.pages.run_options import RunOptions, listed
from evalsvc.scoring.comparison import MAX_RUNS, Standing, labels_of
from evalsvc.scoring.metrics import in_order
from oneshot.comparisons.selectors import rank_jobs
from oneshot.selectors import job_of


@page("GET")
def ranking(request: PageRequest) -> HttpResponse:
    uids = list(dict.fromkeys(listed(request.GET, "jobs")))
    if not 2 <= len(uids) <= MAX_RUNS:
        context = {"ticked": len(uids), "max_runs": MAX_RUNS}
        return render(request, "dashboard/ranking.html", context, status=422 if uids else 200)
    jobs = [job_of(request.project, uid) for uid in uids]
    options = RunOptions(request.GET, in_order(name for job in jobs for name in job.metrics))
    shown = {}
    if options.is_valid():
        try:
            shown = _shown(rank_jobs(jobs, **options.cleaned_data), uids, options.cleaned_data)
        except ValidationError as error:
            options.refuse(error)
    status = 422 if options.errors else 200
    return render(request, "dashboard/ranking.html", shown | {"uids": uids, "options": options}, status=status)


def _shown(ranking: dict[str, Any], uids: list[str], options: dict[str, Any]) -> dict[str, Any]:
    runs, sorted_by = ranking["runs"], ranking["sorted_by"]
    names = sorted(ranking["metrics"], key=lambda name: name != sorted_by)
    pairing = {"pair_by": options["pair_by"]} if options["pair_by"] else {}
    labels = labels_of(runs)

    def column(name: str) -> dict[str, Any]:
        first = ",".join(dict.fromkeys([name, *names]))
        link = reverse("ranking", query={"jobs": ",".join(uids), "metrics": first, **pairing})
        return {**ranking["metrics"][name], "name": name, "link": link}

    def row(run: dict[str, Any]) -> dict[str, Any]:
        sides = {"baseline": runs[0]["eval_uid"], "candidate": run["eval_uid"]}
        return run | {
            "params": [(name, run["params"].get(name)) for name in ranking["params"]],
            "metrics": [run["metrics"][name] | {"name": name} for name in names],
            "comparison": reverse("compare", query=sides | pairing),
        }

    def standing(verdict: Standing) -> list[str]:
        labelled = zip(labels, runs, strict=True)
        return [label for label, run in labelled if sorted_by and run["metrics"][sorted_by]["verdict"] == verdict]

    def behind_elsewhere() -> list[tuple[str, list[str]]]:
        """Those that the first metric does not rule out, but another does."""
        worse_on = ([name for name in names if run["metrics"][name]["verdict"] == Standing.WORSE] for run in runs)
        labelled = zip(labels, worse_on, strict=True)
        return [(label, metrics) for label, metrics in labelled if metrics and sorted_by not in metrics]

    return {
        "ranking": ranking,
        "columns": list(map(column, names)),
        "runs": list(map(row, runs)),
        "leader": labels[0],
        "level": standing(Standing.NO_CLEAR_DIFFERENCE),
        "unplaced": standing(Standing.INCOMPLETE),
        "behind_elsewhere": behind_elsewhere(),
    }
