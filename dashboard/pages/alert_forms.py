"""The form that adds an alert rule."""

from typing import Any

from django import forms
from django.http import QueryDict

from dashboard.pages.forms import Form, metric_choices
from evalsvc.scoring.metrics import METRICS
from evalsvc.scoring.metrics.feedback import USER_FEEDBACK
from tracking.alerts.models import AlertFormat, AlertKind
from tracking.alerts.serializers import PARAMETERS, AlertRuleForm
from tracking.models import Track


class NewRule(Form):
    kind = forms.ChoiceField(label="Alert when", choices=AlertKind.choices)
    metric = forms.ChoiceField(required=False)
    threshold = forms.FloatField(
        required=False, help_text="The floor, or the size of a change worth knowing of (0.1 if empty)."
    )
    minutes = forms.FloatField(required=False, help_text="60 for silence and 15 for a stall, if empty.")
    url = forms.CharField(
        label="Send to", required=False, help_text="A webhook's URL. Without one, alerts only show here."
    )
    format = forms.ChoiceField(choices=AlertFormat.choices)

    def __init__(self, values: QueryDict | None, track: Track) -> None:
        super().__init__(values)
        watchable = [*(track.metrics or METRICS), USER_FEEDBACK]
        self.fields["metric"].choices = metric_choices(watchable)  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        """A browser also sends the fields that this kind of rule hides."""
        used = {"kind", "url", "format", *PARAMETERS.get(self.cleaned_data.get("kind", ""), ())}
        given = {name: value for name, value in self.cleaned_data.items() if name in used and value != ""}
        return self.check_with(AlertRuleForm, given)
