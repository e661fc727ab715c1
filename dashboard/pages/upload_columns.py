"""The upload form's second step: a file's first rows, and a choice among its columns for each of ours."""

from dataclasses import dataclass

from django import forms

from dashboard.pages.base import PageRequest
from dashboard.pages.forms import Form
from evalsvc.core.data.db import release_connection
from evalsvc.scoring.columns import REQUIRED_COLUMNS
from oneshot.datasets.columns import folded
from oneshot.datasets.formats import UNKNOWN_ENDING, format_of
from oneshot.datasets.preview import Preview, own_columns, preview, propose
from oneshot.datasets.problems import DatasetError, Problem, shorten
from oneshot.models import Job

PREFIX = "column"
LABELS = {
    "user_input": "Question",
    "response": "Your app's answer",
    "retrieved_contexts": "Retrieved contexts",
    "reference": "Reference answer",
    "retrieved_context_ids": "Retrieved ids",
    "reference_context_ids": "Right ids",
    "answerable": "Answerable",
    "history": "Earlier turns",
}


@dataclass(frozen=True)
class Chosen:
    """From our name to the file's, or to "" where the person chose none."""

    columns: dict[str, str]

    @property
    def renamed(self) -> dict[str, str]:
        return {ours: theirs for ours, theirs in self.columns.items() if theirs and folded(theirs) != ours}

    @property
    def only_retrieval(self) -> bool:
        return self.columns.get("response") == "" and bool(self.columns.get("reference_context_ids"))


class ColumnChoices(Form):
    """Only draws the fields. The upload checks the names against the file."""

    def __init__(self, names: list[str], chosen: Chosen) -> None:
        super().__init__(initial=chosen.columns, prefix=PREFIX)
        own = own_columns(names)
        for ours, label in LABELS.items():
            # A column that has our name is read unless another takes its place.
            none = [] if ours in own else [("", "None")]
            choices = none + [(name, shorten(name)) for name in names]
            self.fields[ours] = forms.ChoiceField(label=label, choices=choices, required=False, help_text=ours)


@dataclass(frozen=True)
class ColumnsStep:
    preview: Preview
    chosen: Chosen
    remembered_from: Job | None

    @property
    def choices(self) -> ColumnChoices:
        return ColumnChoices(self.preview.names, self.chosen)

    @property
    def needs_a_look(self) -> bool:
        return bool(self.chosen.renamed) or not all(self.chosen.columns[ours] for ours in REQUIRED_COLUMNS)


def posted_columns(request: PageRequest) -> Chosen:
    fields = {ours: f"{PREFIX}-{ours}" for ours in LABELS}
    return Chosen({ours: request.POST[field] for ours, field in fields.items() if field in request.POST})


def columns_step(request: PageRequest, afresh: bool) -> ColumnsStep | None:
    """With the choices that were posted, unless `afresh` says that they were made for another file."""
    if not (file := request.FILES.get("file")):
        return None
    if not (format := format_of(file.name or "")):
        raise DatasetError([Problem(None, None, UNKNOWN_ENDING)])
    release_connection()
    seen = preview(file.open("rb"), format)
    if not seen.names:
        return None
    proposal = propose(request.project, seen.names)
    proposed = dict.fromkeys(LABELS, "") | own_columns(seen.names) | proposal.columns
    posted = {} if afresh else posted_columns(request).columns
    kept = {ours: theirs for ours, theirs in posted.items() if theirs in ("", *seen.names)}
    return ColumnsStep(seen, Chosen(proposed | kept), None if kept else proposal.remembered_from)
