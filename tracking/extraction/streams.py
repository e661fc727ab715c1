"""Reads an output that is the frames of a stream: server-sent events, lines of JSON, or Vercel's data stream."""

import ast
import json
import re
from itertools import pairwise
from typing import Any

from tracking.extraction.values import MAX_DEPTH, decoded, label

EVENT_LINE = re.compile(r"(data|event|id|retry|): ?(.*)")
VERCEL_LINE = re.compile(r'([0-9a-k]):(["\[{].*)')
SPACE = re.compile(r"\s*")
# How Python prints the bytes that an app yields.
BYTES = re.compile(
    r"""b'(?:[ -&(-\[\]-~]|\\[\\'nrt]|\\x[0-9a-f]{2})*+'|b"(?:[ !#-\[\]-~]|\\[\\nrt]|\\x[0-9a-f]{2})*+\""""
)
PIECE_KEYS = """
    choices candidates contentBlockDelta delta token textDelta content parts text chunk message answer response data
""".split()
# Every framing has one of these at its start, and most answers have none.
OPENING = re.compile(r"\s*(?:\{|b['\"]|\w{0,5}:)")
NOT_THE_ANSWER = re.compile(r"reason|think|tool|source|citation|document|status|error|meta|done|end$|complete|stop")


def streamed_text(output: Any) -> str | None:
    """The text inside the frames, which may be none at all. None if the output is no stream."""
    output = decoded(output)
    if isinstance(output, dict) and len(output) == 1:
        [output] = output.values()
    if isinstance(output, list) and output and all(isinstance(frame, str) for frame in output):
        output = "\n".join(output)
    if not isinstance(output, str) or not OPENING.match(output):
        return None
    if BYTES.match(output):
        output = _printed_bytes(output)
    lines = [line for line in re.split(r"[\r\n]", output.lstrip()) if line]
    frames = _events(lines, spaced=re.search(r"\n\r?\n|\r\r", output) is not None) or _vercel_parts(lines)
    if frames:
        return _joined(frames)
    # Lines of JSON with no text in them may be the very answer that was asked for.
    return _joined(_objects(output)) or None


def _joined(frames: list[Any]) -> str:
    pieces = list(filter(None, map(_piece, frames)))
    # Some apps send all the text so far in each frame, and some send it once more in the last.
    grows = all(len(later) > len(piece) and later.startswith(piece) for piece, later in pairwise(pieces))
    whole_at_last = len(pieces) > 2 and (grows or "".join(pieces[:-1]) == pieces[-1])
    return (pieces[-1] if whole_at_last else "".join(pieces)).strip()


def _printed_bytes(output: str) -> str:
    frames, position = [], 0
    while frame := BYTES.match(output, position):
        frames.append(ast.literal_eval(frame[0]))
        position = _past_space(output, frame.end())
    return b"".join(frames).decode(errors="replace")


def _past_space(output: str, position: int) -> int:
    return space.end() if (space := SPACE.match(output, position)) else position


def _events(lines: list[str], spaced: bool) -> list[Any]:
    frames: list[Any] = []
    name = ""
    for number, line in enumerate(lines, start=1):
        if not (field := EVENT_LINE.fullmatch(line)):
            # A limit on length may have cut the last line.
            return frames if number == len(lines) and len(frames) > 1 else []
        if field[1] == "event":
            name = field[2]
        elif field[1] == "data":
            frames.append(None if field[2] == "[DONE]" or NOT_THE_ANSWER.search(name) else decoded(field[2]))
            name = ""
    # A blank line ends an event. Words after "data:" with none are more likely prose.
    return frames if spaced or not all(isinstance(frame, str) for frame in frames) else []


def _vercel_parts(lines: list[str]) -> list[Any]:
    if not lines or not VERCEL_LINE.fullmatch(lines[0]):
        return []
    return [decoded(part[2]) for line in lines if (part := VERCEL_LINE.fullmatch(line)) and part[1] == "0"]


def _objects(output: str) -> list[Any]:
    """JSON objects that follow one another, with or without line breaks."""
    objects, position, decoder = [], 0, json.JSONDecoder()
    output = output.strip()
    while output.startswith("{", position):
        try:
            value, position = decoder.raw_decode(output, position)
        except (ValueError, RecursionError):
            break
        objects.append(value)
        position = _past_space(output, position)
    return objects if len(objects) > 1 else []


def _piece(frame: Any, depth: int = 0) -> str:
    if isinstance(frame, str):
        return frame
    if isinstance(frame, list) and frame and 0 < depth <= MAX_DEPTH:
        return _piece(frame[0], depth + 1)
    if not isinstance(frame, dict) or depth > MAX_DEPTH:
        return ""
    name = frame.get("type") or frame.get("event")
    if NOT_THE_ANSWER.search(label(name)):
        return ""
    return next(filter(None, (_piece(frame[key], depth + 1) for key in PIECE_KEYS if key in frame)), "")
