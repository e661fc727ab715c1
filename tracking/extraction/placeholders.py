"""Knows what senders and collectors write in place of a text that they were told to hide."""

import re

MASKED = (
    r"(?:redacted|masked|scrubbed|censored|obfuscated|anonymi[sz]ed|elided|truncated"
    r"|not[ _](?:serializable|captured|recorded|logged))"
)
# These are everyday words too, as in "[Hidden fees]", so little may stand beside them.
HIDDEN = r"(?:hidden|filtered|omitted|removed|suppressed|withheld|encrypted|sensitive|confidential|private|pii)"
NOUN = r"(?:content|text|data|input|output|message|value|prompt|response|pii|sensitive)"
NOTE = r"[^\]>}\n]{0,60}"
LABEL = "|".join(
    (
        rf"(?:[a-z]{{1,20}}[ _-]){{0,3}}?{MASKED}(?:[ _:-]{NOTE})?",
        rf"(?:{NOUN}[ _-]){{0,2}}{HIDDEN}(?:[ _-]{NOUN})?(?:(?:[ _](?:by|for|due)|:){NOTE})?",
        r"\*{3,}+",
    )
)
ONE = "|".join(
    (
        rf"[\[<{{]{{1,2}} ?(?:{LABEL}) ?/?[\]>}}]{{1,2}}",
        rf"(?:__?|\*\*\*|--) ?(?:{NOUN}_)?(?:{MASKED}|{HIDDEN}) ?(?:__?|\*\*\*|--)",
        rf"(?:\*\*|\(){MASKED}(?:\*\*|\))",
        rf"(?:{NOUN}_)?redacted(?:[ _-]by[ _-]\w+|_{NOUN})?",
        r"(?-i:MASKED|HIDDEN)",
        r"[*#\u2588\u2022]{3,}+",
    )
)
# A message in several parts has one for each.
PLACEHOLDER = re.compile(rf'(?:[\s"]*+(?>{ONE}))++[\s"]*|(?-i:X{{5,16}})', re.IGNORECASE)
MAX_CHARS = 100_000


def is_placeholder(text: str) -> bool:
    """Only when it is the whole text. A sentence with a name masked in it is still worth judging."""
    return len(text) <= MAX_CHARS and PLACEHOLDER.fullmatch(text) is not None
