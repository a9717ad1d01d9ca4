"""A whole text, parsed afresh or from its last version."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from attrs import field, frozen

from dafny_binding.host import collector_paused, recursive
from dafny_binding.syntax.directives import live_text
from dafny_binding.syntax.grammar.cursor import Fault
from dafny_binding.syntax.lexer import runs
from dafny_binding.syntax.limits import MAX_DECLARATIONS, MAX_SOURCE_CHARACTERS
from dafny_binding.syntax.nesting import Blocks, Entry, nest
from dafny_binding.syntax.pieces import Piece, parse_piece, unread_piece


@frozen(eq=False)
class Source:
    """The parsed text of one file.

    `faults` has the first `MAX_FILE_FAULTS`, and then one that says that there are more; `fault_count` counts them all.
    `offsets[i]` is where `pieces[i]` starts, and `first_lines[i]` the line that it starts on. Lines count from 0.
    The pieces have blanks where `text` has directives and the lines that those disable.
    """

    text: str = field(repr=False)
    entries: Sequence[Entry] = field(repr=False)
    faults: Sequence[Fault]
    fault_count: int
    declaration_count: int
    pieces: Sequence[Piece] = field(repr=False)
    offsets: Sequence[int] = field(repr=False)
    first_lines: Sequence[int] = field(repr=False)
    blocks: Blocks = field(repr=False)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, in code points, both from 0."""
        index = bisect_right(self.offsets, offset) - 1
        line_starts, within = self.pieces[index].line_starts, offset - self.offsets[index]
        if below := bisect_right(line_starts, within):
            return self.first_lines[index] + below, within - line_starts[below - 1]
        line = self.first_lines[index]
        return line, offset - self.line_start(line)

    def line_start(self, line: int) -> int:
        """The offset of a line, or the end of the text if there is no such line."""
        if line <= 0:
            return 0
        index = bisect_left(self.first_lines, line) - 1
        line_starts, below = self.pieces[index].line_starts, line - self.first_lines[index]
        return self.offsets[index] + line_starts[below - 1] if below <= len(line_starts) else len(self.text)

    def line_text(self, line: int) -> str:
        """A line without its line break."""
        return self.text[self.line_start(line) : self.line_start(line + 1)].rstrip("\r\n")


class _TooManyDeclarationsError(Exception):
    """The text has more than `MAX_DECLARATIONS`."""


_NOTHING = Source("", (), (), 0, 0, (), (), (), {})


@recursive
def parse_source(text: str, previous: Source | None = None) -> Source:
    """Never raises. Given an earlier version of the text, it reuses the pieces that did not change."""
    if previous is not None and previous.text == text:
        return previous
    if len(text) > MAX_SOURCE_CHARACTERS:
        return _unread(text, f"this file has more than {MAX_SOURCE_CHARACTERS:,} characters")
    with collector_paused():
        try:
            # A version without declarations has nothing to reuse, and may be one that was left unread.
            if previous is None or not previous.declaration_count:
                return _assembled(text, _NOTHING, 0, _parse(live_text(text)), 0)
            return _assembled(text, previous, *_reparse(live_text(text), previous))
        except _TooManyDeclarationsError:
            return _unread(text, f"this file has more than {MAX_DECLARATIONS:,} declarations")


def _unread(text: str, reason: str) -> Source:
    return _assembled(text, _NOTHING, 0, [unread_piece(text, reason)], 0)


def _assembled(text: str, previous: Source, first: int, changed: list[Piece], last: int) -> Source:
    """The source in which `changed` takes the place of the pieces `first:last`."""
    gone = sum([piece.declaration_count for piece in previous.pieces[first:last]])
    declaration_count = previous.declaration_count - gone + sum([piece.declaration_count for piece in changed])
    if declaration_count > MAX_DECLARATIONS:
        raise _TooManyDeclarationsError
    pieces = [*previous.pieces[:first], *changed, *previous.pieces[last:]]
    offsets = _spliced(previous.offsets, first, [len(piece.text) for piece in changed], last)
    first_lines = _spliced(previous.first_lines, first, [len(piece.line_starts) for piece in changed], last)
    entries, faults, fault_count, blocks = nest(text, pieces, offsets, previous.blocks)
    return Source(text, entries, faults, fault_count, declaration_count, pieces, offsets, first_lines, blocks)


def _parse(text: str) -> list[Piece]:
    pieces, count = [], 0
    for run in runs(text):
        pieces.append(parse_piece(text[run.start : run.end], run))
        count += pieces[-1].declaration_count
        if count > MAX_DECLARATIONS:
            raise _TooManyDeclarationsError
    return pieces


def _spliced(starts: Sequence[int], first: int, sizes: list[int], last: int) -> list[int]:
    """Running totals, after the pieces `first:last` gave way to others of these sizes. It visits no other piece."""
    *middle, end = accumulate(sizes, initial=starts[first] if starts else 0)
    growth = end - starts[last] if last < len(starts) else 0
    return [*starts[:first], *middle, *([start + growth for start in starts[last:]] if growth else starts[last:])]


def _reparse(text: str, previous: Source) -> tuple[int, list[Piece], int]:
    """The pieces that take the place of the old ones between two indices."""
    old, offsets = live_text(previous.text), previous.offsets
    prefix = _common_length(old, text, min(len(old), len(text)), from_end=False)
    suffix = _common_length(old, text, min(len(old), len(text)) - prefix, from_end=True)
    growth = len(text) - len(old)
    # Where a piece ends depends on how the next one starts, so lexing restarts one piece before the edit.
    first = max(bisect_right(offsets, prefix) - 2, 0)
    last = bisect_right(offsets, len(old) - suffix)
    spare = {piece.text: piece for piece in previous.pieces[first:last]}
    pieces: list[Piece] = []
    for run in runs(text, offsets[first]):
        piece_text = text[run.start : run.end]
        pieces.append(spare.pop(piece_text) if piece_text in spare else parse_piece(piece_text, run))
        if len(pieces) > MAX_DECLARATIONS + 1:
            # Each piece but the first of a file starts with a declaration.
            raise _TooManyDeclarationsError
        if len(text) > run.end > len(text) - suffix:
            index = bisect_left(offsets, run.end - growth)
            if index < len(offsets) and offsets[index] == run.end - growth:
                return first, pieces, index
    return first, pieces, len(offsets)


def _common_length(a: str, b: str, most: int, *, from_end: bool) -> int:
    """The length of the common prefix or suffix, found by comparing blocks, which runs at the speed of C."""
    length, step = 0, 1 << 14
    while step:
        further = length + step
        if from_end:
            same = further <= most and a.endswith(b[len(b) - further : len(b) - length], 0, len(a) - length)
        else:
            same = further <= most and a.startswith(b[length:further], length)
        if same:
            length = further
        else:
            step >>= 1
    return length
