"""Stored files, and the short-lived links to them."""

import os
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.signing import BadSignature, TimestampSigner
from django.http import HttpRequest
from django.urls import reverse

LINK_LIFETIME = timedelta(hours=1)
# SQLite's commits wait behind whatever the disk is flushing, so a large file goes in parts.
FLUSH_BYTES = 1024 * 1024


class LocalStorage(FileSystemStorage):
    """Local files that behave as objects in a bucket do: replaced whole, and fetched by a signed URL."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: "File[bytes]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            with draft.open("wb") as file:
                for chunk in content.chunks(FLUSH_BYTES):
                    file.write(chunk)
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(path)
        return name

    def delete(self, name: str) -> None:
        super().delete(name)
        with suppress(OSError):  # The folder goes with its last file.
            Path(self.path(name)).parent.rmdir()

    def url(self, name: str | None) -> str:
        signature = _signer().sign(str(name)).removeprefix(f"{name}.")
        return reverse("file", args=[name], query={"signature": signature})


def store(name: str, content: IO[Any]) -> None:
    default_storage.save(name, File(content))


def signed_url(name: str, request: HttpRequest) -> str:
    return absolute_url(default_storage.url(name), request)


def absolute_url(location: str, request: HttpRequest) -> str:
    if settings.PUBLIC_URL and location.startswith("/"):
        return f"{settings.PUBLIC_URL}{location}"
    return request.build_absolute_uri(location)


def is_signed(name: str, signature: str) -> bool:
    try:
        return _signer().unsign(f"{name}.{signature}", max_age=LINK_LIFETIME) == name
    except BadSignature:
        return False


def _signer() -> TimestampSigner:
    return TimestampSigner(sep=".", salt="evalsvc.files")
