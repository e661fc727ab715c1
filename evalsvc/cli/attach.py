"""`evalsvc attach`: the embedded service, lent to the program that started this command.

This is how the SDK scores with no server. It reads one line of JSON from stdout, with a `url` and an `api_key` or else
an `error`. The service ends when stdin does, so it cannot outlive that program.
"""

import json
import sys
from contextlib import suppress

from evalsvc.cli.errors import CommandError


def attach() -> None:
    from evalsvc.cli.local import local_service

    try:
        # The worker fetches the judge's models when a job first needs them.
        with suppress(KeyboardInterrupt), local_service(scoring=True, judge=None) as (url, key):
            print(json.dumps({"url": url, "api_key": key}), flush=True)
            sys.stdin.read()
    except CommandError as error:
        print(json.dumps({"error": str(error)}), flush=True)
