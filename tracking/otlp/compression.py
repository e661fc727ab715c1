"""Undoes a body's Content-Encoding, up to a limit."""

import gzip
import io
import zlib

import zstandard

from tracking.otlp.errors import RequestError

# zstandard's reader is silent about a frame that breaks off. A frame put after it then fails to come out.
END_MARK = b"the end " * 8
END_FRAME = zstandard.compress(END_MARK)


def inflate(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Inflating stops just past the limit, so a result that is longer than the limit is not whole."""
    encoding = content_encoding.strip().lower()
    try:
        match encoding:
            case "" | "identity":
                return body
            case "gzip":
                return gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
            case "deflate":
                return _deflate(body, limit)
            case "zstd":
                return _zstd(body, limit)
    except (OSError, EOFError, zlib.error, zstandard.ZstdError):
        raise RequestError(400, f"The body is not whole, valid {encoding}, as its Content-Encoding says.") from None
    raise RequestError(415, "The Content-Encoding must be gzip, zstd, deflate or none.")


def _deflate(body: bytes, limit: int) -> bytes:
    stream = zlib.decompressobj()
    inflated = stream.decompress(body, limit + 1)
    if not stream.eof and len(inflated) <= limit:
        raise EOFError
    return inflated


def _zstd(body: bytes, limit: int) -> bytes:
    room = limit + len(END_MARK)
    with zstandard.ZstdDecompressor().stream_reader(body + END_FRAME, read_across_frames=True) as stream:
        inflated = stream.read(room + 1)
    if len(inflated) > room:
        return inflated
    if not inflated.endswith(END_MARK):
        raise EOFError
    return inflated.removesuffix(END_MARK)
