"""Takes in uploads without holding up other requests."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files.uploadhandler import TemporaryFileUploadHandler

SMALL_UPLOAD_BYTES = 1024 * 1024
SWITCH_SECONDS = 0.0002

_large_upload = threading.Lock()


class DiskUploadHandler(TemporaryFileUploadHandler):
    """Django's own puts the upload's extension in a file name, which fails if the extension is long."""

    def new_file(self, field_name: str, file_name: str, *args: Any, **kwargs: Any) -> None:
        super().new_file(field_name, "upload", *args, **kwargs)
        self.file.name = file_name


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
