#!/usr/bin/env python3
"""Post synthetic OpenInference RAG traces to a loopback OTLP/HTTP receiver.

Each trace has five spans: a root CHAIN, a RETRIEVER with four documents, an
EMBEDDING, a synthesising CHAIN and an LLM. Request bodies are built before the
clock starts, sent once each without retries, and summarised as one JSON line.

The seed fixes ids, text and durations; timestamps end at the time of the run.
Use a new seed against a receiver that has already seen this one.

"Accepted" means acknowledged: spans in 2xx responses, less those the receiver
reports as rejected. It does not mean that the receiver has stored them.

Exit status: 0 if every span was accepted, 1 if not, 2 for bad arguments.
Requires opentelemetry-proto.
"""

from __future__ import annotations

import argparse
import gzip
import http.client
import ipaddress
import json
import math
import random
import re
import socket
import sys
import threading
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

MAX_TRACES = 50_000  # Bodies are held in memory, at about 9 kB a trace.
MAX_TRACES_PER_REQUEST = 2_000
MAX_CONNECTIONS = 64
MAX_SECONDS = 600
MAX_RESPONSE_BYTES = 1 << 20
DOCUMENTS_PER_TRACE = 4
NS_PER_MS = 1_000_000
TRACE_INTERVAL_MS = 50
LONGEST_TRACE_MS = 3_000
PROTOBUF = "application/x-protobuf"

VOCABULARY = """
    the of and to a in is for that on with as by must may each within after before when unless
    account address administrator agreement allowance annual approval archive audit backup balance
    battery billing branch budget calendar cancellation capacity carrier certificate charge claim
    cluster compliance contract coverage credit customer damage database deadline delivery deposit
    device discount dispute document domain employee encryption equipment estimate exception expense
    export failure firmware form gateway guarantee holiday incident inspection insurance inventory
    invoice leave licence limit maintenance manager member migration monthly network notice order
    outage overtime parcel password payment payroll penalty period permit plan policy premium price
    priority purchase quota receipt record refund region renewal repair replacement report request
    reservation retention return review salary schedule sensor server service shipment signature
    storage subscription supplier support tariff tax ticket training transfer travel upgrade usage
    vehicle vendor visitor voucher warehouse warranty applies approves covers expires includes
    limits notifies provides reduces requires restores reviews sends starts stores suspends updates
""".split()

Attributes = Mapping[str, str | int | float]


@dataclass(frozen=True)
class Target:
    host: str
    port: int
    path: str


@dataclass(frozen=True)
class Batch:
    body: bytes
    spans: int


@dataclass(frozen=True)
class Outcome:
    status: str
    accepted: int
    seconds: float | None = None  # None when no response arrived.


def loopback_url(text: str) -> Target:
    """Parse a plain HTTP URL on a loopback address, without a DNS look-up."""
    refusal = argparse.ArgumentTypeError(
        "expected http://localhost, http://127.x.x.x or http://[::1], with optional port and path"
    )
    try:
        url = urlsplit(text)
        host = "127.0.0.1" if url.hostname == "localhost" else url.hostname or ""
        address = ipaddress.ip_address(host)
        port = 80 if url.port is None else url.port
    except ValueError:
        raise refusal from None
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    if url.scheme != "http" or not address.is_loopback or "@" in url.netloc:
        raise refusal
    if not re.fullmatch(r"[!-~]+", path):
        raise argparse.ArgumentTypeError("the path must be percent-encoded")
    return Target(str(address), port, path)


def header(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"([A-Za-z0-9_-]+)=([ -~]*)", text)
    if match is None:
        raise argparse.ArgumentTypeError("expected NAME=VALUE in printable ASCII")
    return match[1].lower(), match[2].strip()


def up_to(maximum: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        value = int(text)
        if not 1 <= value <= maximum:
            raise argparse.ArgumentTypeError(f"must be between 1 and {maximum}")
        return value

    return integer


def key_values(attributes: Attributes) -> list[KeyValue]:
    def wrap(value: str | float) -> AnyValue:
        if isinstance(value, str):
            return AnyValue(string_value=value)
        if isinstance(value, int):
            return AnyValue(int_value=value)
        return AnyValue(double_value=value)

    return [KeyValue(key=key, value=wrap(value)) for key, value in attributes.items()]


def words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(VOCABULARY, k=count))


def sentences(rng: random.Random, count: int) -> list[str]:
    return [words(rng, rng.randint(10, 15)).capitalize() + "." for _ in range(count)]


def figures(rng: random.Random) -> str:
    """Numbers that are nobody's personal data."""
    day, month = rng.randint(1, 28), rng.randint(1, 12)
    return (
        f"Order {rng.randrange(10**9, 10**10)} of 2025-{month:02}-{day:02} cost ${rng.uniform(1, 9999):,.2f}, "
        f"left on {day:02}.{month:02}.2025 at 09:{day:02} as parcel {rng.randrange(10**15, 2 * 10**15)}, "
        f"and was logged by version 2.{month}.{day} as {uuid.UUID(int=rng.getrandbits(128))}."
    )


