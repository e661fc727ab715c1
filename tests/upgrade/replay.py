"""Reads a data folder with no worker running, at the time of its recording, so that nothing in it has expired.

`python -m tests.upgrade.replay EXPECTED.json` migrates EVALSVC_DATA_DIR, and prints what it holds.
"""

import gc
import json
import sys
from datetime import datetime
from pathlib import Path

from django.test import Client

from evalsvc.cli.startup import start_django
from tests.upgrade.clock import stop_at

PREFIX = "/api/v1/eval"
# Each of these keys is read with, since what it shows depends on its project or its role.
OTHER_READERS = {"other_project": ["/project", "/oneshot/jobs", "/tracks"], "viewer": ["/project"]}


def read_back(expected, paths):
    """A release's recording has the same keys as this, but for those that came later."""
    from tests.upgrade.unserved import unserved

    keys = expected["keys"]
    return {
        "replies": replies(keys["full"], paths),
        "other_replies": {name: replies(keys[name], read) for name, read in OTHER_READERS.items() if name in keys},
        "unserved": unserved(expected.get("invitations", [])),
    }


def replies(key, paths):
    client = Client(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})
    return {path: _read(client, path) for path in dict.fromkeys(paths)}


def _read(client, path):
    if path.endswith("/result.json"):
        links = client.post(f"{PREFIX}/oneshot/results", {"eval_uid": path.split("/")[-2]}, "application/json")
        reply = client.get(links.json()["result"]["files"]["result.json"])
    else:
        reply = client.get(PREFIX + path)
    assert reply.status_code == 200, (path, reply.getvalue())
    if path.endswith("/export"):
        return [json.loads(line) for line in reply.getvalue().splitlines()]
    return json.loads(reply.getvalue())


def main(expected):
    gc.set_threshold(50_000)  # As the command does.
    start_django()
    from tests.upgrade.reuse import count_reusable

    if "recorded_at" in expected:
        stop_at(datetime.fromisoformat(expected["recorded_at"]))
    print(json.dumps(read_back(expected, expected["replies"]) | {"reuse": count_reusable()}))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
