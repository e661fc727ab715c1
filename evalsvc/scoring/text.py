"""Makes outside text safe to store."""

import re

# PostgreSQL refuses NUL, and half a surrogate pair cannot be written as UTF-8.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    # Searching is slow, and most text shows at a glance that it needs none.
    return text if text.isascii() and "\0" not in text else UNSTORABLE.sub("\ufffd", text)
