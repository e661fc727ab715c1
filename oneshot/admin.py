from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from evalsvc.core.base_admin import USAGE_FIELDS, ReadOnlyAdmin, report_action
from oneshot import deletion, services
from oneshot.models import Job


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["uid", "name", "project", "status", "progress", "judge_calls", "tokens", "error", "created_at"]
    list_filter = ["status", "created_at", ("project", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["project"]
    search_fields = ["uid", "name", "project__name", "error"]
    ordering = ["-created_at"]
    actions = ["retry", "cancel"]
    fieldsets = [
        (None, {"fields": ["uid", "name", "project", "status", "progress", "error", "waiting_reason", "warnings"]}),
        ("Upload", {"fields": ["format", "column_map", "params", "definitions"]}),
        ("Scores", {"fields": ["judge_name", "judge", "columns", "metrics", "metrics_skipped", "summary"]}),
        ("Usage", {"fields": USAGE_FIELDS}),
        ("Times", {"fields": ["created_at", "started_at", "completed_at"]}),
    ]

    def progress(self, job: Job) -> str:
        return f"{job.rows_done} of {job.rows_total} rows"

    def tokens(self, job: Job) -> int:
        return job.usage.judge_tokens

    @admin.action(description="Retry the selected jobs, if they failed", permissions=["operate"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        retried = [services.retry_job(job) for job in jobs]
        report_action(request, "Jobs retried", sum(retried), len(retried), "Only a failed job can be retried.")

    @admin.action(description="Cancel the selected jobs", permissions=["operate"])
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        selected = jobs.count()
        cancelled = services.fail_jobs(jobs, services.CANCELLED)
        report_action(request, "Jobs cancelled", cancelled, selected, "A job that has ended cannot be cancelled.")

    def delete_model(self, request: HttpRequest, obj: Job) -> None:
        deletion.delete_job(obj)
