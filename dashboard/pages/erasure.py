"""Erasing one trace, or all those of a user."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from dashboard.pages.base import PageRequest, confirm, is_confirmed, page
from dashboard.pages.forms import Form
from dashboard.wording import counted
from evalsvc.core.models import Role
from tracking.erasure import services
from tracking.erasure.api import Erasure
from tracking.erasure.matching import find_matches
from tracking.models import TraceState
from tracking.selectors import track_of

WHAT_GOES = "Spans, scores, reviews and feedback go, and the track's figures change. This cannot be undone."
WHAT_STAYS = "Backups, exports and alerts that were already sent are out of reach."
LATER_TURNS = (
    "If it is part of a conversation, later turns may repeat its text as their history. "
    "To be rid of that too, erase the whole conversation or the user's traces."
)


class ErasureForm(Form):
    key = forms.CharField(label="Metadata key", initial="user.id", strip=False, help_text="Or session.id, or your own.")
    # An id may really end in a space, and would otherwise be taken for somebody else's.
    value = forms.CharField(
        strip=False,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
        help_text="Exactly as the app sends it, even if the track masks it.",
    )

    def clean(self) -> dict[str, Any]:
        return self.check_with(Erasure, {"metadata": {self.cleaned_data.get("key"): self.cleaned_data.get("value")}})


@page("GET", "POST", to_see=Role.MEMBER)
def by_metadata(request: PageRequest, track_uid: str) -> HttpResponse:
    """Every step is a POST, so that the value is in no address and no access log."""
    track = track_of(request.project, track_uid)
    form = ErasureForm(request.POST or None)
    if form.is_valid():
        metadata = form.cleaned_data["metadata"]
        if is_confirmed(request):
            messages.success(request, f"Erased {counted(services.erase_matching(track, metadata), 'trace')}.")
            return redirect("track", track.uid)
        [(key, value)] = metadata.items()
        if count := len(find_matches(track, metadata).trace_ids):
            traces = counted(count, "trace")
            return confirm(
                request,
                question=f"Erase {traces}?",
                consequences=[
                    f"That is every trace of “{track.name}” whose {key} is “{value}”.",
                    WHAT_GOES,
                    WHAT_STAYS,
                ],
                action=f"Erase {traces}",
                back=reverse("track", args=[track.uid]),
            )
        form.add_error(None, "No trace of this track has that value. Capitals and spaces count.")
    return render(request, "dashboard/erase.html", {"track": track, "form": form})


@page("GET", "POST", to_see=Role.MEMBER)
def one_trace(request: PageRequest, track_uid: str, trace_id: str) -> HttpResponse:
    track = track_of(request.project, track_uid)
    if request.method == "POST":
        services.erase_trace(track, trace_id)
        messages.success(request, "The trace was erased.")
        return redirect("track", track.uid)
    if not services.holds_trace(track, trace_id):
        raise Http404(services.NO_SUCH_TRACE)
    records = track.traces.filter(trace_id=trace_id.lower())
    count = records.exclude(status="").count()
    held = f", with its {count:,} {'query' if count == 1 else 'queries'}" if count else ""
    has_page = records.filter(position=0, state=TraceState.SCORED).exists()
    return confirm(
        request,
        question="Erase this trace?",
        consequences=[f"1 trace of “{track.name}” will be erased{held}.", WHAT_GOES, LATER_TURNS, WHAT_STAYS],
        action="Erase the trace",
        back=reverse("query", args=[track.uid, trace_id]) if has_page else reverse("track", args=[track.uid]),
    )
