"""Gives every API error one shape: a sentence in `detail`, and a list in `errors` where there are several."""

import logging
from collections.abc import Iterator
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from evalsvc.core.api.errors import InvalidInput, Unavailable
from evalsvc.core.files import disk
from evalsvc.logs import describe
from evalsvc.scoring.text import storable

logger = logging.getLogger(__name__)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    error = as_api_error(error)
    response = exception_handler(error, context)
    if response is not None and isinstance(error, InvalidInput) and error.errors:
        response.data["errors"] = error.errors
    return response


def as_api_error(error: Exception) -> Exception:
    match error:
        case Http404():
            return exceptions.NotFound(*error.args)
        case OperationalError() | InterfaceError() | OSError():
            logger.warning("A request could not be served. error=%s", describe(error))
            return Unavailable(
                disk.blame(error) or "The service's database or storage does not answer; try again shortly."
            )
        case exceptions.ParseError() | exceptions.UnsupportedMediaType():
            return InvalidInput(str(error.detail))
        case exceptions.ValidationError():
            errors = list(_field_errors(error.detail))
            first = errors[0]
            return InvalidInput(f"{first['field']}: {first['message']}" if first["field"] else first["message"], errors)
    return error


def _field_errors(detail: object, field: str | None = None) -> Iterator[dict[str, Any]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _field_errors(inner, field or (None if name == api_settings.NON_FIELD_ERRORS_KEY else name))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _field_errors(inner, field)
    else:
        # A message may quote the input, in which JSON allows half a surrogate pair.
        yield {"field": field, "message": storable(str(detail))}
