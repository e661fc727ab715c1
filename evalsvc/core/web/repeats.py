"""Makes every form safe to repeat: a double click or a reload gets the first reply again, and changes nothing.

Django masks the CSRF token afresh for each page it draws, so the token already tells one showing of a form from the
next. A submission is a repeat if its session, address, token and values are all those of an earlier one.
"""

import hashlib
import json
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evalsvc.core.data.db import delete_in_batches, release_connection, writing
from evalsvc.core.models import Submission
from evalsvc.core.web.error_views import error_page, is_api

# A reply may show a secret, so it is kept only briefly. A later repeat is sent to the page that the first led to.
REPLY_LIFETIME = timedelta(minutes=10)
PATIENCE = timedelta(seconds=60)
POLL_SECONDS = 0.05


class SentForm:
    """The digests that a submission is known by."""

    def __init__(self, request: HttpRequest) -> None:
        place = [request.COOKIES[settings.SESSION_COOKIE_NAME], request.path]
        self.place = _digest(place)
        self.form = _digest([place, request.POST["csrfmiddlewaretoken"]])
        # Never stored, so only someone who sends the same request again can read the reply.
        key = _digest([place, sorted(request.POST.lists()), _file_digests(request)])
        self._cipher = Fernet(urlsafe_b64encode(bytes.fromhex(key)))
        self.digest = _digest(key)

    def seal(self, reply: HttpResponse) -> bytes:
        cookies = [cookie.OutputString() for cookie in reply.cookies.values()]
        parts = [reply.status_code, dict(reply.headers), cookies, reply.content.decode("latin-1")]
        return self._cipher.encrypt(json.dumps(parts).encode())

    def unseal(self, sealed: bytes) -> HttpResponse:
        status, headers, cookies, content = json.loads(self._cipher.decrypt(sealed))
        reply = HttpResponseRedirect(headers["Location"]) if "Location" in headers else HttpResponse()
        reply.status_code, reply.content = status, content.encode("latin-1")
        for name, value in headers.items():
            reply[name] = value
        for cookie in cookies:
            reply.cookies.load(cookie)
        return reply


class RepeatedFormMiddleware:
    """Stands outside the session's and the messages' middleware, so that a repeat also gets their cookies."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not _is_from_a_page(request):
            return self.get_response(request)
        sent = SentForm(request)
        while True:
            with writing():
                first, is_new = Submission.objects.get_or_create(digest=sent.digest, place=sent.place, form=sent.form)
            if is_new:
                return self._serve(request, sent)
            if reply := _await_reply(first, sent):
                return reply

    def _serve(self, request: HttpRequest, sent: SentForm) -> HttpResponse:
        with _noting_writes() as writes:
            reply = self.get_response(request)
        acted = reply.status_code < 400 and bool(writes or "Location" in reply)
        if acted and request.user.is_authenticated and not reply.streaming:
            _remember(sent, reply, reply.get("Location", request.get_full_path()))
            return reply
        # Nothing was done, so the same form may be tried again.
        with writing():
            Submission.objects.filter(digest=sent.digest).delete()
        if reply.status_code == 404:
            return _after_earlier_deletion(sent) or reply
        return reply


def forget_old_submissions() -> None:
    now = timezone.now()
    # A form cannot outlive its session.
    delete_in_batches(Submission.objects.filter(sent_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)))
    expired = Submission.objects.filter(sent_at__lt=now - REPLY_LIFETIME, sealed_reply__isnull=False)
    if expired.exists():
        with writing():
            expired.update(sealed_reply=None)


def _is_from_a_page(request: HttpRequest) -> bool:
    """A script may send the cookie's shorter, unmasked token. That is the same every time, so it marks no repeat."""
    return (
        request.method == "POST"
        and not is_api(request)
        and settings.SESSION_COOKIE_NAME in request.COOKIES
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _remember(sent: SentForm, reply: HttpResponse, location: str) -> None:
    with writing():
        Submission.objects.filter(digest=sent.digest).update(location=location, sealed_reply=sent.seal(reply))
    # Disable, enable and disable again from one page are three wishes, so only a form's latest values count.
    delete_in_batches(Submission.objects.filter(form=sent.form).exclude(digest=sent.digest).exclude(location=""))


def _await_reply(first: Submission, sent: SentForm) -> HttpResponse | None:
    """The first submission's reply, which another process may still be working on. None if it came to nothing."""
    while not first.location:
        if timezone.now() - first.sent_at > PATIENCE:
            detail = "This form was already sent, and has had no answer yet. See whether it worked before you retry."
            return error_page(None, 409, detail)
        release_connection()
        time.sleep(POLL_SECONDS)
        try:
            first.refresh_from_db()
        except Submission.DoesNotExist:
            return None
    if first.sealed_reply and timezone.now() - first.sent_at < REPLY_LIFETIME:
        return sent.unseal(bytes(first.sealed_reply))
    return HttpResponseRedirect(first.location)


def _after_earlier_deletion(sent: SentForm) -> HttpResponse | None:
    """A second tab has a token of its own, but what it asks to delete is just as gone."""
    earlier = Submission.objects.filter(place=sent.place).exclude(location="").order_by("sent_at").last()
    return HttpResponseRedirect(earlier.location) if earlier else None


@contextmanager
def _noting_writes() -> Iterator[list[str]]:
    """Tells a page that shows a new key from one that refuses its form: both are a 200."""
    writes = []

    def note(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            writes.append(sql)
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        yield writes


def _file_digests(request: HttpRequest) -> list[tuple[str, str | None, str]]:
    found = []
    for field, files in request.FILES.lists():
        for file in files:
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            found.append((field, file.name, digest.hexdigest()))
    return found


def _digest(parts: object) -> str:
    return salted_hmac(__name__, json.dumps(parts), algorithm="sha256").hexdigest()
