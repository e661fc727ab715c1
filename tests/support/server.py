"""Runs the `evalsvc` command as a user would."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from benchmarks.harness.database import DATABASE_FILE

EVALSVC = Path(sys.executable).with_name("evalsvc")


def require(*programs):
    """Skip where the programs are missing, except in CI, which has to run everything."""
    if missing := [program for program in programs if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not on PATH: {', '.join(missing)}")


def command_env(env):
    return os.environ | {name: str(value) for name, value in (env or {}).items()}


def run_cli(*args, env=None, cwd=None):
    command = [EVALSVC, *map(str, args)]
    return subprocess.run(command, env=command_env(env), cwd=cwd, capture_output=True, text=True, timeout=600)


def migrated(data_dir):
    """Gives a new data folder an empty database that is already migrated, which saves each start seconds."""
    template = Path(os.environ["EVALSVC_DATA_DIR"]) / "template"
    if not template.exists():
        assert run_cli("key", "list", env={"EVALSVC_DATA_DIR": template}).returncode == 0
    if not (data_dir / DATABASE_FILE).exists():
        data_dir.mkdir(mode=0o700, exist_ok=True)
        shutil.copy(template / DATABASE_FILE, data_dir)
    return data_dir


def eventually(check, seconds=90):
    """Return the first true value of `check`. The limit only keeps a broken test from hanging."""
    began = time.monotonic()
    while not (value := check()):
        waited = time.monotonic() - began
        assert waited < seconds, "the awaited state never came"
        # Asking costs the server time too, so a long wait asks less often.
        time.sleep(max(min(0.05 + waited / 5, 0.4), waited / 25))
    return value


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    env: dict

    def key(self, user, *options):
        created = run_cli("key", "create", user, *options, env=self.env)
        assert created.returncode == 0, created.stderr
        return created.stdout.strip()

    def api(self, key):
        return httpx.Client(base_url=f"{self.url}/api/v1/eval", headers={"Authorization": f"Bearer {key}"}, timeout=60)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running_server(data_dir, env=None, *options):
    env = {"EVALSVC_DATA_DIR": str(data_dir), **(env or {})}
    if "EVALSVC_DATABASE_URL" not in env and "--demo" not in options:
        migrated(data_dir)
    command = [EVALSVC, "serve", "--port", "0", *options]
    with subprocess.Popen(command, env=command_env(env), stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stdout.readline()
            assert "serving at" in greeting, "the server did not start"
            yield Server(greeting.split()[-1], process, env)
        finally:
            process.kill()


def read_demo(server):
    """What `--demo` printed: its labelled lines by label, and all of it under `output`."""
    output = ""
    while "API key" not in output:
        line = server.process.stdout.readline()
        assert line, "the demo ended early"
        output += line
    return dict(re.findall(r"^(Job|Track|Password|API key) +(\S+)$", output, re.MULTILINE), output=output)
