"""Answers to requests that went wrong outside the API's own views: a page for people, and JSON for programs."""

import sys

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.shortcuts import render
from django.urls import is_valid_path
from django.utils.encoding import escape_uri_path
from django.utils.http import url_has_allowed_host_and_scheme

from evalsvc.core.files import disk

HEADINGS = {
    403: "That was not allowed",
    404: "Page not found",
    405: "There is no page here",
    409: "That cannot be done now",
    413: "That is too large",
    422: "That request needs a change",
    429: "Please wait a while",
    500: "Something went wrong",
    503: "The service is unavailable",
}


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        return json_error(400, "This host name is not allowed; add it to EVALSVC_ALLOWED_HOSTS.")
    detail = "The request could not be read."
    return error_page(None, 400, detail) if _wants_page(request) else json_error(400, detail)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, "Your account does not have the permission for this.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.resolver_match is None and not is_api(request) and is_valid_path(path := request.path.rstrip("/")):
        query = request.GET.urlencode()
        address = escape_uri_path(path) + (f"?{query}" if query else "")
        return HttpResponsePermanentRedirect(address, preserve_request=request.method == "POST")
    if _wants_page(request):
        return error_page(request, 404, "There is no page at this address. Check it for a typing mistake.")
    return json_error(404, "Not found.")


def wrong_method(request: HttpRequest, allowed: list[str]) -> HttpResponse:
    page = error_page(request, 405, "This address cannot be opened that way. Use the button that leads to it.")
    page["Allow"] = ", ".join(allowed)
    return page


def locked_out(request: HttpRequest, response: HttpResponse, credentials: object) -> HttpResponse:
    wait = settings.AXES_COOLOFF_TIME.seconds
    page = error_page(request, 429, f"Too many sign-ins have failed. Try again in {wait // 60} minutes.")
    page["Retry-After"] = wait
    return page


def error_page(request: HttpRequest | None, status: int, detail: str) -> HttpResponse:
    title = HEADINGS.get(status, "That did not work")
    context = {"title": title, "detail": detail, "back": previous_page(request) if request else None}
    return render(request, "error.html", context, status=status)


def server_error(request: HttpRequest) -> HttpResponse:
    full_disk = disk.blame(sys.exception())
    status, detail = (503, full_disk) if full_disk else (500, "The server failed; its log has the cause.")
    # The page is drawn without the request, because looking up its user needs the database, which may be what failed.
    return error_page(None, status, detail) if _wants_page(request) else json_error(status, detail)


def json_error(status: int, detail: str) -> JsonResponse:
    return JsonResponse({"detail": detail}, status=status)


def previous_page(request: HttpRequest) -> str | None:
    return own_address(request, request.headers.get("Referer"))


def own_address(request: HttpRequest, address: str | None) -> str | None:
    """The address, unless it leads to another site."""
    return address if url_has_allowed_host_and_scheme(address, request.get_host()) else None


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith(("/api/v1/", "/v1/"))


def _wants_page(request: HttpRequest) -> bool:
    return request.get_preferred_type(["application/json", "text/html"]) == "text/html" and not is_api(request)
