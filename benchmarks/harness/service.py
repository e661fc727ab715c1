"""A real `evalsvc serve` on loopback, with the stand-in judge."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness.meter import await_idle
from benchmarks.harness.processes import ROOT, Env, announced_url, output_of, python_tool, running

EVALSVC = Path(sys.executable).with_name("evalsvc")
USER = "benchmark"


@dataclass(frozen=True)
class Judge:
    url: str
    pid: int

    def counts(self) -> dict[str, int]:
        """Its calls and tokens since the last reset."""
        return dict(self._ask("GET", "/stats").json())

    def reset(self) -> None:
        self._ask("POST", "/reset")

    def _ask(self, method: str, path: str) -> httpx.Response:
        return httpx.request(method, self.url.removesuffix("/v1") + path, trust_env=False).raise_for_status()


@dataclass(frozen=True)
class Service:
    url: str
    pid: int
    key: str
    api: httpx.Client
    env: Env

    def get(self, path: str) -> Any:
        return self.api.get(path).raise_for_status().json()


@contextmanager
def stand_in_judge(**flags: float) -> Iterator[Judge]:
    """Flags are those of `tools/stub_judge.py`, as in `stand_in_judge(latency_ms=200)`."""
    options = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    with running([*python_tool("stub_judge.py"), *options]) as process:
        yield Judge(announced_url(process), process.pid)


@contextmanager
def serving(data_dir: Path, judge: Judge, source: Path = ROOT, /, **settings: float | str) -> Iterator[Service]:
    """Settings are named without their prefix, as in `serving(folder, judge, lease_seconds=5)`."""
    env = service_env(
        data_dir=str(data_dir),
        judge_model="stub",
        judge_base_url=judge.url,
        embedding_model="stub-embeddings",
        **settings,
    )
    env = {**env, "PYTHONPATH": str(source)}
    key = output_of([EVALSVC, "key", "create", USER], env)
    with running([EVALSVC, "serve", "--port", "0"], env) as process:
        url = announced_url(process)
        await_idle(process.pid)
        headers = {"Authorization": f"Bearer {key}"}
        with httpx.Client(base_url=f"{url}/api/v1/eval", headers=headers, timeout=120, trust_env=False) as api:
            yield Service(url, process.pid, key, api, env)


def service_env(**settings: float | str) -> Env:
    return {f"EVALSVC_{name.upper()}": str(value) for name, value in settings.items()}


def sign_in(browser: httpx.Client, user: str, password: str) -> None:
    token = browser.get("/login").cookies["csrftoken"]
    browser.post("/login", data={"username": user, "password": password, "csrfmiddlewaretoken": token})
