import json

CITES = {"kind": "pattern", "pattern": r"\[\d+\]"}
APOLOGY = {"kind": "pattern", "pattern": "(?i)sorry", "higher_is_better": False}
GROUNDED = {"kind": "rubric", "question": "Is the answer grounded?"}
RATING = {"kind": "column", "column": "rating"}


def define(api, name, definition):
    reply = api.post("/metrics", {"name": name, **definition})
    assert reply.status_code == 200, reply.content
    return reply.json()


def score(api, rows, definition, **fields):
    """The rows of the result, on one metric called `own`."""
    job = api.score(rows, define=json.dumps({"own": definition}), metrics="own", **fields)
    return api.result(job["eval_uid"])["rows"]


def values(rows):
    return [row["null_reasons"].get("own", row["metrics"]["own"]) for row in rows]
