from dataclasses import fields
from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.csrf import csrf_protect

from evalsvc.core import accounts
from evalsvc.core.models import ApiKey, User
from evalsvc.core.user_deletion import delete_user
from evalsvc.scoring.samples import Usage

admin.site.site_header = admin.site.site_title = "evalsvc"
admin.site.index_title = "Operations"

USAGE_FIELDS = tuple(field.name for field in fields(Usage))
# What goes with a record, and the way from each such thing back to it. Strings, because the apps depend on the core.
HOLDINGS = {
    "core.User": {
        "core.ApiKey": "owner",
        "oneshot.Job": "owner",
        "oneshot.Row": "job__owner",
        "tracking.Track": "owner",
        "tracking.Trace": "track__owner",
        "tracking.AlertRule": "track__owner",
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


class SearchedInAnyCase(admin.ModelAdmin[Any]):
    def get_search_fields(self, request: HttpRequest) -> list[str]:
        return [name if name.endswith("__exact") else f"{name}__mentions" for name in self.search_fields]


class DeletedByService(SearchedInAnyCase):
    """For records that hold rows and files. A subclass's `delete_model` calls the service that removes them."""

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        # Django would load and list every row that the records hold.
        counts = {str(self.opts.verbose_name_plural): len(objs)}
        for label, path in HOLDINGS.get(self.opts.label, {}).items():
            held = apps.get_model(label)
            counts[str(held._meta.verbose_name_plural)] = held._default_manager.filter(**{f"{path}__in": objs}).count()
        return [str(record) for record in objs], counts, set(), []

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


class PasswordReset(AdminPasswordChangeForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> Any:
        accounts.lift_lockout(self.user)
        return super().save(commit)


@admin.register(User)
class UserAdmin(DeletedByService, DjangoUserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "user_uid", "is_active", "is_staff", "date_joined"]
    search_fields = ["username", "email", "user_uid"]
    change_password_form = PasswordReset

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_user(obj)


@admin.register(ApiKey)
class ApiKeyAdmin(SearchedInAnyCase):
    list_display = ["prefix", "owner", "name", "scope", "created_at", "last_used_at", "revoked_at"]
    list_filter = ["scope", ("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["owner"]
    search_fields = ["prefix", "name", "owner__username"]
    autocomplete_fields = ["owner"]
    actions = ["revoke"]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["owner", "scope", "prefix", "created_at", "last_used_at", "revoked_at"] if obj else []

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.secret = accounts.issue_key(obj)  # type: ignore[attr-defined]

    def response_add(self, request: HttpRequest, obj: ApiKey, post_url_continue: str | None = None) -> HttpResponse:
        # A page of its own, since a message would put the key in a cookie.
        context = {**self.admin_site.each_context(request), "title": "New API key", "key": obj}
        return TemplateResponse(request, "admin/key_created.html", context)

    @admin.action(description="Revoke the selected keys", permissions=["change"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> HttpResponse | None:
        if "confirmed" not in request.POST and keys.filter(revoked_at=None).exists():
            context = {**self.admin_site.each_context(request), "title": "Revoke these keys?"}
            return TemplateResponse(request, "admin/revoke_keys.html", context | {"keys": keys.filter(revoked_at=None)})
        selected = keys.count()
        report_action(request, "Keys revoked", accounts.revoke_keys(keys), selected, "The others already were.")
        return None
