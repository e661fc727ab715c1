"""Rows of known faithfulness, and a receiver for webhooks."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.factories import RowFactory


def grounded(**fields):
    row = RowFactory(**fields)
    return row | {"response": row["retrieved_contexts"][0]}


def invented(**fields):
    return RowFactory(response="Penguins deliver parcels.", **fields)


def numbered(make, count, **fields):
    """Two lists from here ask the same questions."""
    return [make(number=number, **fields) for number in range(count)]


def retrieved(found, of):
    """Rows with no answer, of which the first few have found their document."""
    return [
        {
            "user_input": f"Where is {n}?",
            "retrieved_context_ids": [n if n < found else -1],
            "reference_context_ids": [n],
        }
        for n in range(of)
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, dict(self.headers), body))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/elsewhere")
        if self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass


class Receiver(ThreadingHTTPServer):
    """Answers with `statuses`, and then with 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.statuses, self.requests = [], []
        self.retry_after = None

    @property
    def messages(self):
        return [json.loads(body) for _, _, body in self.requests]

    @property
    def events(self):
        return [message["type"] for message in self.messages]


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
