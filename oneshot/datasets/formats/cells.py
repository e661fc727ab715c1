"""Reads a table's cell as what its column holds. Metadata is never converted, so `N/A` and `007` stay text."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from evalsvc.scoring.columns import ID_COLUMNS, REQUIRED_COLUMNS
from evalsvc.scoring.conversation import HISTORY, as_history
from oneshot.datasets.columns import folded
from oneshot.datasets.formats.values import Allowance, clean, parse_json
from oneshot.datasets.problems import Fault, shorten

# `[1] Refunds take…` is a passage, and `['Refunds take…` a list that broke off.
LIST_START = re.compile(
    r"""\s*(\[\s*(['"\u2018\u2019\u201c\u201d\u201e{\]]|np\.)|\(\s*['"].*['"],?\s*\)\s*$)""", re.DOTALL
)
MESSAGES_START = re.compile(r"\s*\[\s*[{(\[\]]")
PYTHON_TOKEN = re.compile(
    r"""(?P<gap>[\s,]*+)(?P<numpy>np\.\w+\()?
    (?P<token>'(?:[^'\\]++|\\.)*+' | "(?:[^"\\]++|\\.)*+" | [\w.+-]++ | .)(?(numpy)\))""",
    re.VERBOSE | re.DOTALL,
)
JSON_SPELLINGS = {"(": "[", ")": "]", "None": "null", "True": "true", "False": "false"}
ONE_ID = re.compile(r"""[^\s,;|\[\]'"]+""")
# What people and pandas write for no value, and what pandas makes of an integer in a column with gaps.
NOT_AN_ID = re.compile(r"#.*|n/?a|<na>|nan|none|null|-+|\?+|\d+\.0", re.IGNORECASE)
EXACT_IN_A_FLOAT = 1e15
BOOLEANS = dict.fromkeys(("true", "yes", "1", "1.0"), True) | dict.fromkeys(("false", "no", "0", "0.0"), False)


@dataclass(frozen=True)
class Formatted:
    """A cell that a spreadsheet may show otherwise than it is stored, such as a date, a percentage or an error."""

    value: Any
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Uncomputed:
    """A formula that was saved without its result."""

    def __str__(self) -> str:
        return "="


class CellReader:
    def __init__(self, warnings: dict[str, str], unit: str) -> None:
        self.warnings = warnings
        self.unit = unit
        self.allowance = Allowance()

    def read(self, name: str, cell: Any, line: int) -> Any:
        if cell is None:
            # A table cannot tell an empty answer from none, and one failed answer must not cost the whole file.
            return "" if name in REQUIRED_COLUMNS else None
        column = folded(name)
        if isinstance(cell, Uncomputed):
            return self._uncomputed(name, line)
        if column == "user_input" and (messages := self._messages(cell)):
            return messages
        if column == HISTORY and (messages := self._messages(cell)) is not None:
            return messages
        if column in (*REQUIRED_COLUMNS, "reference"):
            return self._text(column, cell, line)
        if column == "retrieved_contexts":
            return self._contexts(self._text(column, cell, line), line)
        value = cell.value if isinstance(cell, Formatted) else cell
        if column in ID_COLUMNS:
            return self._ids(value)
        if column == "answerable" and isinstance(value, str | int | float):
            return BOOLEANS.get(str(value).strip().lower(), value)
        return value

    def holds_conversation(self, cell: Any) -> bool:
        return isinstance(cell, list) or bool(self._messages(cell))

    def _uncomputed(self, name: str, line: int) -> None:
        complaint = "is a formula with no saved result; open the file in a spreadsheet and save it, or store it as text"
        if name in (*REQUIRED_COLUMNS, "reference", "retrieved_contexts"):
            raise Fault(complaint)
        self.warnings.setdefault("formula", f"`{shorten(name)}` on {self.unit} {line} {complaint}. It counts as empty.")

    def _text(self, column: str, cell: Any, line: int) -> Any:
        if isinstance(cell, Formatted):
            self.warnings.setdefault(
                f"formatted {column}",
                f"`{column}` on {self.unit} {line} is a date, an error or a formatted number, and is read as "
                f"`{shorten(cell.text)}`. To have other wording scored, store such cells as text.",
            )
            return cell.text
        return str(cell) if isinstance(cell, int | float) else cell

    def _contexts(self, cell: Any, line: int) -> Any:
        if not isinstance(cell, str):
            return cell
        if not cell.strip():
            return None
        if (found := self._list(cell)) is not None:
            return found
        if LIST_START.match(cell):
            raise Fault('begins like a list, but is not a whole one; write ["one", "two"], with straight quotes')
        self.warnings.setdefault(
            "one context",
            f"`retrieved_contexts` on {self.unit} {line} is not a list, so such cells count as one context each. "
            'Write ["one", "two"] for several.',
        )
        return [cell]

    def _ids(self, cell: Any) -> Any:
        """What is neither a list nor plainly one id stays as it is, and the validator warns of it."""
        if type(cell) is int:
            return [cell]
        # pandas makes floats of the integers in a column with gaps. Longer ones have lost their last digits by then.
        if isinstance(cell, float) and cell.is_integer() and abs(cell) < EXACT_IN_A_FLOAT:
            return [int(cell)]
        if not isinstance(cell, str):
            return cell
        text = cell.strip()
        if ONE_ID.fullmatch(text) and not NOT_AN_ID.fullmatch(text):
            return [text]
        return cell if (found := self._list(text)) is None else found

    def _messages(self, cell: Any) -> Any:
        """None unless the cell is the text of a list of messages."""
        with suppress(Fault):
            found = self._list(cell) if isinstance(cell, str) and MESSAGES_START.match(cell) else None
            return None if as_history(clean(found)) is None else found
        return None

    def _list(self, cell: str) -> Any:
        text = cell.strip()
        if not text.endswith(("]", ")")) or not text.startswith(("[", "(")):
            return None
        self.allowance.spend_on_json(text)
        with suppress(ValueError):
            return parse_json(text)
        with suppress(ValueError, SyntaxError):
            return parse_json("".join(self._python_as_json(text)))
        return None

    def _python_as_json(self, text: str) -> Iterator[str]:
        """Python's and numpy's spellings. `ast.literal_eval` would join numpy's `['a' 'b']` into one string."""
        after_value = False
        for match in PYTHON_TOKEN.finditer(text):
            token = JSON_SPELLINGS.get(match["token"], match["token"])
            if after_value and token not in ("]", "}", ":"):
                if not match["gap"]:
                    raise ValueError("Nothing separates two values.")
                yield ","
            if "," not in match["gap"]:  # Commas have been counted.
                self.allowance.spend(1)
            after_value = token not in ("[", "{", ":")
            yield _json_string(token) if token[0] in "'\"" else token


def _json_string(literal: str) -> str:
    if len(literal) == 1:
        raise ValueError("The quote is never closed.")
    # A line break inside the quotes is not Python, but is what someone means who types one.
    return json.dumps(ast.literal_eval(literal.replace("\n", "\\n")) if "\\" in literal else literal[1:-1])
