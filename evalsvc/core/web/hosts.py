"""Lets machines reach the service by whatever name their network has for it, such as `web:8000` or a pod's address."""

import re

from django.http import HttpRequest, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware

# A route may be here only if it builds no link from the host and trusts no cookie.
ANY_HOST = re.compile(r"/(healthz|readyz|metrics|(api/)?v1/eval/ingest/v1/traces)")


class HostCheckMiddleware(CommonMiddleware):
    """`CommonMiddleware` is where Django holds each request to `ALLOWED_HOSTS`."""

    def process_request(self, request: HttpRequest) -> HttpResponsePermanentRedirect | None:
        return None if ANY_HOST.fullmatch(request.path_info) else super().process_request(request)
