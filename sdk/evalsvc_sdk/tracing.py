"""Connects an app's OpenTelemetry spans to a track."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from uuid import UUID

from opentelemetry import trace
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from evalsvc_sdk import _settings
from evalsvc_sdk._exporter import TrackExporter
from evalsvc_sdk._outbox import outbox
from evalsvc_sdk._safety import warn_on_error
from evalsvc_sdk.errors import ConfigurationError


@dataclass(frozen=True)
class _Connection:
    track_uid: str
    provider: TracerProvider
    processor: BatchSpanProcessor
    exporter: TrackExporter
    url: str
    api_key: str = field(repr=False)


_connection: _Connection | None = None
# Reentrant, because turning on an instrumentor imports modules, which may call `instrument` too.
_connecting = threading.RLock()


def instrument(
    track_uid: str | UUID | None = None,
    *,
    url: str | None = None,
    api_key: str | None = None,
    instrumentors: bool | Iterable[str] = True,
    tracer_provider: TracerProvider | None = None,
) -> bool:
    """Send this process's spans to a track. Call it at startup, after any OpenTelemetry setup of your own.

    The first three arguments default to `EVALSVC_TRACK_UID`, `EVALSVC_URL` and `EVALSVC_API_KEY`.
    `instrumentors` turns on all that are installed, none, or those named, as in `["langchain"]`.
    `tracer_provider` defaults to the global one, which is created if the app has none.

    It never raises and makes no request: a bad setting logs a warning and returns False. A repeat changes nothing.
    """
    global _connection
    with _connecting, warn_on_error("start tracing"):
        uid = _settings.track_uid(track_uid)
        if _connection is None:
            api_url, key = _settings.api_url(url), _settings.api_key(api_key)
            exporter = TrackExporter(api_url, key, uid)
            provider = tracer_provider or _default_provider()
            provider.add_span_processor(processor := BatchSpanProcessor(exporter))
            _connection = _Connection(uid, provider, processor, exporter, str(api_url), key)
            _turn_on(instrumentors, provider)
        elif uid != _connection.track_uid:
            raise ConfigurationError(f"This process already sends its spans to track {_connection.track_uid}.")
        return True
    return False


def flush() -> bool:
    """Send the finished spans and the thumbs now, and say whether the server accepted them all. It never raises.

    A normal exit flushes by itself. Call this where the process may be frozen or killed, as in a serverless handler.
    """
    with warn_on_error("flush"):
        if _connection is None:
            return outbox.flush() and outbox.was_used
        lost_before = _connection.exporter.lost_spans
        sent = [outbox.flush(), _connection.processor.force_flush()]
        return all(sent) and _connection.exporter.lost_spans == lost_before
    return False


def current_destination() -> dict[str, str]:
    """The settings that `instrument` found, if it was called."""
    return {name: getattr(_connection, name) for name in ("track_uid", "url", "api_key")} if _connection else {}


def id_of_trace(span: trace.Span) -> str | None:
    context = span.get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else None


def current_tracer() -> trace.Tracer:
    """Without `instrument`, spans go wherever the app's own OpenTelemetry setup sends them, or nowhere."""
    return trace.get_tracer("evalsvc_sdk", tracer_provider=_connection.provider if _connection else None)


def _default_provider() -> TracerProvider:
    current = trace.get_tracer_provider()
    if isinstance(current, TracerProvider):
        return current
    # Instrumentors spend several attributes on each retrieved document, so the usual limit of 128 loses contexts.
    provider = TracerProvider(span_limits=SpanLimits(max_span_attributes=SpanLimits.UNSET))
    # Any other kind is a vendor's own, which can be neither joined nor replaced.
    if isinstance(current, trace.ProxyTracerProvider):
        trace.set_tracer_provider(provider)
    return provider


@warn_on_error("turn on instrumentors")
def _turn_on(wanted: bool | Iterable[str], provider: TracerProvider) -> None:
    if not wanted:
        return
    installed = entry_points(group="opentelemetry_instrumentor")
    names = installed.names if wanted is True else {wanted} if isinstance(wanted, str) else set(wanted)
    for name in sorted(names):
        with warn_on_error(f"turn on the instrumentor {name!r}"):
            if name not in installed.names:
                raise ConfigurationError(f"It is not among those installed: {sorted(installed.names)}.")
            instrumentor = installed[name].load()()
            if not getattr(instrumentor, "is_instrumented_by_opentelemetry", False):
                instrumentor.instrument(tracer_provider=provider)
