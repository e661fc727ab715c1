"""The stock OTLP exporter, made to lose no spans in silence."""

from collections.abc import Sequence

import httpx
import requests
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult
from opentelemetry.trace import Status

from evalsvc_sdk._http import may_use_proxy
from evalsvc_sdk._safety import encodable, logger, warn_on_error
from evalsvc_sdk.errors import ConfigurationError

LIKELY_CAUSES = {
    401: "The key (EVALSVC_API_KEY) is wrong or revoked.",
    404: "The track is disabled, deleted or not in the key's project, or the URL is not the server's root.",
}


class TrackExporter(OTLPSpanExporter):
    def __init__(self, api_url: httpx.URL, api_key: str, track_uid: str) -> None:
        session = requests.Session()
        session.trust_env = may_use_proxy(api_url)
        session.hooks["response"].extend([_refuse_redirect, _explain_refusal])
        super().__init__(
            endpoint=f"{api_url}/ingest/v1/traces",
            headers={"authorization": f"Bearer {api_key}", "evalsvc-track-uid": track_uid},
            compression=Compression.Gzip,
            session=session,
        )
        self.lost_spans = 0

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        result = SpanExportResult.FAILURE
        with warn_on_error("send spans"):
            result = super().export([_repaired(span) for span in spans])
        if result is not SpanExportResult.SUCCESS:
            self.lost_spans += len(spans)
        return result


def _refuse_redirect(response: requests.Response, **options: object) -> None:
    """The stock exporter takes a redirect, such as a proxy's from http to https, for a success."""
    if response.is_redirect:
        raise ConfigurationError(f"The server redirects to {response.headers['Location']}; correct EVALSVC_URL.")


def _explain_refusal(response: requests.Response, **options: object) -> None:
    """The stock exporter logs little more than the status."""
    if cause := LIKELY_CAUSES.get(response.status_code):
        logger.warning("evalsvc refused the spans. %s", cause)


def _repaired(span: ReadableSpan) -> ReadableSpan:
    """One name or error message that cannot be encoded, in any span of the app's, would cost the whole batch."""
    name, message = encodable(span.name), span.status.description and encodable(span.status.description)
    if (name, message) == (span.name, span.status.description):
        return span
    return ReadableSpan(
        name=name,
        status=Status(span.status.status_code, message),
        context=span.context,
        parent=span.parent,
        resource=span.resource,
        attributes=span.attributes,
        events=span.events,
        links=span.links,
        kind=span.kind,
        start_time=span.start_time,
        end_time=span.end_time,
        instrumentation_scope=span.instrumentation_scope,
    )
