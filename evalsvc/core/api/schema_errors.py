"""The error replies of the OpenAPI document. Each is written once, and operations refer to it."""

from typing import Any, NamedTuple

RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}}


class Refusal(NamedTuple):
    name: str
    meaning: str
    example: dict[str, Any]
    headers: dict[str, Any] | None = None


REFUSALS = {
    401: Refusal(
        "BadKey", "The key is missing, unknown or revoked.", {"detail": "The API key is unknown or has been revoked."}
    ),
    403: Refusal(
        "IngestOnlyKey",
        "The key's scope, or its owner's role, does not allow this.",
        {"detail": "This key may only send traces and feedback."},
    ),
    404: Refusal("NotFound", "An id is unknown, malformed or another project's.", {"detail": "Not found."}),
    413: Refusal(
        "TooLarge",
        "A dataset is over 50 MiB, or a JSON body is over 1 MiB.",
        {"detail": "A JSON body may be at most 1 MiB."},
    ),
    422: Refusal(
        "InvalidInput",
        "The request cannot be carried out as it stands.",
        {
            "detail": "name: This field is required.",
            "errors": [{"field": "name", "message": "This field is required."}],
        },
    ),
    429: Refusal(
        "TooManyJobs",
        "The project has as many unfinished jobs as the server allows.",
        {"detail": "This project has 100 unfinished jobs; wait for one to end, or cancel one."},
        RETRY_AFTER,
    ),
    503: Refusal(
        "Unavailable",
        "The database or storage does not answer, or the server is busy with uploads.",
        {"detail": "The service's database or storage does not answer; try again shortly."},
        RETRY_AFTER,
    ),
}


def error_reply(status: int) -> dict[str, str]:
    return {"$ref": f"#/components/responses/{REFUSALS[status].name}"}


def add_error_replies(result: dict[str, Any], **context: object) -> dict[str, Any]:
    result["components"]["responses"] = {refusal.name: _described(refusal) for refusal in REFUSALS.values()}
    return result


def _described(refusal: Refusal) -> dict[str, Any]:
    body = {"schema": {"$ref": "#/components/schemas/Error"}, "example": refusal.example}
    headers = {"headers": refusal.headers} if refusal.headers else {}
    return {"description": refusal.meaning, **headers, "content": {"application/json": body}}
