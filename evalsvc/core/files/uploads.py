"""Takes in uploads without holding up other requests."""

import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

SMALL_UPLOAD_BYTES = 1024 * 1024
SWITCH_SECONDS = 0.0002

_large_upload = threading.Lock()


class DiskUploadHandler(FileUploadHandler):
    """Only a large upload goes to disk, and its file has no name. So not even a crash leaves unmasked text behind."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file = tempfile.SpooledTemporaryFile(SMALL_UPLOAD_BYTES)  # noqa: SIM115 - Closed with the request.

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        self.file.seek(0)
        return UploadedFile(self.file, self.file_name, self.content_type, file_size)


@contextmanager
def giving_way(upload_bytes: int) -> Iterator[None]:
    """Do the work on large uploads one at a time, and let other threads interrupt it sooner than Python would.

    A request gives up the interpreter at every query and read. By default it would then wait 5 ms for each busy thread.
    """
    if upload_bytes <= SMALL_UPLOAD_BYTES:
        yield
        return
    with _large_upload:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        try:
            yield
        finally:
            sys.setswitchinterval(usual)
