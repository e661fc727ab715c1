"""The views that need no API key."""

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import Error as DatabaseError
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from evalsvc.core.files import disk, storage
from evalsvc.core.models import User
from evalsvc.core.operations.monitoring import ServiceCollector
from evalsvc.core.web.error_views import json_error


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@require_safe
def readyz(request: HttpRequest) -> JsonResponse:
    """Only the database and its disk count. Without the broker or the bucket, traces can still be taken."""
    if problem := disk.problem():
        return json_error(503, problem)
    try:
        User.objects.exists()
    except DatabaseError:
        return json_error(503, "The database does not answer.")
    return JsonResponse({"status": "ok"})


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return json_error(404, "Not found.")  # Never the page, which reads the host and the session's cookie.
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return json_error(401, "Send EVALSVC_METRICS_TOKEN as a bearer token.")
    return HttpResponse(generate_latest(ServiceCollector()), content_type=CONTENT_TYPE_LATEST)


@require_safe
@never_cache
def signed_file(request: HttpRequest, name: str) -> HttpResponseBase:
    if not storage.is_signed(name, request.GET.get("signature", "")):
        return json_error(403, "This link was changed or has expired; ask for a new one.")
    try:
        return FileResponse(default_storage.open(name))
    except FileNotFoundError:
        raise Http404 from None
