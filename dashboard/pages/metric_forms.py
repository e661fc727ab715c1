"""The form that defines a metric, and the rows to try it on."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from dashboard.pages.forms import ChoosesJudge, Form
from evalsvc.core.metrics.serializers import NewMetric
from evalsvc.core.models import OwnMetric, Project
from evalsvc.scoring.metrics.own import FIELDS
from evalsvc.scoring.samples import Sample
from oneshot.selectors import job_of, jobs_of
from oneshot.trials import TRIAL_ROWS
from tracking.models import TraceState
from tracking.selectors import track_of, tracks_of

KINDS = {
    "pattern": "Pattern: the answer matches a regular expression",
    "rubric": "Rubric: an LLM judge answers your question",
    "column": "Column: a score that you worked out yourself",
}
SOURCES_OFFERED = 20
TYPED = "typed"


def _lines(count: int) -> forms.Textarea:
    return forms.Textarea({"rows": count, "dir": "auto"})


class MetricForm(Form):
    name = forms.CharField(max_length=32, help_text="Such as cites_source.")
    kind = forms.ChoiceField(choices=KINDS.items())
    pattern = forms.CharField(
        required=False, strip=False, help_text=r"In RE2's syntax, such as \[\d+\]. Begin with (?i) to ignore case."
    )
    column = forms.CharField(
        required=False, help_text="A file's column or a trace's metadata, with a number from 0 to 1, or true or false."
    )
    question = forms.CharField(required=False, widget=_lines(2), help_text="Such as: Is the answer polite?")
    levels = forms.CharField(
        required=False,
        widget=_lines(3),
        help_text="One on each line: the first scores 0 and the last 1. With none, yes scores 1 and no 0.",
    )
    lower_is_better = forms.BooleanField(label="Lower is better, as when it looks for a problem", required=False)
    meaning = forms.CharField(required=False, help_text="Shown beside its scores. Optional.")

    def __init__(self, values: QueryDict | None, metric: OwnMetric | None) -> None:
        super().__init__(values, initial=_as_shown(metric) if metric else None)
        self.fields["name"].disabled = metric is not None

    def clean(self) -> dict[str, Any]:
        """A browser also sends the fields that this kind hides."""
        given = self.cleaned_data
        given["levels"] = [line for line in given.get("levels", "").splitlines() if line.strip()]
        given["question"] = given.get("question", "").replace("\r\n", "\n")
        used = ("name", "kind", "meaning", *FIELDS.get(given.get("kind", ""), ()))
        values = {name: given[name] for name in used if given.get(name)}
        return self.check_with(NewMetric, values | {"higher_is_better": not given["lower_is_better"]})


def _as_shown(metric: OwnMetric) -> dict[str, Any]:
    definition = metric.definition
    levels, inverted = "\n".join(definition.get("levels", ())), not definition["higher_is_better"]
    # A browser would drop a line break from a field of one line.
    pattern = definition.get("pattern", "").replace("\n", r"\n")
    return {**definition, "name": metric.name, "pattern": pattern, "levels": levels, "lower_is_better": inverted}


class TrialForm(ChoosesJudge):
    field_order = ["source", "user_input", "response"]

    source = forms.ChoiceField(label="Try it on", required=False)
    # In a field of one line, Enter would press Save.
    user_input = forms.CharField(label="A question", max_length=10_000, required=False, widget=_lines(1))
    response = forms.CharField(label="Its answer", max_length=100_000, required=False, widget=_lines(3))

    def __init__(self, values: QueryDict | None, project: Project) -> None:
        super().__init__(values)
        self.project = project
        jobs = jobs_of(project).order_by("-created_at").values_list("uid", "name")[:SOURCES_OFFERED]
        tracks = tracks_of(project).order_by("-created_at").values_list("uid", "name")[:SOURCES_OFFERED]
        self.fields["source"].choices = [  # type: ignore[attr-defined]
            *((f"job {uid}", f"The first rows of {name}") for uid, name in jobs),
            *((f"track {uid}", f"The newest queries of {name}") for uid, name in tracks),
            (TYPED, "An answer that I type"),
        ]

    def samples(self, needs_answers: bool) -> list[Sample]:
        kind, _, uid = self.cleaned_data["source"].partition(" ")
        records: QuerySet[Any]
        if kind == "job":
            records = job_of(self.project, uid).rows.order_by("row_id")
        elif kind == "track":
            records = track_of(self.project, uid).traces.filter(state=TraceState.SCORED).order_by("-started_at")
        else:
            response = self.cleaned_data["response"].replace("\r\n", "\n")
            return [Sample(self.cleaned_data["user_input"], response)] if response else []
        usable = records.exclude(response=None) if needs_answers else records
        return [record.sample for record in usable[:TRIAL_ROWS]]
