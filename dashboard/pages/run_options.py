"""The options that a comparison and a ranking share."""

from collections.abc import Iterable
from typing import Any

from django import forms as django_forms
from django.http import QueryDict
from rest_framework.exceptions import ValidationError

from dashboard.pages import forms
from evalsvc.core.api.error_replies import as_api_error
from oneshot.comparisons.serializers import RankOptions


class RunOptions(forms.Form):
    shape = RankOptions

    pair_by = django_forms.CharField(required=False, help_text="A column such as an id. The question if empty.")
    metrics = forms.metric_boxes("With none ticked, all that the jobs share are shown.")

    def __init__(self, query: QueryDict, metrics: Iterable[str]) -> None:
        given = query.copy()
        given.setlist("metrics", listed(query, "metrics"))
        super().__init__(given)
        self.fields["metrics"].choices = forms.metric_choices(dict.fromkeys(metrics))  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data | {"metrics": ",".join(self.cleaned_data.get("metrics", ()))}
        return self.check_with(self.shape, {name: value for name, value in given.items() if value not in ("", None)})

    def refuse(self, error: ValidationError) -> None:
        """The message names its option in words, so the API's name for it is dropped."""
        self.add_error(None, str(as_api_error(error)).partition(": ")[2])


def listed(query: QueryDict, name: str) -> list[str]:
    """A form repeats a parameter, and a link may put commas between its values, as the API does."""
    return [value for values in query.getlist(name) for value in values.split(",") if value]
