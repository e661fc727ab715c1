"""The labels by which queries can be filtered."""

from collections.abc import Sequence

from evalsvc.scoring.text import storable
from tracking.extraction.steps import Step
from tracking.extraction.values import decoded, json_text

STANDARD_KEYS = ("service.name", "service.version", "deployment.environment.name", "session.id", "user.id")
# Other conventions' names for them, which serve where the standard one is absent.
ALIASES = {
    "gen_ai.conversation.id": "session.id",
    "langfuse.session.id": "session.id",
    "langfuse.user.id": "user.id",
    "enduser.id": "user.id",
    **{f"langsmith.metadata.{name}": "session.id" for name in ("session_id", "thread_id", "conversation_id")},
}
CUSTOM_PREFIX = "evalsvc.metadata."


def metadata_of(steps: Sequence[Step]) -> dict[str, str]:
    """An outer span's value wins over an inner one's, and any span's over a resource's."""
    # Spans share their resource, which is read once.
    resources = {id(step.span.resource): step.span.resource for step in steps}
    standard: dict[str, str] = {}
    custom: dict[str, str] = {}
    aliased: dict[str, str] = {}
    for attributes in [*(step.span.attributes for step in steps), *resources.values()]:
        # MLflow writes every value as JSON.
        in_json = "mlflow.spanType" in attributes
        for name, value in attributes.items():
            if name in STANDARD_KEYS:
                group, key = standard, name
            elif name in ALIASES:
                group, key = aliased, ALIASES[name]
            elif name.startswith(CUSTOM_PREFIX):
                group, key = custom, name.removeprefix(CUSTOM_PREFIX)
            else:
                continue
            if key and (text := json_text(decoded(value) if in_json else value)):
                group.setdefault(storable(key), storable(text))
    return aliased | custom | standard
