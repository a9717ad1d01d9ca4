"""The text of an open document, and the edits that led to it."""

import re

from lsprotocol import types

from dafny_binding.engine.editor.held_findings import TextChange
from dafny_binding_server.protocol.positions import to_column

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Buffer:
    def __init__(self, text: str) -> None:
        self.text = text
        self._lines: list[str] = _LINE.findall(text)
        self._mark = (0, 0)
        """A line at or before the last edit, and its offset. The next edit is usually near."""

    def apply(self, change: types.TextDocumentContentChangeEvent, encoding: str) -> TextChange:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return self._replace_all(change.text)
        lines = self._lines
        # The lines on either side are split again too, since an edit can join a CR and an LF.
        first = max(min(change.range.start.line, change.range.end.line, len(lines)) - 1, 0)
        last = max(change.range.start.line, change.range.end.line) + 2
        start, end = sorted(self._offset(first, at, encoding) for at in (change.range.start, change.range.end))
        line, base = self._mark
        base += sum(map(len, lines[line:first])) - sum(map(len, lines[first:line]))
        old = "".join(lines[first:last])
        lines[first:last] = _LINE.findall(old[:start] + change.text + old[end:])
        self.text = "".join((self.text[: base + start], change.text, self.text[base + end :]))
        self._mark = first, base
        return TextChange(base + start, base + end, len(change.text))

    def _offset(self, first: int, position: types.Position, encoding: str) -> int:
        """Counted from the start of the line `first`."""
        line = self._lines[position.line] if position.line < len(self._lines) else ""
        return sum(map(len, self._lines[first : position.line])) + to_column(line, position.character, encoding)

    def _replace_all(self, text: str) -> TextChange:
        """Narrowed to the lines that differ, so that what is carried across the edit keeps its place."""
        old, new = self._lines, _LINE.findall(text)
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        start, kept = sum(map(len, old[:head])), sum(map(len, old[len(old) - tail :]))
        self.text, self._lines, self._mark = text, new, (0, 0)
        return TextChange(start, sum(map(len, old)) - kept, len(text) - start - kept)


def _shared(old: list[str], new: list[str]) -> int:
    return next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
