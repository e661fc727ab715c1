"""Posts one message to an address that a user chose."""

import asyncio
import html
import ipaddress
import json
import socket
import time
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
from django.utils.http import parse_http_date_safe
from standardwebhooks import Webhook

TIMEOUT_SECONDS = 10
LONGEST_PAUSE = timedelta(hours=24)
# These ranges count as public, but only wrap an IPv4 address that may not be.
NAT64 = ipaddress.ip_network("64:ff9b::/96")
IPV4_COMPATIBLE = ipaddress.ip_network("::/96")
# Not public, though older releases of Python say that most of it is.
PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")

SLACK_HEADINGS = {"alert.firing": "Alert", "alert.resolved": "Resolved", "alert.test": "Test"}


class SendError(Exception):
    """The message is for the project's members."""

    def __init__(self, message: str, retry_after: timedelta = timedelta(0)) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class GoneError(SendError):
    """The receiver wants no more messages."""


class ForbiddenAddressError(SendError):
    pass


def slack_body(payload: dict[str, Any]) -> dict[str, Any]:
    data = payload["data"]
    heading = "No longer watched" if data.get("recovered") is False else SLACK_HEADINGS[payload["type"]]
    lines = [f"{heading} on {data['track']}: {data['message']}"]
    for example in data["examples"]:
        lines += [f"Q: {example['user_input']}", f"A: {example['response'] or '(none)'}"]
    if "rule" in data:  # A message that an older release queued has none.
        lines.append(f"Rule: {data['rule']}")
    # Escaped and without markup, so that a user's question cannot notify a channel or pose as a link.
    text = html.escape("\n".join([*lines, data["link"] or ""]).strip(), quote=False)
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


async def send(url: str, body: dict[str, Any], message_id: str, secret: str, *, allow_private: bool) -> None:
    text, now = json.dumps(body), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, text),
    }
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            target = httpx.URL(url)
            reply = await _post(target, await checked_addresses(target, allow_private), headers, text)
    except (OSError, UnicodeError, httpx.HTTPError, httpx.InvalidURL) as error:
        raise SendError(f"The receiver could not be reached ({type(error).__name__}).") from None
    if reply.status_code == httpx.codes.GONE:
        raise GoneError("The receiver answered 410 Gone. Nothing more is sent until a test passes or the url changes.")
    if not reply.is_success:
        note = " Redirects are not followed." if reply.is_redirect else ""
        raise SendError(f"The receiver answered {reply.status_code}.{note}", _retry_after(reply))


def _retry_after(reply: httpx.Response) -> timedelta:
    """The header holds seconds or a date."""
    text = reply.headers.get("Retry-After", "")
    seconds = float(text) if text.isdecimal() else (parse_http_date_safe(text) or 0) - time.time()
    return timedelta(seconds=min(max(seconds, 0), LONGEST_PAUSE.total_seconds()))


async def checked_addresses(url: httpx.URL, allow_private: bool) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not (allow_private or all(map(is_public, addresses))):
        raise ForbiddenAddressError(
            "The address is private, loopback or link-local. The operator can set EVALSVC_WEBHOOK_ALLOW_PRIVATE."
        )
    return addresses


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        wrapped = ipaddress.IPv4Address(address.packed[-4:]) if address in NAT64 or address in IPV4_COMPATIBLE else None
        if inner := address.ipv4_mapped or address.sixtofour or wrapped:
            return is_public(str(inner))
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast and address not in PROTOCOL_ASSIGNMENTS


async def _post(url: httpx.URL, addresses: list[str], headers: dict[str, str], text: str) -> httpx.Response:
    """Connects to the very addresses that were checked, since a second look-up could give others."""
    try:
        async with (
            httpx.AsyncClient(trust_env=False, timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=3)) as client,
            client.stream(
                "POST",
                url.copy_with(host=addresses[0]),
                content=text,
                headers=headers | {"Host": url.netloc.decode()},
                extensions={"sni_hostname": url.raw_host.decode()},
            ) as response,
        ):
            return response
    except (httpx.ConnectError, httpx.ConnectTimeout):
        if len(addresses) == 1:
            raise
        return await _post(url, addresses[1:], headers, text)