def personal_data(rng: random.Random) -> list[str]:
    """An email address, a phone number in two spellings, an IP address, a card and an IBAN, with right check digits."""
    line, account = f"{rng.randrange(7000, 8000)} {rng.randrange(10**4):04}", f"{rng.randrange(10**18):018}"
    card = f"4{rng.randrange(10**14):014}"
    luhn = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(card))
    return [
        f"{words(rng, 1)}.{rng.randrange(10**6)}@example.com",
        f"+44 20 {line}",
        f"020 {line}",
        f"203.0.113.{rng.randrange(256)}",
        f"{card}{-luhn % 10}",
        f"DE{98 - int(f'{account}131400') % 97:02}{account}",
    ]


def build_trace(seed: int, index: int, start_ns: int, personal: bool = False) -> list[Span]:
    """Return the spans of one RAG query in the order they end, so the root is last."""
    rng = random.Random(f"{seed}/{index}")
    case = f"case {seed}-{index}"
    question = f"What does the {words(rng, 8)} mean for {case}?"
    passages = [sentences(rng, 8) for _ in range(DOCUMENTS_PER_TRACE)]
    if personal:
        question += f" My details are {' and '.join(rng.sample(personal_data(rng), 2))}."
        for passage in passages:
            passage.append(figures(rng))
        passages[0].append(f"Our records have {rng.choice(personal_data(rng))}.")
    documents = [" ".join(passage) for passage in passages]
    # Two sentences of the answer come from the documents and one is unsupported.
    claims = [rng.choice(passages[0]), rng.choice(passages[1]), *sentences(rng, 1)]
    answer = f"For {case}: " + " ".join(claims)
    instructions = "Answer from the context only.\n\n" + "\n\n".join(documents)
    prompt_tokens = (len(instructions) + len(question)) // 4
    completion_tokens = len(answer) // 4

    retrieval: dict[str, str | float] = {"input.value": question}
    for rank, document in enumerate(documents):
        prefix = f"retrieval.documents.{rank}.document"
        retrieval[f"{prefix}.id"] = f"doc-{rng.getrandbits(32):08x}"
        retrieval[f"{prefix}.content"] = document
        retrieval[f"{prefix}.score"] = round(0.9 - 0.1 * rank - rng.random() / 10, 4)
    embedding: Attributes = {
        "embedding.model_name": "text-embedding-3-small",
        "embedding.embeddings.0.embedding.text": question,
    }
    generation: Attributes = {
        "llm.model_name": "gpt-4o-mini",
        "llm.input_messages.0.message.role": "system",
        "llm.input_messages.0.message.content": instructions,
        "llm.input_messages.1.message.role": "user",
        "llm.input_messages.1.message.content": question,
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": answer,
        "llm.token_count.prompt": prompt_tokens,
        "llm.token_count.completion": completion_tokens,
        "llm.token_count.total": prompt_tokens + completion_tokens,
    }
    exchange: Attributes = {"input.value": question, "output.value": answer}

    trace_id = rng.randbytes(16)
    embedded_ms = rng.randint(15, 60)
    retrieved_ms = embedded_ms + rng.randint(10, 120)
    done_ms = rng.randint(600, LONGEST_TRACE_MS)

    def span(name: str, kind: str, parent: Span | None, from_ms: int, to_ms: int, attributes: Attributes) -> Span:
        return Span(
            trace_id=trace_id,
            span_id=rng.randbytes(8),
            parent_span_id=b"" if parent is None else parent.span_id,
            name=name,
            kind=Span.SPAN_KIND_INTERNAL,
            start_time_unix_nano=start_ns + from_ms * NS_PER_MS,
            end_time_unix_nano=start_ns + to_ms * NS_PER_MS,
            attributes=key_values({"openinference.span.kind": kind, **attributes}),
            status=Status(code=Status.STATUS_CODE_OK),
        )

    root = span("query", "CHAIN", None, 0, done_ms, exchange)
    retrieve = span("retrieve", "RETRIEVER", root, 1, retrieved_ms, retrieval)
    embed = span("embed", "EMBEDDING", retrieve, 2, embedded_ms, embedding)
    synthesize = span("synthesize", "CHAIN", root, retrieved_ms + 1, done_ms - 1, exchange)
    generate = span("generate", "LLM", synthesize, retrieved_ms + 2, done_ms - 2, generation)
    return [embed, retrieve, generate, synthesize, root]


def build_batches(seed: int, traces: int, per_request: int, compress: bool, personal: bool = False) -> list[Batch]:
    first_ns = time.time_ns() - (traces * TRACE_INTERVAL_MS + LONGEST_TRACE_MS) * NS_PER_MS
    batches = []
    for offset in range(0, traces, per_request):
        request = ExportTraceServiceRequest()
        resource_spans = request.resource_spans.add()
        resource_spans.resource.attributes.extend(key_values({"service.name": "otlp-load"}))
        scope_spans = resource_spans.scope_spans.add()
        scope_spans.scope.name = "otlp_load"
        for index in range(offset, min(offset + per_request, traces)):
            start_ns = first_ns + index * TRACE_INTERVAL_MS * NS_PER_MS
            scope_spans.spans.extend(build_trace(seed, index, start_ns, personal))
        body = request.SerializeToString()
        if compress:
            body = gzip.compress(body, compresslevel=6)
        batches.append(Batch(body, len(scope_spans.spans)))
    return batches


