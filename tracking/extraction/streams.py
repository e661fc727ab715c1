"""Reads an output that is the frames of a stream: server-sent events, lines of JSON, or Vercel's data stream."""

import ast
import json
import re
from typing import Any

from tracking.extraction.values import MAX_DEPTH, decoded

EVENT_LINE = re.compile(r"(data|event|id|retry|): ?(.*)")
VERCEL_LINE = re.compile(r'([0-9a-k]):(["\[{].*)')
SPACE = re.compile(r"\s*")
# How Python prints the bytes that an app yields.
BYTES = re.compile(
    r"""b'(?:[ -&(-\[\]-~]|\\[\\'nrt]|\\x[0-9a-f]{2})*+'|b"(?:[ !#-\[\]-~]|\\[\\nrt]|\\x[0-9a-f]{2})*+\""""
)
PIECE_KEYS = "choices delta token textDelta content text chunk message answer response data".split()
NOT_THE_ANSWER = re.compile(r"reason|think|tool|source|citation|document|status|error|meta|done|end$|complete|stop")


def streamed_text(output: Any) -> str | None:
    """The text inside the frames, which may be none at all. None if the output is no stream."""
    output = decoded(output)
    if isinstance(output, list) and output and all(isinstance(frame, str) for frame in output):
        output = "\n".join(output)
    if not isinstance(output, str):
        return None
    if BYTES.match(output):
        output = _printed_bytes(output)
    lines = [line for line in re.split(r"\r?\n", output.lstrip()) if line]
    frames = _events(lines) or _vercel_parts(lines)
    if frames:
        return "".join(map(_piece, frames)).strip()
    # Lines of JSON with no text in them may be the very answer that was asked for.
    return "".join(map(_piece, _objects(output))).strip() or None


def _printed_bytes(output: str) -> str:
    frames, position = [], 0
    while frame := BYTES.match(output, position):
        frames.append(ast.literal_eval(frame[0]))
        position = _past_space(output, frame.end())
    return b"".join(frames).decode(errors="replace")


def _past_space(output: str, position: int) -> int:
    return space.end() if (space := SPACE.match(output, position)) else position


def _events(lines: list[str]) -> list[Any]:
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
    # One line that starts with "data:" is more likely prose.
    return [] if len(lines) == 1 and frames and isinstance(frames[0], str) else frames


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
    if isinstance(name, str) and NOT_THE_ANSWER.search(name):
        return ""
    return next(filter(None, (_piece(frame[key], depth + 1) for key in PIECE_KEYS if key in frame)), "")
