"""Stores that speak S3 without being Amazon's."""

import io
import random
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from botocore.exceptions import ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from benchmarks.harness.servers import Minio
from evalsvc.core.files.bucket import BucketStorage
from tests.support.server import require

KEYS = {"access_key": "evalsvc", "secret_key": "only-for-tests"}
CHECKSUM = re.compile(r"x-amz-(sdk-)?checksum|x-amz-trailer|aws-chunked|STREAMING-|<Checksum", re.IGNORECASE)


class StoreWithoutChecksums(BaseHTTPRequestHandler):
    """Like Google Cloud Storage, it takes any of Amazon's newer checksums for a bad signature."""

    protocol_version = "HTTP/1.1"

    def serve(self):
        url, objects = urlsplit(self.path), self.server.objects
        query = parse_qs(url.query, keep_blank_values=True)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if CHECKSUM.search(f"{self.path}{self.headers}{body if self.command == 'POST' else ''}"):
            return self.reply(403, b"<Error><Code>SignatureDoesNotMatch</Code></Error>")
        match self.command:
            case "PUT":
                objects.setdefault(url.path, {})[int(query.get("partNumber", [1])[0])] = body
            case "POST":
                return self.reply(200, b"<Result><UploadId>1</UploadId></Result>")
            case "DELETE":
                objects.pop(url.path, None)
            case _ if url.path not in objects:
                return self.reply(404)
            case _:
                return self.reply(200, b"".join(part for _, part in sorted(objects[url.path].items())))
        return self.reply(200)

    do_GET = do_PUT = do_POST = do_DELETE = serve

    def reply(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"1"')
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def without_checksums():
    with ThreadingHTTPServer(("127.0.0.1", 0), StoreWithoutChecksums) as store:
        store.objects = {}
        threading.Thread(target=store.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{store.server_port}"
        store.shutdown()


@contextmanager
def minio():
    require("minio")
    env = {"MINIO_ROOT_USER": KEYS["access_key"], "MINIO_ROOT_PASSWORD": KEYS["secret_key"], "MINIO_UPDATE": "off"}
    with Minio(["minio", "server", "data"], env | {"MINIO_BROWSER": "off"}) as store:
        yield f"http://127.0.0.1:{store.port}"


def test_boto3s_defaults_fail_on_such_a_store():
    with without_checksums() as url, pytest.raises(ClientError, match="SignatureDoesNotMatch"):
        S3Storage(bucket_name="evalsvc", endpoint_url=url, **KEYS).save("a", io.BytesIO(b"a"))


@pytest.mark.parametrize("store", [without_checksums, minio])
def test_files_are_stored_fetched_and_deleted_whole_or_in_parts(store):
    with store() as url:
        bucket = BucketStorage(bucket_name="evalsvc", endpoint_url=url, **KEYS)
        for size in (100, 9 << 20):  # boto3 sends anything over 8 MiB in parts.
            content = random.Random(size).randbytes(size)

            name = bucket.save("dataset.jsonl", File(io.BytesIO(content)))
            assert httpx.get(bucket.url(name)).content == content
            bucket.delete(name)
            assert httpx.get(bucket.url(name)).status_code == 404
