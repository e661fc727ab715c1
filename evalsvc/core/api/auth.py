from typing import cast

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from evalsvc.core.accounts import find_valid_key, note_use
from evalsvc.core.models import ApiKey, KeyScope, User


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiKey]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send an API key in the header 'Authorization: Bearer <key>'.")
        key = find_valid_key(secret.strip())
        if key is None:
            raise AuthenticationFailed("The API key is unknown or has been revoked.")
        note_use(key)
        return key.owner, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasFullKey(BasePermission):
    message = "This key may only send traces."

    def has_permission(self, request: Request, view: object) -> bool:
        return isinstance(request.auth, ApiKey) and request.auth.scope == KeyScope.FULL


def owner_of(request: Request) -> User:
    return cast(User, request.user)
