"""Hands a file back as rows, so that a client which has yet to answer its questions needs no reader of its own."""

from collections.abc import Collection
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from evalsvc.core.api.serializers import PlainSerializer
from evalsvc.core.data.db import release_connection
from evalsvc.core.models import Project
from evalsvc.scoring.columns import COLUMNS
from oneshot.dataset import DatasetRow
from oneshot.planning import read_upload


class FileRows(PlainSerializer):
    rows = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each as a line of JSONL would hold it, with our names for the columns.",
    )
    warnings = serializers.ListField(child=serializers.CharField())


def read_rows(
    project: Project, file: "UploadedFile[bytes]", format: str, columns: dict[str, str] | None, mask: Collection[str]
) -> dict[str, Any]:
    release_connection()
    dataset = read_upload(project, file, needs_response=False, format=format, columns=columns, mask=mask)
    return {"rows": list(map(_as_object, dataset.rows)), "warnings": dataset.warnings}


def _as_object(row: DatasetRow) -> dict[str, Any]:
    sample = row.sample
    empty_retrieval: dict[str, Any] = {"retrieved_contexts": []} if sample.nothing_retrieved else {}
    return empty_retrieval | {column: sample.value(column) for column in COLUMNS if sample.has(column)} | row.metadata
