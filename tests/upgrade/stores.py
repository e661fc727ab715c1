"""Where each release's stores and OpenAPI document are kept."""

from pathlib import Path

RELEASES = Path(__file__).with_name("releases")
DOCUMENTS = Path(__file__).with_name("openapi")


def version_of(store):
    return tuple(map(int, store.name.partition("-")[0].split(".")))


# Newest first.
STORES = sorted(RELEASES.iterdir(), key=lambda store: (version_of(store), store.name), reverse=True)
