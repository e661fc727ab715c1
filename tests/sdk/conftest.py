import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        status, body = self.server.replies.pop(0)
        if status:
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_POST(self):
        self.do_GET()

    def do_DELETE(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def scripted():
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.url, server.requests, server.replies = f"http://127.0.0.1:{server.server_port}", [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def dead_url():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
