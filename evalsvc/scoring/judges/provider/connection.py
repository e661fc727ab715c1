"""One request to a provider, with no retry."""

import asyncio
import json
from collections.abc import Callable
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


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # The stock headers take in OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, which are not ours.
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class Connection:
    def __init__(self, endpoint: Endpoint, settings: str, timeout: float) -> None:
        self._model = endpoint.model
        # aiohttp refuses an address that holds a password, so that goes separately.
        url = httpx.URL(endpoint.base_url)
        basic_auth = (url.username, url.password) if url.userinfo else None
        self._base_url = str(url.copy_with(username=None, password=None)).rstrip("/")
        self._settings = settings
        self._timeout = timeout
        self._client = _Client(
            base_url=self._base_url,
            # The client insists on a key, which local servers ignore.
            api_key=endpoint.api_key.strip() or "unused",
            max_retries=0,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(auth=basic_auth, follow_redirects=False),
        )
        self._client.admin_api_key = None

    async def post(
        self, path: str, request: dict[str, Any], body_type: type[Body], bill: Callable[[Tokens], None]
    ) -> Body:
        """`bill` is told what the provider counted, even for a reply that is of no use."""
        response = await self._send(path, request)
        body = _parse(response.content)
        if isinstance(body, dict):
            bill(read_tokens(body.get("usage")))
        if error := _error_inside(body):
            raise classify(response.status_code, error, response.headers, self._settings)
        try:
            return body_type.model_validate(body)
        except ValueError:
            raise FailedError("sent a reply that is not in OpenAI's format") from None

    async def _send(self, path: str, request: dict[str, Any]) -> httpx2.Response:
        if not (self._client.api_key.isascii() and self._client.api_key.isprintable()):
            raise JudgeRefusedError(f"{self._settings}_API_KEY holds a character that no key has. Copy it again.")
        try:
            async with asyncio.timeout(self._timeout):
                # The client's typed methods would take more CPU than the rest of scoring, and joining a URL a tenth.
                body = to_json({"model": self._model, **request})
                return await self._client.post(self._base_url + path, content=body, cast_to=httpx2.Response)
        except TimeoutError:
            raise TimedOutError(f"did not answer within {self._timeout:g} seconds") from None
        except openai.APIConnectionError:
            raise FailedError("could not be reached") from None
        except openai.APIStatusError as error:
            raise classify(error.status_code, error.body, error.response.headers, self._settings) from None

    async def aclose(self) -> None:
        await self._client.close()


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
