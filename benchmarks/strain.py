"""Ingest under strain: beside large uploads, sent bodies of empty parts, and sent a trace span by span."""

import argparse
import gzip
import http.client
import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlsplit

import httpx
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.harness.database import stored_rows, stored_spans
from benchmarks.harness.floods import flood_of
from benchmarks.harness.meter import metered, peak_resident_bytes
from benchmarks.harness.processes import BenchmarkError, scratch_folder
from benchmarks.harness.report import GIB, MIB, Target, conclude, print_machine, print_table, progress
from benchmarks.harness.service import Service, serving, stand_in_judge
from benchmarks.harness.traces import create_track
from benchmarks.ingest import GRACE_SECONDS
from evalsvc.core.files.limits import MAX_BYTES, MAX_ROWS
from tools.otlp_load import build_batches, build_trace, sentences
from tracking.otlp.census import MAX_FIELDS, MAX_JSON_VALUES
from tracking.otlp.wire import JSON, MAX_BODY_BYTES, PROTOBUF

JUDGE_LATENCY_MS = 2000
UPLOADS = 8
PAUSE_SECONDS = 0.05
# What leads up to a flood's list takes a few bytes and fields of its own.
MARGIN = 100


class Exporter:
    """Posts to a new track over one connection, and spends next to no CPU on it."""

    def __init__(self, service: Service) -> None:
        receiver = create_track(service).receiver
        self.url, self.headers = urlsplit(receiver.url), receiver.headers
        self.connection = http.client.HTTPConnection(self.url.netloc, timeout=120)

    def post(self, body: bytes, kind: str = PROTOBUF, encoding: str = "identity") -> int:
        headers = {**self.headers, "content-type": kind, "content-encoding": encoding}
        self.connection.request("POST", self.url.path, body, headers)
        with self.connection.getresponse() as reply:
            reply.read()
            return reply.status

    def timed(self, body: bytes) -> float:
        started = time.perf_counter()
        if (status := self.post(body)) != 200:
            raise BenchmarkError(f"Spans got a {status}.")
        return time.perf_counter() - started

    def close(self) -> None:
        self.connection.close()


def uploads(service: Service, data_dir: Path) -> list[Target]:
    dataset = _write_dataset(data_dir / "large.jsonl")
    bodies = (build_batches(seed, 20, 20, compress=False)[0].body for seed in count())
    with closing(Exporter(service)) as exporter, ThreadPoolExecutor(UPLOADS) as pool:

        def probe() -> float:
            time.sleep(PAUSE_SECONDS)
            return 1000 * exporter.timed(next(bodies))

        usual = [probe() for _ in range(110)][10:]
        started, beside = time.perf_counter(), []
        jobs = [pool.submit(_upload, service, dataset) for _ in range(UPLOADS)]
        while not all(job.done() for job in jobs):
            beside.append(probe())
        seconds = time.perf_counter() - started
    if [stored_rows(data_dir, job.result()) for job in jobs] != [MAX_ROWS] * UPLOADS:
        raise BenchmarkError("A job lacks rows.")
    _check_stored(data_dir, 100 * (110 + len(beside)))
    figures: dict[str, Callable[[list[float]], float]] = {
        "Median": median,
        "95th percentile": lambda times: quantiles(times, n=20, method="inclusive")[-1],
        "Slowest": max,
    }
    print_table(
        ["Ingest requests", "Count", *(f"{name} ms" for name in figures)],
        [
            [name, str(len(times)), *(f"{figure(times):.0f}" for figure in figures.values())]
            for name, times in {"Alone": usual, f"During {seconds:.0f} s of uploads": beside}.items()
        ],
    )
    return [
        Target(f"{name}, during uploads to alone", figure(beside) / figure(usual), "at most", 5)
        for name, figure in figures.items()
    ]


