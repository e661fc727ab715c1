from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from evalsvc.core.base_admin import USAGE_FIELDS, ReadOnlyAdmin
from tracking import deletion, services
from tracking.health import explain_waiting, health_of
from tracking.models import Trace, Track


@admin.register(Track)
class TrackAdmin(ReadOnlyAdmin):
    list_display = ["name", "uid", "project", "active", "judge_problem", "created_at"]
    list_filter = ["active", ("project", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["project"]
    search_fields = ["uid", "name", "project__name"]
    fields = ["name", "uid", "project", "active", "judge", "mask", "traces_by_state", "judge_problem", "created_at"]

    def traces_by_state(self, track: Track) -> str:
        return ", ".join(f"{count} {state}" for state, count in health_of(track).traces.items())

    def delete_model(self, request: HttpRequest, obj: Track) -> None:
        deletion.delete_track(obj)


@admin.register(Trace)
class TraceAdmin(ReadOnlyAdmin):
    list_display = ["trace_id", "position", "track", "state", "why", "span_count", "attempts", "received_at", "due_at"]
    list_filter = ["state", "track"]
    list_select_related = ["track"]
    search_fields = ["trace_id__exact"]
    actions = ["retry"]
    show_full_result_count = False
    fieldsets = [
        (None, {"fields": ["trace_id", "track", "state", "why", "span_count", "received_at", "due_at"]}),
        ("Query", {"fields": ["user_input", "response", "status", "error", "model", "metadata", "sources"]}),
        ("Scores", {"fields": ["judge", "scores", "null_reasons", "diagnosis"]}),
        ("Usage", {"fields": USAGE_FIELDS}),
    ]

    @admin.display(description="reason")
    def why(self, trace: Trace) -> str:
        explain_waiting(trace.track, [trace])
        return trace.reason

    def has_delete_permission(self, request: HttpRequest, obj: Trace | None = None) -> bool:
        return False

    @admin.action(description="Score the selected traces again", permissions=["operate"])
    def retry(self, request: HttpRequest, traces: QuerySet[Trace]) -> None:
        # Counted first, since a retried trace is due too, and may no longer pass the list's filter.
        passed_over = {
            "Already in line, so not retried": traces.filter(due_at__isnull=False).count(),
            "Too old to retry, as their spans are gone": traces.filter(due_at=None, spans_dropped=True).count(),
        }
        if retried := services.retry_traces(traces):
            messages.success(request, f"Traces retried: {retried:,}.")
        for reason, count in passed_over.items():
            if count:
                messages.warning(request, f"{reason}: {count:,}.")
