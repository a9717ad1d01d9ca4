"""Lays a program out for Dafny in one flat folder, and maps Dafny's places back.

Every file gets a plain name, and every `include` is rewritten to match. So absolute paths and `..` reach unsaved text,
and no name of the user's has to survive a command line or Dafny's output.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from attrs import frozen

from dafny_binding.verifier.request import Request, SourceFile
from dafny_binding.verifier.result import Location

_STAGED_PATH = re.compile(r"(?:\S*dafny-binding-[0-9a-f]{16}[/\\](?:\d+[/\\])?)?(staged-\d+\.dfy)")


@frozen
class _Edit:
    start: int
    end: int
    text: str


@frozen(slots=False)
class StagedFile:
    source: SourceFile
    edits: tuple[_Edit, ...]
    included: tuple[str, ...] = ()
    """What it includes: a staged file by its name, and any other by its path."""

    @cached_property
    def text(self) -> str:
        pieces, done = [], 0
        for edit in self.edits:
            pieces += [self.source.text[done : edit.start], edit.text]
            done = edit.end
        # An editor's buffer can hold half of a surrogate pair, which UTF-8 cannot.
        return re.sub("[\ud800-\udfff]", "\ufffd", "".join(pieces) + self.source.text[done:])

    def place(self, line: int, column: int, encoding: str, *, in_root: bool) -> Location:
        starts = self._staged_lines
        index = min(line, len(starts)) - 1
        text = self.text[starts[index] : starts[index + 1] if index + 1 < len(starts) else None].rstrip("\r\n")
        if line <= len(starts):
            width = max(column, 0) * len("a".encode(encoding))
            text = text.encode(encoding)[:width].decode(encoding, "ignore")
        offset = self._source_offset(starts[index] + len(text))
        line = bisect_right(self._source_lines, offset)
        return Location(self.source.path, line, offset - self._source_lines[line - 1] + 1, offset, in_root)

    def _source_offset(self, offset: int) -> int:
        for edit in self.edits:
            if offset < edit.start:
                break
            if offset < edit.start + len(edit.text):
                return edit.start
            offset += edit.end - edit.start - len(edit.text)
        return offset

    @cached_property
    def _staged_lines(self) -> list[int]:
        return _line_starts(self.text)

    @cached_property
    def _source_lines(self) -> list[int]:
        return _line_starts(self.source.text)


@frozen
class Stage:
    files: Mapping[str, StagedFile]
    roots: tuple[str, ...]

    def place(self, file: str, line: int, column: int, *, encoding: str) -> Location | None:
        """The user's place for one of Dafny's, whose column counts units of `encoding` from 0."""
        if line < 1 or not file:
            return None
        name = re.split(r"[/\\]", file)[-1]
        if name not in self.files:
            return Location(Path(file), line, max(column, 0) + 1)
        return self.files[name].place(line, column, encoding, in_root=name == self.roots[0])

    def program(self) -> set[str]:
        """The roots and all that they include, at any depth."""
        reached, pending = set(self.roots), list(self.roots)
        for name in pending:
            fresh = set(self.files[name].included) - reached if name in self.files else set()
            reached |= fresh
            pending += fresh
        return reached

    def restore_names(self, text: str) -> str:
        def original(match: re.Match[str]) -> str:
            file = self.files.get(match[1])
            return str(file.source.path or "untitled") if file else match[0]

        return _STAGED_PATH.sub(original, text)


def stage(request: Request) -> Stage:
    sources: dict[str, SourceFile] = {}
    names: dict[str, str] = {}

    def add(source: SourceFile) -> str:
        name = f"staged-{len(sources)}.dfy"
        if source.path is not None:
            name = names.setdefault(identity(source.path), name)
        sources.setdefault(name, source)
        return name

    roots = tuple(dict.fromkeys(map(add, (request.root, *request.extra_roots))))
    for source in request.files:
        add(source)
    # The root includes the project's other files. On every version that makes them visible without verifying them.
    siblings = [name for name in map(add, request.project.files if request.project else ()) if name not in roots]
    preamble = "".join(f'include "{name}"\n' for name in siblings)

    files = {}
    for name, source in sources.items():
        byte_order_mark = int(source.text.startswith("\ufeff"))
        edits = [_Edit(0, byte_order_mark, preamble if name == roots[0] else "")]
        included = list(siblings) if name == roots[0] else []
        for include in source.includes:
            target = names.get(identity(include.path)) or str(include.path.absolute())
            edits.append(_Edit(include.start, include.end, _literal(target)))
            included.append(target)
        files[name] = StagedFile(source, tuple(edits), tuple(included))
    return Stage(files, roots)


def identity(path: Path) -> str:
    # Dafny removes `..` without looking at the disk, where the folders may not exist.
    return os.path.normcase(os.path.normpath(path.absolute()))


def _literal(path: str) -> str:
    return f'"{path}"' if re.fullmatch(r"[\w.-]+", path) else '@"' + path.replace('"', '""') + '"'


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
