"""Which project a request opens, and what its key may do there."""

from typing import cast

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from evalsvc.core.accounts import find_valid_key, note_use
from evalsvc.core.models import ApiKey, KeyScope, Project


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send an API key in the header 'Authorization: Bearer <key>'.")
        key = find_valid_key(secret.strip())
        if key is None:
            raise AuthenticationFailed("The API key is unknown or has been revoked.")
        note_use(key)
        # A key acts for its project, and not for a person.
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class MayRead(BasePermission):
    """For a POST that changes nothing."""

    message = "This key may only send traces and feedback."

    def has_permission(self, request: Request, view: object) -> bool:
        return key_of(request).scope != KeyScope.INGEST


class MayWrite(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        key = key_of(request)
        if request.method in SAFE_METHODS or key.may_write:
            return True
        cause = "Its scope is read" if key.scope == KeyScope.READ else "Its owner is a viewer of the project"
        raise PermissionDenied(f"This key may not change anything. {cause}.")


def key_of(request: Request) -> ApiKey:
    return cast(ApiKey, request.auth)


def project_of(request: Request) -> Project:
    return key_of(request).project
