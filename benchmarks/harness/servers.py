"""Real PostgreSQL, Redis and MinIO servers on loopback, to be stopped and started at will. The tests use them too."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import httpx

START_SECONDS = 90


class Daemon:
    """Keeps its port and its folder from one start to the next."""

    stop_signal = signal.SIGKILL
    user: str | None = None

    def __init__(self, command: Sequence[object], env: Mapping[str, str] | None = None) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port: int = listener.getsockname()[1]
        self._command = command
        self._env = {**os.environ, **(env or {})}
        self._folder = Path(tempfile.mkdtemp(prefix="evalsvc-server-"))
        if self.user:
            shutil.chown(self._folder, self.user)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        self._process = self._launch(*self._command, *self._arguments())
        deadline = time.monotonic() + START_SECONDS
        while not self._is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"{type(self).__name__} did not start.")
            time.sleep(0.05)

    def stop(self) -> None:
        self._process.send_signal(self.stop_signal)
        self._process.wait()

    def _launch(self, *command: object) -> subprocess.Popen[bytes]:
        quiet = subprocess.DEVNULL
        return subprocess.Popen(
            list(map(str, command)), env=self._env, cwd=self._folder, user=self.user, stdout=quiet, stderr=quiet
        )

    def _arguments(self) -> list[object]:
        return ["--port", self.port]

    def _is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(Daemon):
    PROGRAMS = ("initdb", "postgres", "pg_isready", "createdb")

    # An immediate shutdown, after which it recovers as from a crash.
    stop_signal = signal.SIGQUIT
    # It refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None

    def __init__(self) -> None:
        super().__init__(["postgres"])
        self._address = ["-h", "127.0.0.1", "-p", self.port, "-U", "evalsvc"]

    def __enter__(self) -> Self:
        self._launch("initdb", "data", "-U", "evalsvc", "-A", "trust", "-E", "UTF8", "--no-sync").wait()
        self.start()
        self._launch("createdb", *self._address, "evalsvc").wait()
        return self

    def _arguments(self) -> list[object]:
        return ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]

    def _is_ready(self) -> bool:
        return self._launch("pg_isready", *self._address).wait() == 0


class PgBouncer(Daemon):
    """In transaction mode, and as strict as it gets: whatever a transaction leaves in its session is thrown away."""

    user = Postgres.user

    def __init__(self, postgres: Postgres, pool_size: int) -> None:
        super().__init__(["pgbouncer", "pgbouncer.ini"])
        (self._folder / "pgbouncer.ini").write_text(
            f"[databases]\nevalsvc = host=127.0.0.1 port={postgres.port} user=evalsvc\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            f"pool_mode = transaction\ndefault_pool_size = {pool_size}\nserver_reset_query_always = 1\n"
        )

    def _arguments(self) -> list[object]:
        return []


class Redis(Daemon):
    def _arguments(self) -> list[object]:
        return ["--bind", "127.0.0.1", "--port", self.port]


class Minio(Daemon):
    def _arguments(self) -> list[object]:
        return ["--address", f"127.0.0.1:{self.port}", "--certs-dir", "certs"]

    def _is_ready(self) -> bool:
        health = f"http://127.0.0.1:{self.port}/minio/health/cluster"
        return super()._is_ready() and httpx.get(health, trust_env=False).is_success
