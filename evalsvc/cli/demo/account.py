"""The demo user's key and password. Only digests are stored, so both are derived, to be the same on every run."""

import secrets

from django.utils.crypto import salted_hmac

from evalsvc.core import accounts
from evalsvc.core.models import ApiKey, User
from evalsvc.core.projects.members import own_project

KEY_NAME = "demo"


def key_of(user: User) -> str:
    """A new key is made only when there is none, as after the last was revoked."""
    project = own_project(user)
    for prefix in user.keys.filter(project=project, name=KEY_NAME, revoked_at=None).values_list("prefix", flat=True):
        if accounts.find_valid_key(secret := _key_beginning(prefix)):
            return secret
    key = ApiKey(project=project, owner=user, name=KEY_NAME)
    return accounts.issue_key(key, _key_beginning(f"evk_{secrets.token_hex(6)}"))


def password_of(user: User) -> str | None:
    """None if the user has a password from elsewhere, which is left alone."""
    password = _derive(str(user.user_uid))[:20]
    if not user.has_usable_password():
        accounts.reset_password(user, password)
    accounts.lift_lockout(user)
    return password if user.check_password(password) else None


def _key_beginning(prefix: str) -> str:
    return prefix + _derive(prefix)[:36]


def _derive(seed: str) -> str:
    return salted_hmac("evalsvc demo", seed, algorithm="sha256").hexdigest()
