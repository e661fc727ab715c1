"""What every signed-in page has in common."""

from collections.abc import Callable, Sequence
from functools import wraps

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.exceptions import APIException, PermissionDenied

from dashboard.pages import access
from evalsvc.core.api.error_replies import as_api_error
from evalsvc.core.models import Membership, Project, Role, User
from evalsvc.core.web.error_views import error_page, wrong_method
from evalsvc.scoring.columns import META

PAGE_SIZE = 25
CONFIRMED = "confirmed"
# These say where in its own list a page is, and mean nothing to another.
PAGE_POSITIONS = ("cursor", "before")

View = Callable[..., HttpResponseBase]


class PageRequest(HttpRequest):
    user: User
    project: Project
    membership: Membership
    memberships: list[Membership]


def page(*methods: str, to_see: Role = Role.VIEWER, to_post: Role = Role.MEMBER) -> Callable[[View], View]:
    """Asks for a sign-in and a role in the page's project. What the API would answer as an error becomes a page."""

    allowed = [*methods, "HEAD"] if "GET" in methods else [*methods]

    def decorate(view: View) -> View:
        @never_cache
        @wraps(view)
        def guarded(request: PageRequest, **ids: str) -> HttpResponseBase:
            if request.method not in allowed:
                return wrong_method(request, allowed)
            if not request.user.is_authenticated:
                back = request.get_full_path() if "GET" in methods else "/"
                return HttpResponseClientRefresh() if is_poll(request) else redirect_to_login(back)
            try:
                _enter_project(request, ids, to_post if request.method == "POST" else to_see)
                reply = view(request, **ids)
            except (Http404, APIException) as error:
                return HttpResponseClientRefresh() if is_poll(request) else refusal_page(request, error)
            if len(request.memberships) > 1 and not is_poll(request):
                access.remember(request, reply, request.project)
            return reply

        return guarded

    return decorate


def _enter_project(request: PageRequest, ids: dict[str, str], needed: Role) -> None:
    request.memberships = access.memberships_for(request.user)
    request.membership = access.membership_for(request, ids, request.memberships)
    request.project = request.membership.project
    if not request.membership.is_at_least(needed):
        who = "its owners" if needed == Role.OWNER else "its members and owners"
        raise PermissionDenied(f"You are a {request.membership.role} of “{request.project}”. Only {who} can do this.")


def with_filters(request: HttpRequest, name: str, *ids: object) -> str:
    """The address of a page, with the filters that the visitor came with."""
    query = request.GET.copy()
    for position in PAGE_POSITIONS:
        query.pop(position, None)
    return reverse(name, args=ids, query=query)


def filled_in(request: HttpRequest) -> dict[str, str]:
    """A form sends its empty fields too. An empty value of metadata is a value."""
    return {name: value for name, value in request.GET.dict().items() if value.strip() or name.startswith(META)}


def is_poll(request: HttpRequest) -> bool:
    """htmx asks for part of a page that is open. Whatever cannot be told in that part reloads the whole page."""
    return "HX-Request" in request.headers


def confirm(
    request: HttpRequest, *, question: str, consequences: Sequence[str], action: str, back: str
) -> HttpResponse:
    """Asks before something is destroyed. Its button posts to the same address, with whatever was just posted there."""
    posted = [(name, value) for name, values in request.POST.lists() for value in values]
    fields = [(name, value) for name, value in posted if name not in ("csrfmiddlewaretoken", CONFIRMED)]
    context = {"question": question, "consequences": consequences, "action": action, "back": back}
    return render(request, "dashboard/confirm.html", context | {"fields": [*fields, (CONFIRMED, "yes")]})


def is_confirmed(request: HttpRequest) -> bool:
    return CONFIRMED in request.POST


def refusal_page(request: HttpRequest, error: Http404 | APIException) -> HttpResponse:
    refusal = as_api_error(error)
    assert isinstance(refusal, APIException)
    return error_page(request, refusal.status_code, str(refusal.detail))
