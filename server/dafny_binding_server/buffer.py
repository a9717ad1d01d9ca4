"""The text of an open document, and the edits that led to it."""

import re
from typing import NamedTuple

from lsprotocol import types

from dafny_binding_server.positions import to_column

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Edit(NamedTuple):
    """The text between two offsets was replaced by `length` characters."""

    start: int
    end: int
    length: int


class Buffer:
    def __init__(self, text: str) -> None:
        self._lines: list[str] = _LINE.findall(text)

    @property
    def text(self) -> str:
        return "".join(self._lines)

    def apply(self, change: types.TextDocumentContentChangeEvent, encoding: str) -> Edit:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return self._replace_all(change.text)
        lines = self._lines
        # The lines on either side are split again too, since an edit can join a CR and an LF.
        first = max(min(change.range.start.line, change.range.end.line, len(lines)) - 1, 0)
        last = max(change.range.start.line, change.range.end.line) + 2
        start, end = sorted(self._offset(first, at, encoding) for at in (change.range.start, change.range.end))
        old = "".join(lines[first:last])
        lines[first:last] = _LINE.findall(old[:start] + change.text + old[end:])
        base = sum(map(len, lines[:first]))
        return Edit(base + start, base + end, len(change.text))

    def _offset(self, first: int, position: types.Position, encoding: str) -> int:
        """Counted from the start of the line `first`."""
        line = self._lines[position.line] if position.line < len(self._lines) else ""
        return sum(map(len, self._lines[first : position.line])) + to_column(line, position.character, encoding)

    def _replace_all(self, text: str) -> Edit:
        """Narrowed to the lines that differ, so that what is carried across the edit keeps its place."""
        old, new = self._lines, _LINE.findall(text)
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        start, kept = sum(map(len, old[:head])), sum(map(len, old[len(old) - tail :]))
        self._lines = new
        return Edit(start, sum(map(len, old)) - kept, len(text) - start - kept)


def _shared(old: list[str], new: list[str]) -> int:
    return next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
