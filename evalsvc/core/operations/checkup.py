"""Tries each thing that the service depends on. A check returns what it found, or says what to change."""

import asyncio
import io
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from evalsvc.celery import app
from evalsvc.core.data.db import connect_directly
from evalsvc.core.files import disk, storage
from evalsvc.core.work.presence import live_workers, this_worker
from evalsvc.logs import describe
from evalsvc.scoring.config import DEFAULT, JudgeConfig
from evalsvc.scoring.engine import Engine
from evalsvc.scoring.errors import JudgeUnavailableError
from evalsvc.scoring.judges.provider.retries import RetryPolicy
from evalsvc.scoring.metrics import STANDARD
from evalsvc.scoring.samples import Assignment, Sample

# A limit on requests a minute may take that minute to let the last of them through.
IMPATIENT = RetryPolicy(waits=(0.5,), timeout=60, throttle_patience=65)
# At a local server, the wait in its queue counts towards the timeout.
JUDGE_CONCURRENCY = 4
# One claim is wrong, or noise sensitivity would stop early.
SAMPLE = Sample(
    "What colour is the sky?",
    "The sky is blue. The grass is purple.",
    ("On a clear day the sky is blue. The grass is purple.",),
    "The sky is blue.",
)


class CheckFailedError(Exception):
    pass


@contextmanager
def _blaming(advice: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise CheckFailedError(f"{describe(error).rstrip('.')}. Check {advice}.") from None


def check_database() -> str:
    if problem := disk.problem():
        raise CheckFailedError(f"{problem} It holds {settings.DATA_DIR}.")
    with _blaming("EVALSVC_DATABASE_URL" if connection.vendor == "postgresql" else "EVALSVC_DATA_DIR"):
        connect_directly().close()
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return f"{connection.display_name}; `evalsvc serve` will migrate it"
        workers = live_workers().count()
    advice = ", so nothing is scored until `evalsvc worker` runs" if settings.HAS_BROKER and not workers else ""
    return f"{connection.display_name}; live workers: {workers}{advice}"


def check_broker() -> str:
    if not settings.HAS_BROKER:
        return "in process"
    with _blaming("EVALSVC_BROKER_URL"), app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0)
    return "Redis"


def check_storage() -> str:
    name = f"doctor/{uuid.uuid4()}"
    bucket = getattr(default_storage, "bucket_name", None)
    s3_settings = "EVALSVC_S3_BUCKET, EVALSVC_S3_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
    with _blaming(s3_settings if bucket else "EVALSVC_DATA_DIR"):
        storage.store(name, io.BytesIO(b"test"))
        default_storage.delete(name)
    if bucket:
        return f"the bucket {bucket}"
    return f"files in {settings.DATA_DIR}" + (", which all processes must share" if settings.HAS_BROKER else "")


def check_judge(name: str = DEFAULT) -> str:
    judge = this_worker.judges[name]
    # Each metric has prompts and schemas of its own, any of which a provider may fail on.
    metrics = STANDARD if judge.chat else ("response_relevancy", "faithfulness", "semantic_similarity")
    assignment = Assignment(SAMPLE, metrics)
    try:
        refused = asyncio.run(_score(judge, assignment))
    except JudgeUnavailableError as error:
        raise CheckFailedError(str(error)) from None
    if failed := [metric for metric in metrics if assignment.cells[metric].null_reason]:
        raise CheckFailedError(
            f"No score for {', '.join(failed)}. {assignment.cells[failed[0]].evidence['error']} "
            f"Check {(judge.chat and judge.chat.settings) or 'EVALSVC_JUDGE'}_MODEL and EVALSVC_EMBEDDING_MODEL."
        )
    models = "{model}, with embeddings from {embedding_model}".format(**judge.description)
    return f"{models}; requests do without {', '.join(refused)}" if refused else models


async def _score(judge: JudgeConfig, assignment: Assignment) -> list[str]:
    engine = Engine(replace(judge, concurrency=min(judge.concurrency, JUDGE_CONCURRENCY)), IMPATIENT)
    try:
        await engine.score([assignment], "doctor")
        return engine.refused_parameters
    finally:
        await engine.aclose()


def checks() -> dict[str, Callable[[], str]]:
    # The embedded judge is tried only as the default, or this would download its models for everyone.
    named = {f"judge {name}": partial(check_judge, name) for name, judge in settings.OTHER_JUDGES.items() if judge.chat}
    return {"database": check_database, "broker": check_broker, "storage": check_storage, "judge": check_judge, **named}
