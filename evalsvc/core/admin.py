from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from evalsvc.core import accounts
from evalsvc.core.base_admin import DeletedByService, ReadOnlyAdmin, SearchedInAnyCase, count_holdings, report_action
from evalsvc.core.models import ApiKey, Membership, Project, Role, User
from evalsvc.core.projects.deletion import delete_project, delete_user, projects_only_of
from evalsvc.core.projects.members import LastOwnerError, own_project

admin.site.site_header = admin.site.site_title = "evalsvc"
admin.site.index_title = "Operations"


class PasswordReset(AdminPasswordChangeForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> Any:
        accounts.lift_lockout(self.user)
        return super().save(commit)


@admin.register(User)
class UserAdmin(DeletedByService, DjangoUserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "user_uid", "is_active", "is_staff", "date_joined"]
    search_fields = ["username", "email", "user_uid"]
    change_password_form = PasswordReset

    def holdings(self, records: Any) -> dict[str, int]:
        return count_holdings("core.Project", projects_only_of(records))

    def obstacles(self, records: Any) -> list[str]:
        """The shared projects that would be left with no owner."""
        shared = Project.objects.exclude(pk__in=projects_only_of(records))
        owners = Membership.objects.filter(project__in=shared, role=Role.OWNER)
        orphaned = owners.filter(user__in=records).exclude(
            project__in=owners.filter(user__is_active=True).exclude(user__in=records).values("project")
        )
        return [str(LastOwnerError(held.user, held.project)) for held in orphaned]

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        # One at a time, the owner of a project that they share only among themselves would be refused.
        for project in list(projects_only_of(queryset)):
            delete_project(project)
        super().delete_queryset(request, queryset)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        delete_user(obj)


@admin.register(Project)
class ProjectAdmin(ReadOnlyAdmin):
    list_display = ["name", "uid", "members", "created_at"]
    search_fields = ["name", "uid"]
    fields = ["name", "uid", "members", "created_at"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        return Project.objects.filter(deleted_at=None).prefetch_related("memberships__user").order_by("name")

    def members(self, project: Project) -> str:
        return ", ".join(map(str, project.memberships.all()))

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        delete_project(obj)


class KeyForm(forms.ModelForm):  # type: ignore[type-arg]
    """Once a key exists, its owner and project are read-only, and so not among the fields."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if project := self.fields.get("project"):
            project.required, project.help_text = False, "The owner's own if left empty."

    def clean(self) -> None:
        owner, project = self.cleaned_data.get("owner"), self.cleaned_data.get("project")
        if owner and not owner.is_active:
            self.add_error("owner", "This user is deactivated, so the key would not work.")
        elif owner and project and not project.memberships.filter(user=owner).exists():
            self.add_error("project", "The owner is not a member of it, so the key would not work.")
        elif owner and not project:
            self.cleaned_data["project"] = own_project(owner)


@admin.register(ApiKey)
class ApiKeyAdmin(SearchedInAnyCase):
    form = KeyForm
    list_display = ["prefix", "project", "owner", "name", "scope", "created_at", "last_used_at", "revoked_at"]
    list_filter = ["scope", ("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["project", "owner"]
    search_fields = ["prefix", "name", "owner__username", "project__name"]
    autocomplete_fields = ["project", "owner"]
    actions = ["revoke"]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["project", "owner", "scope", "prefix", "created_at", "last_used_at", "revoked_at"] if obj else []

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
