"""Finds what in a newer OpenAPI document would break a client that was written against an older one."""

from dataclasses import dataclass

FLOORS = ("minimum", "minLength", "minItems")
CEILINGS = ("maximum", "maxLength", "maxItems")


@dataclass
class Change:
    old: dict
    new: dict

    def breaks(self):
        for path, operations in self.old["paths"].items():
            for method, old in operations.items():
                where = f"{method.upper()} {path}"
                if new := self.new["paths"].get(path, {}).get(method):
                    yield from self.operation(old, new, where)
                else:
                    yield f"{where} is gone"

    def operation(self, old, new, where):
        if old["operationId"] != new["operationId"]:
            yield f"{where} has another id"
        yield from self.schema(as_object(old), as_object(new), f"{where} parameters", sent=True)
        yield from self.body(old.get("requestBody", {}), new.get("requestBody", {}), f"{where} request", sent=True)
        for status, reply in old["responses"].items():
            yield from self.body(reply, new["responses"].get(status, {}), f"{where} {status}", sent=False)

    def body(self, old, new, where, sent):
        old, new = resolved(old, self.old), resolved(new, self.new)
        if new.get("required") and not old.get("required"):
            yield f"{where} is now required"
        for header in old.get("headers", {}).keys() - new.get("headers", {}).keys():
            yield f"{where} lacks {header}"
        for kind, content in old.get("content", {}).items():
            if kind in new.get("content", {}):
                yield from self.schema(content["schema"], new["content"][kind]["schema"], where, sent)
            else:
                yield f"{where} is no longer {kind}"

    def schema(self, old, new, where, sent):
        """What a client sends may only be taken more widely, and what it gets may only be promised more firmly."""
        old, new = resolved(old, self.old), resolved(new, self.new)
        narrow, wide = (old, new) if sent else (new, old)
        if old.get("type") != new.get("type") and (wide.get("type") or not sent):
            yield f"{where} has another type"
        if narrow.get("nullable") and not wide.get("nullable"):
            yield f"{where} differs in taking null"
        for name in set(wide.get("required", ())) - set(narrow.get("required", ())):
            yield f"{where}.{name} differs in being required"
        # Replies may gain values, as the document says.
        if "enum" in new and (lost := set(old.get("enum", ["any"] * sent)) - set(new["enum"])):
            yield f"{where} lacks {sorted(lost)}"
        if sent and is_tighter(old, new):
            yield f"{where} has tighter limits or another default"
        for name, part in parts(old).items():
            if name in parts(new):
                yield from self.schema(part, parts(new)[name], f"{where}.{name}", sent)
            else:
                yield f"{where}.{name} is gone"


def is_tighter(old, new):
    if old.get("type") == "string" and "enum" in old:
        lengths = list(map(len, old["enum"]))
        old = {"minLength": min(lengths), "maxLength": max(lengths)} | old
    return (
        any(new[limit] > old.get(limit, -float("inf")) for limit in FLOORS if limit in new)
        or any(new[limit] < old.get(limit, float("inf")) for limit in CEILINGS if limit in new)
        or old.get("default", new.get("default")) != new.get("default")
    )


def parts(schema):
    inner = {name: schema[name] for name in ("items", "additionalProperties") if isinstance(schema.get(name), dict)}
    return schema.get("properties", {}) | inner


def as_object(operation):
    parameters = operation.get("parameters", [])
    return {
        "properties": {each["name"]: each["schema"] for each in parameters},
        "required": [each["name"] for each in parameters if each.get("required")],
    }


def resolved(node, document):
    """drf-spectacular wraps a reference in `allOf` or `oneOf` in order to add to it."""
    if "$ref" in node:
        _, _, section, name = node["$ref"].split("/")
        return resolved(document["components"][section][name], document)
    if wrapped := node.get("allOf") or node.get("oneOf"):
        return resolved(wrapped[0], document) | node
    return node