def _write_dataset(path: Path) -> Path:
    rng = random.Random(0)
    passages = [" ".join(sentences(rng, 50))[: MAX_BYTES // MAX_ROWS // 4 - 40] for _ in range(100)]
    with path.open("w") as file:
        for number in range(MAX_ROWS):
            row = {"user_input": f"What of case {number}?", "response": sentences(rng, 1)[0][:60]}
            print(json.dumps(row | {"retrieved_contexts": rng.sample(passages, 4)}), file=file)
    return path


def _upload(service: Service, dataset: Path) -> str:
    with dataset.open("rb") as file:
        reply: httpx.Response = service.api.post("/oneshot/jobs", files={"file": file})
    return str(reply.raise_for_status().json()["eval_uid"])


def floods(service: Service, data_dir: Path) -> list[Target]:
    rows, idle = [], peak_resident_bytes(service.pid)
    for label, flood, kind, members, senders, expected in _floods():
        progress(label)
        body = gzip.compress(flood_of(flood, kind, members), compresslevel=1)

        def send(_: int, body: bytes = body, kind: str = kind) -> int:
            with closing(Exporter(service)) as exporter:
                return exporter.post(body, kind, "gzip")

        with metered(service.pid) as cost, ThreadPoolExecutor(senders) as pool:
            statuses = set(pool.map(send, range(senders)))
        if statuses != {expected}:
            raise BenchmarkError(f"{label} got {statuses}, not {expected}.")
        peak = peak_resident_bytes(service.pid)
        rows.append([label, str(expected), f"{cost.cpu_seconds:.1f}", f"{peak / MIB:.0f}"])
    print_table(["Body", "Reply", "CPU s", f"Peak MiB so far, from {idle / MIB:.0f}"], rows)
    return [Target("Peak memory, to 1 GiB", peak_resident_bytes(service.pid) / GIB, "at most", 1)]


def _floods() -> Iterator[tuple[str, str, str, int, int, int]]:
    """A label, the flood with its type and size, how many send it at once, and the status that it must get."""
    forms = [("protobuf", PROTOBUF, 2), ("JSON", JSON, 3)]
    for name, kind, size in forms:
        yield f"1 MiB of empty spans, {name}", "spans", kind, MIB // size, 1, 413
    for name, kind, size in forms:
        most = MAX_BODY_BYTES // size - MARGIN
        yield f"64 MiB of empty spans, {name}, 4 at once", "spans", kind, most, 4, 413
        yield f"64 MiB of empty nested values, {name}", "nested values", kind, most, 1, 413
    # Links are the largest of a span's parts.
    yield "As many empty links as are allowed, JSON", "links", JSON, MAX_JSON_VALUES // 2 - MARGIN, 1, 200
    yield "As many empty links as are allowed, protobuf", "links", PROTOBUF, MAX_FIELDS - MARGIN, 1, 200


def drip(service: Service, data_dir: Path) -> list[Target]:
    """Ten short traces take turns with the tenths of a long one, so that a busy spell falls on both."""
    short, long = 200, 2000
    long_trace, cpu = _span_by_span(0, long), {short: 0.0, long: 0.0}
    with closing(Exporter(service)) as exporter:
        for body in _span_by_span(-1, short):
            exporter.timed(body)
        for turn, start in enumerate(range(0, long, short), start=1):
            for spans, bodies in {short: _span_by_span(turn, short), long: long_trace[start : start + short]}.items():
                with metered(service.pid) as cost:
                    for body in bodies:
                        exporter.timed(body)
                cpu[spans] += cost.cpu_seconds * spans / long
    _check_stored(data_dir, short + 2 * long)
    print_table(["Spans, one a request", "CPU s a trace"], [[f"{spans:,}", f"{cpu[spans]:.2f}"] for spans in cpu])
    return [Target("CPU, 2,000 spans to 200", cpu[long] / cpu[short], "at most", 11)]


def _span_by_span(seed: int, spans: int) -> list[bytes]:
    *children, root = build_trace(seed, 0, time.time_ns())
    bodies = []
    for number in range(1, spans + 1):
        request = ExportTraceServiceRequest()
        listed = request.resource_spans.add().scope_spans.add().spans
        listed.append(root if number == spans else children[number % len(children)])
        if number < spans:
            listed[0].span_id = number.to_bytes(8)
        bodies.append(request.SerializeToString())
    return bodies


def _check_stored(data_dir: Path, sent: int) -> None:
    if (stored := stored_spans(data_dir)) != sent:
        raise BenchmarkError(f"{sent:,} spans were acknowledged, but {stored:,} are stored.")


SECTIONS = {section.__name__: section for section in (uploads, floods, drip)}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.strain", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="the sections to run")
    options = parser.parse_args()

    print_machine()
    targets = []
    for name in options.only:
        with (
            scratch_folder() as data_dir,
            stand_in_judge(latency_ms=JUDGE_LATENCY_MS) as judge,
            serving(data_dir, judge, trace_grace_seconds=GRACE_SECONDS) as service,
        ):
            targets += SECTIONS[name](service, data_dir)
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
