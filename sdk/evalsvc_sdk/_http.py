"""Sends requests, and turns each way in which one can fail into one of our errors."""

import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import IO, Any
from urllib.parse import quote

import httpx

from evalsvc_sdk.errors import ApiError, NetworkError

CONNECT_SECONDS = 10


class Http:
    def __init__(self, base_url: httpx.URL, api_key: str, timeout: float) -> None:
        self._api = httpx.Client(
            base_url=base_url,
            headers={"Authorization": f"Bearer {api_key}", "Accept": "application/json"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            trust_env=may_use_proxy(base_url),
        )

    def close(self) -> None:
        self._api.close()

    def request(self, method: str, path: str, **options: Any) -> Any:
        with _network_errors(self._api.base_url):
            response = self._api.request(method, path, **options)
        if response.is_success and (body := _json_object(response)):
            return body
        raise _refusal(response)

    def stream(self, path: str, file: IO[bytes], **params: Any) -> httpx.Headers:
        with _network_errors(self._api.base_url), self._api.stream("GET", path, params=given(params)) as response:
            if not response.is_success:
                response.read()
                raise _refusal(response)
            file.writelines(response.iter_bytes())
        return response.headers

    def pages(self, path: str, key: str, **params: str | float | None) -> Iterator[Any]:
        """The items under `key` on every page of a list."""
        query = given(params)
        while True:
            page = self.request("GET", path, params=query)
            yield from page[key]
            if not page["next"]:
                return
            query["cursor"] = page["next"]

    def download(self, link: str, file: IO[bytes]) -> None:
        """A signed link may lead to another host, which must not be sent the API key."""
        url = httpx.URL(link)
        with (
            _network_errors(url),
            httpx.stream("GET", url, timeout=self._api.timeout, trust_env=may_use_proxy(url)) as response,
        ):
            if not response.is_success:
                raise ApiError(response.status_code, f"The download failed: {_answered(response)}.")
            file.writelines(response.iter_bytes())


def may_use_proxy(url: httpx.URL) -> bool:
    """A proxy's loopback is not ours, and NO_PROXY often fails to say so."""
    try:
        address = ipaddress.ip_address(url.host)
    except ValueError:
        return url.host.rpartition(".")[2] != "localhost"
    return not (address.is_loopback or address.is_unspecified)


def segment(name: object) -> str:
    """An id as one part of a path. httpx would resolve "..", and the request would be about a whole job or track."""
    return quote(str(name), safe="").replace(".", "%2E")


def given(params: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in params.items() if value is not None}


def timestamp(moment: datetime | str | None) -> str | None:
    """A datetime without a zone is local time, which the server cannot know."""
    return moment.astimezone().isoformat() if isinstance(moment, datetime) else moment


def _refusal(response: httpx.Response) -> ApiError:
    body = _json_object(response)
    if isinstance(body.get("detail"), str):
        return ApiError(response.status_code, body["detail"], body.get("errors") or ())
    return ApiError(response.status_code, f"{_answered(response)}; {_likely_cause(response)}.")


@contextmanager
def _network_errors(url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        raise NetworkError(f"No answer from {_origin(url)}: {str(error) or type(error).__name__}") from error


def _json_object(response: httpx.Response) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(body := response.json(), dict):
            return body
    return {}


def _likely_cause(response: httpx.Response) -> str:
    """For a reply that is not the API's own, such as a proxy's error page."""
    if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
        return "split the upload into smaller files"
    if response.is_server_error:
        return "the service may be down"
    return "check that the URL is the root of an evalsvc server"


def _answered(response: httpx.Response) -> str:
    return f"{_origin(response.url)} answered {response.status_code} {response.reason_phrase}"


def _origin(url: httpx.URL) -> str:
    """The rest of a URL may hold a password or a signature."""
    return f"{url.scheme}://{url.netloc.decode()}"
