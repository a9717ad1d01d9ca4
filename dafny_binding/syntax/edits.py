"""Text edits, tied to the text that they were made for."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from attrs import field, frozen

from dafny_binding.errors import InputError

FixKind = Literal["ensures", "extract", "restore", "test", "ignore"]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@frozen
class Edit:
    """Replaces `start:end`, counted in code points."""

    start: int
    end: int
    text: str


@frozen
class Change:
    """Edits to one file, in order and apart, with offsets into `original`.

    `path` is absolute, or None for text that has no file. `original` is None for a file that is to be created.
    """

    path: str | None
    original: str | None = field(repr=False)
    edits: tuple[Edit, ...]

    def apply(self, text: str | None) -> str:
        """The edited text. Raises `InputError` unless `text` is the one that the edits were made for."""
        if text != self.original:
            raise InputError(f"{self.path or 'the text'} has changed since this fix was made")
        return edited(text or "", self.edits)


@frozen
class Fix:
    """One thing for the user to choose. Its changes are to be made together or not at all."""

    title: str
    kind: FixKind
    changes: tuple[Change, ...]
    preferred: bool = False


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order."""
    parts, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*parts, text[position:]])


def unified_diff(before: str, after: str, name: str) -> Iterator[str]:
    """The lines of a patch, with the file's own line ends."""
    import difflib

    for line in difflib.unified_diff(_LINE.findall(before), _LINE.findall(after), name, name):
        yield line if line.endswith(("\n", "\r")) else f"{line}\n\\ No newline at end of file\n"
