"""The pages' forms. They parse what a browser sends, and leave the rules to the API's serializers."""

from collections.abc import Iterable
from typing import Any

from django import forms
from rest_framework.serializers import Serializer

from dashboard.wording import DIAGNOSES, LISTED_STATES, SCOPES, label
from evalsvc.core.judges import judges_on_offer
from evalsvc.core.metrics.selectors import catalogue_of
from evalsvc.core.models import KeyScope
from evalsvc.scoring.config import DEFAULT
from evalsvc.scoring.masking import KINDS
from evalsvc.scoring.metrics import METRICS
from tracking.inputs import usual_metrics
from tracking.models import QueryStatus, Track
from tracking.serializers import NewTrack

SELDOM_SENT = {
    "reference": " (needs a reference)",
    "reference_context_ids": " (needs the right ids)",
    "answerable": " (needs answerable)",
}
PERSONAL_DATA = {
    "email": "Email addresses",
    "phone": "Phone numbers",
    "card": "Card numbers",
    "iban": "IBANs",
    "ip": "IP addresses",
}
ANY = [("", "Any")]
DIAGNOSIS_CHOICES = ANY + [(name, meaning.name) for name, meaning in DIAGNOSES.items()]
# A browser shows a time in any other format as empty, and the next search would then drop it.
TIME_INPUT = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M:%S")


class Form(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""

    def check_with(self, shape: type[Serializer[Any]], values: dict[str, Any]) -> dict[str, Any]:
        if self.errors:
            return values
        serializer = shape(data=values)
        if not serializer.is_valid():
            for name, messages in serializer.errors.items():
                # Those of a list's items come in a dict, by position.
                first = next(iter(messages.values())) if isinstance(messages, dict) else messages
                self.add_error(name if name in self.fields else None, first)
        return dict(serializer.validated_data)


def metric_choices(names: Iterable[str] = METRICS) -> list[tuple[str, str]]:
    return [(name, label(name)) for name in names]


def metric_boxes(help_text: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        choices=metric_choices(), widget=forms.CheckboxSelectMultiple, required=False, help_text=help_text
    )


def mask_boxes(when: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label="Mask personal data",
        choices=[(kind, PERSONAL_DATA[kind]) for kind in KINDS],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=f"{when} Names and postal addresses are not found.",
    )


def judge_choices(current: str = DEFAULT) -> list[tuple[str, str]]:
    """Each judge once, under its first name, unless another of its names is in use."""
    choices, seen = {}, set()
    for name, judge in judges_on_offer().items():
        if judge.identity not in seen or name == current:
            choices[name] = f"{name}: {'the embedded judge' if judge.kind == 'embedded' else judge.model}"
        seen.add(judge.identity)
    choices.setdefault(current, f"{current}: no longer available")
    return list(choices.items())


class ChoosesJudge(Form):
    """The choice stays out of the way while there is only one judge."""

    judge = forms.ChoiceField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if len(choices := judge_choices(self.initial.get("judge", DEFAULT))) > 1:
            self.fields["judge"].choices = choices  # type: ignore[attr-defined]
        else:
            del self.fields["judge"]

    def clean_judge(self) -> str:
        return str(self.cleaned_data["judge"] or self.initial.get("judge", DEFAULT))


class NewKey(Form):
    name = forms.CharField(max_length=100, required=False)
    scope = forms.ChoiceField(label="It may")

    def __init__(self, values: Any, may_change: bool) -> None:
        super().__init__(values)
        offered = [(scope, text) for scope, text in SCOPES.items() if may_change or scope == KeyScope.READ]
        self.fields["scope"].choices = offered  # type: ignore[attr-defined]


class RowFilters(Form):
    worst = forms.ChoiceField(label="Worst first by", required=False)
    diagnosis = forms.ChoiceField(choices=DIAGNOSIS_CHOICES, required=False)
    null = forms.ChoiceField(label="With no score for", required=False)
    q = forms.CharField(label="Search", max_length=1000, required=False, widget=forms.SearchInput)

    def __init__(self, values: dict[str, str], metrics: list[str]) -> None:
        super().__init__(values)
        choices = metric_choices(metrics)
        self.fields["worst"].choices = choices  # type: ignore[attr-defined]
        self.fields["null"].choices = [("", "No filter"), *choices]  # type: ignore[attr-defined]


class TrackName(ChoosesJudge):
    field_order = ["name"]

    name = forms.CharField(max_length=200)

    def clean(self) -> dict[str, Any]:
        # A judge that is no longer on offer may stay, so that the rest can still be changed.
        if self.cleaned_data.get("judge") == self.initial.get("judge"):
            self.cleaned_data.pop("judge", None)
        return self.check_with(NewTrack, self.cleaned_data)


class TrackSettings(TrackName):
    sample_rate = forms.FloatField(help_text="The share of queries to score, from 0 to 1.")
    daily_token_budget = forms.IntegerField(
        required=False, help_text="The judge's prompt and completion tokens in a UTC day. Empty for no limit."
    )
    retention_days = forms.IntegerField(
        label="Days to keep traces", required=False, help_text="Older ones are deleted for good. Empty keeps all."
    )
    contexts_from_prompt = forms.BooleanField(
        label="Check answers against the prompt's text when a query records no documents", required=False
    )
    mask = mask_boxes("Replaced with placeholders in traces that arrive from now on. Stored ones stay as they are.")
    metrics = metric_boxes(
        "With none ticked, all the built-in ones that a query allows are scored. "
        "Tick your own, and those in use are ticked with it when you save."
    )

    def __init__(self, values: Any, track: Track) -> None:
        super().__init__(values, initial=forms.model_to_dict(track))
        self.track = track
        self.fields["metrics"].choices = [  # type: ignore[attr-defined]
            (name, label(name) + "".join(note for column, note in SELDOM_SENT.items() if column in metric.inputs))
            for name, metric in catalogue_of(track.project).items()
        ]

    def clean_metrics(self) -> list[str] | None:
        ticked: list[str] = self.cleaned_data["metrics"]
        # No box was ticked while all were scored, so a first tick on one's own metric must not switch those off.
        if ticked and not self.track.metrics and METRICS.keys().isdisjoint(ticked):
            return [*usual_metrics(self.track), *ticked]
        return ticked or None


class QueryFilters(Form):
    """Only draws the fields. `read_filters` reads them, as it does for the API."""

    q = forms.CharField(label="Search", required=False, widget=forms.SearchInput)
    diagnosis = forms.ChoiceField(choices=DIAGNOSIS_CHOICES, required=False)
    metric = forms.ChoiceField(required=False)
    below = forms.FloatField(required=False)
    above = forms.FloatField(required=False)
    state = forms.ChoiceField(choices=LISTED_STATES.items(), required=False)
    status = forms.ChoiceField(choices=ANY + QueryStatus.choices, required=False)
    since = forms.DateTimeField(label="From (UTC)", required=False, widget=TIME_INPUT)
    until = forms.DateTimeField(label="Until (UTC)", required=False, widget=TIME_INPUT)

    def __init__(self, track: Track, initial: dict[str, Any]) -> None:
        super().__init__(initial=initial)
        self.fields["metric"].choices = ANY + metric_choices(track.catalogue)  # type: ignore[attr-defined]
