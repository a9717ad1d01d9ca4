"""Between the library's offsets, in code points, and the client's lines and columns, in its own units.

pygls's own conversions split the whole text at each call, and take a form feed or U+2028 for a line break.
"""

from typing import TypedDict

from lsprotocol import types

from dafny_binding.engine.editor import Source


class PlainPosition(TypedDict):
    line: int
    character: int


class PlainRange(TypedDict):
    start: PlainPosition
    end: PlainPosition


def plain_range(source: Source, start: int, end: int, encoding: str) -> PlainRange:
    """As JSON, for the messages that are too long and too frequent to go through lsprotocol's converter."""
    return {"start": plain_position(source, start, encoding), "end": plain_position(source, end, encoding)}


def plain_position(source: Source, offset: int, encoding: str) -> PlainPosition:
    line, column = source.position(offset)
    if not source.text.isascii():
        column = _width(source.text[offset - column : offset], encoding)
    return {"line": line, "character": column}


def to_range(source: Source, start: int, end: int, encoding: str) -> types.Range:
    plain = plain_range(source, start, end, encoding)
    return types.Range(types.Position(**plain["start"]), types.Position(**plain["end"]))


def text_range(text: str, start: int, end: int, encoding: str) -> types.Range:
    """For a text that has no index of its lines. It reads all that comes before."""

    def position(offset: int) -> types.Position:
        line = text.count("\n", 0, offset) + text.count("\r", 0, offset) - text.count("\r\n", 0, offset)
        line_start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
        return types.Position(line, _width(text[line_start:offset], encoding))

    return types.Range(position(start), position(end))


def to_offset(source: Source, position: types.Position, encoding: str) -> int:
    return source.line_start(position.line) + to_column(source.line_text(position.line), position.character, encoding)


def to_column(line: str, units: int, encoding: str) -> int:
    """A column in code points. One past the end of the line means its end, and one inside a character its start."""
    line = line.rstrip("\r\n")
    if line.isascii():
        return min(units, len(line))
    for column, character in enumerate(line):
        units -= _width(character, encoding)
        if units < 0:
            return column
    return len(line)


def _width(text: str, encoding: str) -> int:
    if text.isascii() or encoding == "utf-32":
        return len(text)
    if encoding == "utf-8":
        return len(text.encode("utf-8", "surrogatepass"))
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
