"""Users and their API keys."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from axes.utils import reset as forget_failed_sign_ins
from django.contrib.auth.hashers import make_password
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import get_random_string

from evalsvc.core.data.db import DATABASE_DOWN, writing
from evalsvc.core.models import ApiKey, KeyScope, Project, User
from evalsvc.core.projects.members import own_project

PREFIX_LENGTH = 16
LAST_USE_PRECISION = timedelta(minutes=1)
VALID_KEY = """
    SELECT k.*, m.role FROM core_apikey k
    LEFT JOIN core_user u ON u.id = k.owner_id
    LEFT JOIN core_membership m ON m.user_id = k.owner_id AND m.project_id = k.project_id
    WHERE k.digest = %s AND k.revoked_at IS NULL AND (k.owner_id IS NULL OR (u.is_active AND m.role IS NOT NULL))
"""


def ensure_user(username: str) -> User:
    """Find or create the user. A name that Django would not accept raises `ValidationError`."""
    User._meta.get_field("username").clean(username, None)
    with writing():
        user, is_new = User.objects.get_or_create(username=username, defaults={"password": make_password(None)})
        if is_new:
            own_project(user)
    return user


def reset_password(user: User, password: str | None = None, *, make_admin: bool = False) -> str:
    password = password or get_random_string(20)
    user.set_password(password)
    if make_admin:
        user.is_staff = user.is_superuser = True
    with writing():
        user.save()
        lift_lockout(user)
    return password


def lift_lockout(user: User) -> None:
    with writing():
        forget_failed_sign_ins(username=user.username)


def issue_key(key: ApiKey, secret: str | None = None) -> str:
    """Give an unsaved key its secret and save it. The secret cannot be recovered afterwards."""
    secret = secret or f"evk_{secrets.token_hex(24)}"
    key.prefix, key.digest = secret[:PREFIX_LENGTH], digest_of(secret)
    with writing():
        key.save()
    return secret


def create_key(owner: User, scope: str = KeyScope.FULL, name: str = "", project: Project | None = None) -> str:
    return issue_key(ApiKey(project=project or own_project(owner), owner=owner, scope=scope, name=name))


@contextmanager
def temporary_key(owner: User) -> Iterator[str]:
    secret = create_key(owner, name="temporary")
    try:
        yield secret
    finally:
        with writing():
            keys_like(secret).delete()


def keys_like(secret_or_prefix: str) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(prefix=secret_or_prefix[:PREFIX_LENGTH])


def revoke_keys(keys: QuerySet[ApiKey]) -> int:
    with writing():
        return keys.filter(revoked_at=None).update(revoked_at=timezone.now())


def find_valid_key(secret: str) -> ApiKey | None:
    """In SQL, because every request asks, and the ORM takes ten times as long to build this as to run it."""
    return next(iter(ApiKey.objects.raw(VALID_KEY, [digest_of(secret)])), None)


def note_use(key: ApiKey) -> None:
    """Writes once a minute at most, however busy the key. A request does not fail for want of this note."""
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at >= LAST_USE_PRECISION:
        with suppress(*DATABASE_DOWN), writing():
            ApiKey.objects.filter(pk=key.pk, last_used_at=key.last_used_at).update(last_used_at=now)


def digest_of(secret: str) -> str:
    # Secrets are random, so a plain hash is enough. Leaving SECRET_KEY out lets it be rotated without revoking them.
    return hashlib.sha256(secret.encode()).hexdigest()
