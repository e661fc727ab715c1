"""A provider on loopback that answers as a test tells it to, for replies that the stand-in judge never gives."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from evalsvc.scoring.config import Endpoint, JudgeConfig
from evalsvc.scoring.judges.provider.retries import RetryPolicy
from tools import stub_judge

KEY = "sk-test-secret"
QUICK_RETRIES = RetryPolicy(waits=(0.001,) * 8, timeout=30, throttle_wait=0.001, throttle_patience=30)


@dataclass
class Request:
    path: str
    body: dict
    headers: Message

    @property
    def is_chat(self):
        return "messages" in self.body

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"] if self.is_chat else ""

    @property
    def task(self):
        """The input at the end of a Ragas prompt."""
        _, heading, rest = self.prompt.partition(stub_judge.INPUT_HEADING)
        return json.JSONDecoder().raw_decode(rest)[0] if heading else {}

    @property
    def usual_answer(self):
        return json.loads(stub_judge.answer_prompt(self.prompt))


@dataclass
class Response:
    body: dict | list | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


def says(*answers, finish_reason="stop"):
    """A completion with a choice for each answer. Anything but text is sent as JSON."""
    texts = [answer if isinstance(answer, str) else json.dumps(answer) for answer in answers]
    choices = [{"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason} for text in texts]
    return Response({"choices": choices})


def vectors(rows):
    return Response({"data": [{"index": index, "embedding": row} for index, row in enumerate(rows)]})


def error(status, message="No.", code=None, param=None, headers=None):
    return Response({"error": {"message": message, "code": code, "param": param}}, status, headers or {})


def usual_response(request):
    if request.is_chat:
        return says(*[request.usual_answer] * request.body.get("n", 1))
    texts = stub_judge.embedding_inputs(request.body)
    return vectors(memoryview(stub_judge.embed(text, 64)).cast("f").tolist() for text in texts)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers)
        self.server.requests.append(request)
        response = self.server.script(request) or usual_response(request)
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **response.headers}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass


class ScriptedProvider(ThreadingHTTPServer):
    """Set `script` to a function of a `Request`. Where it returns None, the answer is the stand-in judge's."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda request: None
        self.requests = []
        self.closing = threading.Event()

    @property
    def chats(self):
        return [request for request in self.requests if request.is_chat]

    def config(self, key=KEY, **options):
        return JudgeConfig(Endpoint("chat", self.url, key), Endpoint("embeddings", self.url, key), **options)

    def hang(self, request):
        """A script that gives no answer until the test ends."""
        self.closing.wait()


@contextmanager
def scripted_provider():
    with ScriptedProvider() as provider:
        threading.Thread(target=provider.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield provider
        finally:
            provider.closing.set()
            provider.shutdown()
