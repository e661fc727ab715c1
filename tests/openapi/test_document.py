"""The document is what the code generates, and its examples are true to it."""

import jsonschema_rs
import pytest
from django.core.management import call_command

from tests.openapi.kit import DOCUMENT, OPERATIONS, PATH


def bodies():
    yield from DOCUMENT["components"]["responses"].items()
    for name, (_, _, operation) in OPERATIONS.items():
        yield f"{name} request", operation.get("requestBody", {})
        yield f"{name} reply", operation["responses"]["200"]


EXAMPLES = {name: each for name, body in bodies() for each in body.get("content", {}).values() if "example" in each}


def as_json_schema(node):
    """OpenAPI 3.0 has a word of its own for null."""
    if isinstance(node, list):
        return [as_json_schema(each) for each in node]
    if not isinstance(node, dict):
        return node
    schema = {key: as_json_schema(value) for key, value in node.items()}
    return {"anyOf": [schema, {"type": "null"}]} if node.get("nullable") else schema


def test_the_committed_document_is_current(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "openapi.yaml")

    is_current = (tmp_path / "openapi.yaml").read_text() == PATH.read_text()

    assert is_current, "The API has changed. Run `make openapi`, and check that the change breaks no client."


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_fits_its_schema(name):
    schema = as_json_schema({"allOf": [EXAMPLES[name]["schema"]], "components": DOCUMENT["components"]})

    jsonschema_rs.Draft4Validator(schema, validate_formats=True).validate(EXAMPLES[name]["example"])


@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("oneshot_jobs_create", "200 401 403 413 422 429 503"),
        ("oneshot_jobs_delete", "200 401 403 404 503"),
        ("oneshot_compare", "200 401 403 404 422 503"),
        ("tracks_list", "200 401 403 422 503"),
        ("ingest_traces", "200 400 401 403 404 413 415 503"),
    ],
)
def test_an_operation_lists_the_statuses_it_can_give(name, statuses):
    assert list(OPERATIONS[name][2]["responses"]) == statuses.split()