def accepted_spans(batch: Batch, response: http.client.HTTPResponse, body: bytes) -> int:
    if not 200 <= response.status < 300:
        return 0
    if response.headers.get_content_type() != PROTOBUF:
        return batch.spans
    rejected: int = ExportTraceServiceResponse.FromString(body).partial_success.rejected_spans
    return batch.spans - min(max(rejected, 0), batch.spans)


def post(connection: http.client.HTTPConnection, path: str, headers: Mapping[str, str], batch: Batch) -> Outcome:
    """Send one batch. Redirects are not followed and proxies are not used."""
    started = time.perf_counter()
    try:
        connection.request("POST", path, batch.body, headers)
        with connection.getresponse() as response:
            body = response.read(MAX_RESPONSE_BYTES)
            seconds = time.perf_counter() - started
            if not response.isclosed():
                connection.close()
            return Outcome(str(response.status), accepted_spans(batch, response, body), seconds)
    except (OSError, http.client.HTTPException, DecodeError) as error:
        connection.close()
        return Outcome(type(error).__name__, 0)


def send(
    target: Target,
    headers: Mapping[str, str],
    batches: Sequence[Batch],
    connection_count: int,
    max_seconds: int,
) -> list[Outcome]:
    """Send batches over keep-alive connections until none are left or time is up."""
    pending = deque(batches)
    deadline = time.monotonic() + max_seconds
    connections = [http.client.HTTPConnection(target.host, target.port) for _ in range(connection_count)]

    def drain(connection: http.client.HTTPConnection) -> list[Outcome]:
        outcomes = []
        with closing(connection):
            while (remaining := deadline - time.monotonic()) > 0:
                try:
                    batch = pending.popleft()
                except IndexError:
                    break
                connection.timeout = remaining
                outcomes.append(post(connection, target.path, headers, batch))
        return outcomes

    def abort() -> None:
        for connection in connections:
            if (sock := connection.sock) is not None:
                with suppress(OSError):
                    sock.shutdown(socket.SHUT_RDWR)

    watchdog = threading.Timer(max_seconds, abort)
    watchdog.start()
    with ThreadPoolExecutor(connection_count) as pool:
        try:
            outcomes = [outcome for share in pool.map(drain, connections) for outcome in share]
        except KeyboardInterrupt:
            pending.clear()
            abort()
            raise
        finally:
            watchdog.cancel()
    return outcomes + [Outcome("unsent", 0) for _ in pending]


def percentile_ms(outcomes: Sequence[Outcome], percent: int) -> float | None:
    """Return the nearest-rank percentile over the requests that got a response."""
    seconds = sorted(outcome.seconds for outcome in outcomes if outcome.seconds is not None)
    if not seconds:
        return None
    return round(seconds[math.ceil(len(seconds) * percent / 100) - 1] * 1000, 1)


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--url", type=loopback_url, required=True, help="full URL of the traces endpoint")
    add("--header", type=header, action="append", default=[], metavar="K=V", help="repeatable")
    for flag, default, maximum, meaning in (
        ("--traces", 1_000, MAX_TRACES, "traces to send"),
        ("--traces-per-request", 20, MAX_TRACES_PER_REQUEST, "traces in each request"),
        ("--connections", 4, MAX_CONNECTIONS, "concurrent connections"),
        ("--max-seconds", 120, MAX_SECONDS, "time limit for sending"),
    ):
        limits = f"default {default}, at most {maximum}"
        add(flag, type=up_to(maximum), default=default, metavar="N", help=f"{meaning} ({limits})")
    add("--seed", type=int, default=1, metavar="N", help="seed for ids and text (default 1)")
    add("--gzip", action="store_true", help="compress request bodies")
    add("--personal", action="store_true", help="add made-up personal data, and many other numbers, to each trace")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    headers = {"content-type": PROTOBUF, **dict(args.header)}
    if args.gzip:
        headers["content-encoding"] = "gzip"
    batches = build_batches(args.seed, args.traces, args.traces_per_request, args.gzip, args.personal)

    started = time.perf_counter()
    outcomes = send(args.url, headers, batches, args.connections, args.max_seconds)
    wall_seconds = time.perf_counter() - started

    built = sum(batch.spans for batch in batches)
    accepted = sum(outcome.accepted for outcome in outcomes)
    report = {
        "spans_built": built,
        "spans_accepted": accepted,
        "wall_s": round(wall_seconds, 3),
        "spans_per_s": round(accepted / wall_seconds, 1),
        "p50_ms": percentile_ms(outcomes, 50),
        "p99_ms": percentile_ms(outcomes, 99),
        "status_counts": dict(sorted(Counter(outcome.status for outcome in outcomes).items())),
        "body_bytes": sum(len(batch.body) for batch in batches),
    }
    print(json.dumps(report))
    return 0 if accepted == built else 1


if __name__ == "__main__":
    sys.exit(main())
