"""Files in an S3 bucket."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from evalsvc.core.files.storage import LINK_LIFETIME


class BucketStorage(S3Storage):  # type: ignore[misc]
    """Creates its bucket if need be, signs links for the public address, and fails with `OSError` as a disk does."""

    def __init__(self, public_endpoint_url: str | None = None, **options: Any) -> None:
        options["querystring_expire"] = int(LINK_LIFETIME.total_seconds())
        options["client_config"] = Config(
            signature_version="s3v4",
            s3={"addressing_style": "path" if options["endpoint_url"] else "auto"},
            connect_timeout=3,
            read_timeout=20,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Google Cloud Storage and others refuse the checksums that boto3 adds unasked, or store them as content.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        super().__init__(**options)
        # The host is part of the signature, so it cannot be swapped afterwards.
        self._signer = S3Storage(**options | {"endpoint_url": public_endpoint_url or options["endpoint_url"]})

    def url(self, name: str) -> str:
        with _as_os_error():
            return str(self._signer.url(name, parameters={"ResponseContentDisposition": "attachment"}))

    def delete(self, name: str) -> None:
        with _as_os_error():
            super().delete(name)

    def _save(self, name: str, content: "File[bytes]") -> str:
        with _as_os_error():
            try:
                return str(super()._save(name, content))
            except ClientError as error:
                if _code(error) != "NoSuchBucket":
                    raise
            self._create_bucket()
            return str(super()._save(name, content))

    def _create_bucket(self) -> None:
        region = self.connection.meta.client.meta.region_name
        # S3 refuses to be told its default region.
        place = {} if region in (None, "us-east-1") else {"CreateBucketConfiguration": {"LocationConstraint": region}}
        try:
            self.bucket.create(**place)
        except ClientError as error:
            if _code(error) != "BucketAlreadyOwnedByYou":
                raise


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        raise OSError(f"The bucket answered {_code(error)}") from error
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(f"The bucket cannot be used ({type(error).__name__})") from error


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))
