"""One request to a provider, with no retry."""

import asyncio
import json
import ssl
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import httpx
import httpx2
import openai
from pydantic import BaseModel
from pydantic_core import to_json

from evalsvc.scoring.config import Endpoint
from evalsvc.scoring.errors import JudgeRefusedError
from evalsvc.scoring.judges.provider.faults import FailedError, TimedOutError, classify
from evalsvc.scoring.judges.provider.tokens import Tokens, read_tokens

Body = TypeVar("Body", bound=BaseModel)

CONNECT_SECONDS = 10
JSON = "application/json"


class Connection:
    def __init__(self, endpoint: Endpoint, settings: str, timeout: float) -> None:
        self._model = endpoint.model
        # aiohttp refuses an address that holds a password, so that goes separately.
        url = httpx.URL(endpoint.base_url)
        basic_auth = (url.username, url.password) if url.userinfo else None
        self._base_url = str(url.copy_with(username=None, password=None)).rstrip("/")
        self._settings = settings
        self._timeout = timeout
        # Some local servers insist on a key, though they ignore it.
        self._key = endpoint.api_key.strip() or "unused"
        # openai's transport alone. Retries and types are ours, and its API layer would add a fifth to scoring's CPU.
        self._client = openai.DefaultAioHttpClient(
            auth=basic_auth,
            headers={"Accept": JSON, "Content-Type": JSON, "User-Agent": "evalsvc"},
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            follow_redirects=False,
        )

    async def post(
        self, path: str, request: dict[str, Any], body_type: type[Body], bill: Callable[[Tokens], None]
    ) -> Body:
        """`bill` is told what the provider counted, even for a reply that is of no use."""
        response = await self._send(path, request)
        body = _parse(response.content)
        if not response.is_success:
            said = response.content.decode(errors="replace").strip() if body is None else body
            raise classify(response.status_code, said, response.headers, self._settings)
        if isinstance(body, dict):
            bill(read_tokens(body.get("usage")))
        if error := _error_inside(body):
            raise classify(response.status_code, error, response.headers, self._settings)
        try:
            return body_type.model_validate(body)
        except ValueError:
            raise FailedError("sent a reply that is not in OpenAI's format") from None

    async def _send(self, path: str, request: dict[str, Any]) -> httpx2.Response:
        if not (self._key.isascii() and self._key.isprintable()):
            raise JudgeRefusedError(f"{self._settings}_API_KEY holds a character that no key has. Copy it again.")
        body, headers = to_json({"model": self._model, **request}), {"Authorization": f"Bearer {self._key}"}
        try:
            async with asyncio.timeout(self._timeout):
                return await self._client.post(_parsed_url(self._base_url + path), content=body, headers=headers)
        except TimeoutError:
            raise TimedOutError(f"did not answer within {self._timeout:g} seconds") from None
        except (httpx2.RequestError, ssl.SSLError):
            raise FailedError("could not be reached") from None
        except Exception as error:  # The transport leaves errors of several kinds unwrapped when it cannot parse HTTP.
            raise FailedError(f"sent a reply that cannot be read ({type(error).__name__})") from None

    async def aclose(self) -> None:
        await self._client.aclose()


@cache
def _parsed_url(url: str) -> httpx2.URL:
    return httpx2.URL(url)


def _parse(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _error_inside(body: Any) -> Any:
    """A gateway that has already sent its 200 can report a failure only in the body."""
    match body:
        case {"error": error} if error:
            return body
        case {"choices": [{"error": error}, *_]} | [{"error": error}, *_] if error:
            return error
        case {"object": "error"}:
            return body
    return None
