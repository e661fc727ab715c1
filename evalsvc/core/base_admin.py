"""What the admin's pages share, in the core and in both apps."""

from dataclasses import fields
from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_protect

from evalsvc.scoring.usage import Usage

USAGE_FIELDS = tuple(field.name for field in fields(Usage))
# What goes with a record, and the way from each such thing back to it. Strings, because the apps depend on the core.
HOLDINGS = {
    "core.Project": {
        "core.ApiKey": "project",
        "oneshot.Job": "project",
        "oneshot.Row": "job__project",
        "tracking.Track": "project",
        "tracking.Trace": "track__project",
        "tracking.AlertRule": "track__project",
    },
    "oneshot.Job": {"oneshot.Row": "job"},
    "tracking.Track": {"tracking.Trace": "track", "tracking.AlertRule": "track"},
}


def report_action(request: HttpRequest, outcome: str, done: int, selected: int, why_not: str) -> None:
    """Green only if the action did something to all that was selected."""
    if done and done >= selected:
        messages.success(request, f"{outcome}: {done}.")
    else:
        messages.warning(request, f"{outcome}: {done} of {selected}. {why_not}")


def count_holdings(holder: str, records: Any) -> dict[str, int]:
    counts = {}
    for label, path in HOLDINGS.get(holder, {}).items():
        held = apps.get_model(label)
        counts[str(held._meta.verbose_name_plural)] = held._default_manager.filter(**{f"{path}__in": records}).count()
    return counts


class SearchedInAnyCase(admin.ModelAdmin[Any]):
    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return [name if name.endswith("__exact") else f"{name}__mentions" for name in self.search_fields]


class DeletedByService(SearchedInAnyCase):
    """For records that hold rows and files. A subclass's `delete_model` calls the service that removes them."""

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        # Django would load and list every row that the records hold.
        counts = {str(self.opts.verbose_name_plural): len(objs), **self.holdings(objs)}
        return [str(record) for record in objs], counts, set(), self.obstacles(objs)

    def holdings(self, records: Any) -> dict[str, int]:
        return count_holdings(self.opts.label, records)

    def obstacles(self, records: Any) -> list[str]:
        return []

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for record in queryset:
            self.delete_model(request, record)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        # Without Django's one transaction around it all, so that the batches stay short.
        return csrf_protect(self._delete_view)(request, object_id, extra_context)  # type: ignore[attr-defined,no-any-return]


class ReadOnlyAdmin(DeletedByService):
    """For records that only the services may create or change."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        """Retrying and cancelling take Django's change permission, although no form changes anything."""
        return super().has_change_permission(request)
