"""The `EVALSVC_…` variables, read and checked in one place."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from evalsvc.scoring.config import DEFAULT, EMBEDDED, Endpoint, JudgeConfig

PREFIX = "EVALSVC_"
OPENAI_URL = "https://api.openai.com/v1"
# The SDK reads these, and the server does not.
CLIENT_VARIABLES = ("URL", "API_KEY", "TRACK_UID")
NAMED_JUDGE = re.compile(rf"{PREFIX}JUDGES_([A-Z0-9][A-Z0-9_]{{0,39}})_(?:MODEL|BASE_URL|API_KEY)")


def _base_url(text: str) -> str:
    return str(HttpUrl(text)).rstrip("/")


def _broker_url(text: str) -> str:
    if not re.fullmatch(r"rediss?://([^/?#]*@)?([^/?#@:]+|\[[\da-f:]+\])(:\d{1,5})?(/\d*)?(\?.*)?", text):
        raise ValueError("it must look like redis://:PASSWORD@HOST:6379/0, with the password percent-encoded")
    return text


BrokerUrl = Annotated[str, AfterValidator(_broker_url)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class NamedJudge(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, str_strip_whitespace=True)

    model: str
    base_url: BaseUrl | None = None
    api_key: str = ""


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, str_strip_whitespace=True)

    data_dir: Folder = user_data_path("evalsvc", appauthor=False)
    model_dir: Folder | None = None
    secret_key: str | None = None
    allowed_hosts: str = ""
    public_url: BaseUrl | None = None
    trusted_proxy: str | None = None
    metrics_token: str | None = None
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] | None = None

    database_url: str | None = Field(default=None, pattern=r"^postgres(ql)?://")
    broker_url: BrokerUrl | None = None
    s3_bucket: str | None = None
    s3_endpoint_url: BaseUrl | None = None
    s3_public_endpoint_url: BaseUrl | None = None
    s3_region: str | None = None

    judge_model: str | None = None
    judge_base_url: BaseUrl | None = None
    judge_api_key: str = ""
    embedding_model: str | None = None
    embedding_base_url: BaseUrl | None = None
    embedding_api_key: str = ""
    judge_concurrency: int = Field(default=32, ge=1)

    lease_seconds: float = Field(default=60, gt=0, le=86_400)
    trace_grace_seconds: float = Field(default=10, ge=0, le=86_400)
    trace_quiet_seconds: float = Field(default=600, ge=0, le=86_400)
    webhook_allow_private: bool = False
    max_unfinished_jobs: int = Field(default=100, ge=1)
    max_waiting_traces: int = Field(default=100_000, ge=1)

    def database(self) -> dict[str, Any]:
        if not self.database_url:
            # Some builds write zeros over what is deleted, which takes as much room again. `compaction` cuts it off.
            pragmas = "PRAGMA journal_mode=WAL; PRAGMA secure_delete=FAST"
            options = {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 30}
            path = self.data_dir / "evalsvc.sqlite3"
            return {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "CONN_MAX_AGE": None, "OPTIONS": options}
        try:
            database: dict[str, Any] = dict(dj_database_url.parse(self.database_url, conn_health_checks=True))
        except ValueError:
            raise ImproperlyConfigured(f"{PREFIX}DATABASE_URL is malformed; percent-encode its password.") from None
        if not database["NAME"]:
            raise ImproperlyConfigured(f"{PREFIX}DATABASE_URL must end with the name of a database.")
        defaults = {
            "pool": {"min_size": 1, "max_size": 12, "timeout": 3, "reconnect_timeout": 5},
            "connect_timeout": 3,
            "tcp_user_timeout": 20_000,
        }
        # Behind a pooler such as PgBouncer nothing may outlive a transaction: no cursor, setting or lock.
        return database | {"OPTIONS": defaults | database.get("OPTIONS", {}), "DISABLE_SERVER_SIDE_CURSORS": True}

    def storage(self) -> dict[str, Any]:
        if not self.s3_bucket:
            return {
                "BACKEND": "evalsvc.core.files.storage.LocalStorage",
                "OPTIONS": {"location": self.data_dir / "files"},
            }
        options = {
            "bucket_name": self.s3_bucket,
            "endpoint_url": self.s3_endpoint_url,
            "public_endpoint_url": self.s3_public_endpoint_url,
            "region_name": self.s3_region,
        }
        return {"BACKEND": "evalsvc.core.files.bucket.BucketStorage", "OPTIONS": options}

    def judge(self) -> JudgeConfig:
        judge_url = self.judge_base_url or OPENAI_URL
        embedding_url = self.embedding_base_url or judge_url
        embedding_key = self.embedding_api_key or self.judge_api_key
        return JudgeConfig(
            chat=Endpoint(self.judge_model, judge_url, self.judge_api_key) if self.judge_model else None,
            embeddings=Endpoint(self.embedding_model, embedding_url, embedding_key) if self.embedding_model else None,
            model_dir=self.model_dir,
            concurrency=self.judge_concurrency,
        )

    def other_judges(self) -> dict[str, JudgeConfig]:
        """The named ones embed as the default does, so that only the judge differs between them."""
        judges = {EMBEDDED: JudgeConfig(model_dir=self.model_dir, concurrency=self.judge_concurrency)}
        given = (NAMED_JUDGE.fullmatch(name.upper()) for name, value in os.environ.items() if value)
        for name in sorted({match[1] for match in given if match}):
            if name.lower() in (DEFAULT, EMBEDDED):
                raise ImproperlyConfigured(f"{PREFIX}JUDGES_{name}_…: that judge exists already. Choose another name.")
            judges[name.lower()] = replace(self.judge(), chat=self._named_endpoint(f"{PREFIX}JUDGES_{name}"))
        return judges

    def _named_endpoint(self, settings: str) -> Endpoint:
        with _naming_bad_settings(f"{settings}_"):
            judge = NamedJudge(_env_prefix=f"{settings}_")  # type: ignore[call-arg]
        # Address and key are borrowed together or not at all, so that no key goes to another provider.
        url, key = (
            (judge.base_url, judge.api_key)
            if judge.base_url or judge.api_key
            else (self.judge_base_url, self.judge_api_key)
        )
        return Endpoint(judge.model, url or OPENAI_URL, key, settings)

    def unused_settings(self) -> Iterator[str]:
        """A provider's address or key does nothing until a model is named."""
        in_use = self.judge_model or self.embedding_model or len(self.other_judges()) > 1
        if (self.judge_base_url or self.judge_api_key) and not in_use:
            yield f"The judge's address and key are not used until {PREFIX}JUDGE_MODEL names a model."
        if (self.embedding_base_url or self.embedding_api_key) and not self.embedding_model:
            yield f"The embeddings' address and key are not used until {PREFIX}EMBEDDING_MODEL names a model."

    def prepare_data_dir(self) -> Path:
        try:
            self.data_dir.mkdir(parents=True, exist_ok=True)
            self.data_dir.chmod(0o700)
        except OSError as error:
            raise ImproperlyConfigured(f"{PREFIX}DATA_DIR cannot be used: {error}.") from error
        return self.data_dir

    def stored_secret_key(self) -> str:
        """Generate the key on first use. The lock keeps two first commands from each making their own."""
        if self.broker_url:
            raise ImproperlyConfigured(f"With a broker, set {PREFIX}SECRET_KEY to one random value in every process.")
        path = self.data_dir / "secret_key"
        with FileLock(self.data_dir / "secret_key.lock"):
            if not path.exists() or not path.read_text():
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(48))
            return path.read_text()


def read_environment() -> Environment:
    with _naming_bad_settings(PREFIX):
        return Environment()


@contextmanager
def _naming_bad_settings(prefix: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problems = (f"{prefix}{str(problem['loc'][0]).upper()}: {problem['msg']}." for problem in error.errors())
        raise ImproperlyConfigured(" ".join(problems)) from None


def unknown_variables() -> Iterator[str]:
    """A misspelt name would otherwise leave the default in force without a word."""
    known = [*map(str.upper, Environment.model_fields), *CLIENT_VARIABLES]
    ours = (name for name in map(str.upper, os.environ) if name.startswith(PREFIX))
    names = (name.removeprefix(PREFIX) for name in ours if not NAMED_JUDGE.fullmatch(name))
    for name in sorted(set(names).difference(known)):
        guess = "".join(f" Did you mean {PREFIX}{near}?" for near in get_close_matches(name, known, n=1))
        yield f"{PREFIX}{name} is not a setting.{guess}"
