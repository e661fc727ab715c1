"""Knows what senders and collectors write in place of a text that they were told to hide."""

import re

WORDS = r"(?:redacted|masked|hidden|filtered|scrubbed|omitted|removed|censored|truncated|not[ _]serializable)"
ONE = "|".join(
    (
        rf"[\[<]{{1,2}}(?:\w+[ _-]){{0,3}}?{WORDS}(?:[ _:-][^\]>\n]{{0,60}})?[\]>]{{1,2}}",
        rf"(?:__|\*\*\*?|\(){WORDS}(?:__|\*\*\*?|\))",
        r"redacted(?:-by-\w+)?",
        r"[*\u2588\u2022]{3,}+",
    )
)
# A message in several parts has one for each.
PLACEHOLDER = re.compile(rf"(?:\s*(?>{ONE}))++\s*", re.IGNORECASE)
MAX_CHARS = 100_000


def is_placeholder(text: str) -> bool:
    """Only when it is the whole text. A sentence with a name masked in it is still worth judging."""
    return len(text) <= MAX_CHARS and PLACEHOLDER.fullmatch(text) is not None
