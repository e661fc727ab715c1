"""Tells whether digits are a number in JSON, where a placeholder needs quotes. The JSON may be cut off, or in prose."""

import re

MARK = re.compile(r'\\++"?|["\[\]{}]')
NUMBER = re.compile(r"-?[0-9]++(?:\.0)?")
SPACE = r"(?:\s|\\++[nrt])*+"
VALUE_STARTS = re.compile(rf"[:,\[]{SPACE}\Z")
VALUE_ENDS = re.compile(rf"{SPACE}(?:[,}}]|\](?!\())")
# In prose a bracket follows a word.
WORD_BEFORE = re.compile(r"(?<=\w )|(?<=\w)(?<!\\n)")
MAX_INDENT = 200


class JsonNumbers:
    """Ask from left to right: the text is read only once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._read_to = 0
        # The number of open brackets outside all strings, and then inside each string that is open.
        self._brackets = [0]

    def quoted(self, start: int, end: int, placeholder: str) -> tuple[int, int, str]:
        """What to replace, and with what."""
        text = self._text
        first = start - text.endswith("-", 0, start)
        number = NUMBER.match(text, first)
        if not (number and number.end() >= end and VALUE_ENDS.match(text, number.end())):
            return start, end, placeholder
        self._read(first)
        if not (self._brackets[-1] and VALUE_STARTS.search(text, max(first - MAX_INDENT, 0), first)):
            return start, end, placeholder
        quote = "\\" * (2 ** (len(self._brackets) - 1) - 1) + '"'
        return first, number.end(), f"{quote}{text[first:start]}{placeholder}{quote}"

    def _read(self, end: int) -> None:
        brackets = self._brackets
        for mark in MARK.finditer(self._text, self._read_to, end):
            if mark[0].endswith('"'):
                level = _level(len(mark[0]) - 1)
                if level < len(brackets) - 1:
                    del brackets[level + 1 :]
                elif level == len(brackets) - 1:
                    brackets.append(0)
            elif mark[0] in ("]", "}"):
                brackets[-1] = max(brackets[-1] - 1, 0)
            elif mark[0] == "{" or (mark[0] == "[" and self._opens_a_list(mark.start())):
                brackets[-1] += 1
        self._read_to = end

    def _opens_a_list(self, position: int) -> bool:
        return bool(self._brackets[-1]) or not WORD_BEFORE.match(self._text, position)


def _level(backslashes: int) -> int:
    """How many strings a quote is inside. Each doubles the backslashes before it, and adds one."""
    level = 0
    while backslashes % 2:
        level, backslashes = level + 1, backslashes // 2
    return level
