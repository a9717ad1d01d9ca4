"""The nesting of declarations in their modules and types. Where braces do not balance, indentation decides."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dafny_binding.syntax.declarations import Declaration
from dafny_binding.syntax.grammar.cursor import Fault
from dafny_binding.syntax.limits import MAX_CONTAINER_DEPTH, MAX_FILE_FAULTS
from dafny_binding.syntax.pieces import Piece

_MEMBERS = frozenset({"", "var", "const", "method", "lemma", "constructor", "function", "predicate"})
_NEEDS_CARE = frozenset({"var", "constructor", "include", "export"})
_HOMES = {
    "var": ("class", "trait", "datatype", "codatatype", "newtype", "type"),
    "constructor": ("class", "trait"),
    "include": ("",),
    "export": ("module", ""),
}


class Entry(NamedTuple):
    """A declaration in its place. `offset` is its piece's, from the piece of its container or the start of the file."""

    offset: int
    piece: Piece
    declaration: Declaration
    members: Sequence["Entry"]


class _Block(NamedTuple):
    """A faultless module or type at the top level, which has these pieces to itself."""

    pieces: Sequence[Piece]
    entry: Entry


Blocks = Mapping[int, Mapping[Piece, _Block]]
"""By the sign of the count of missing braces, on which their nesting can depend, and then by their first piece."""


class _Open:
    """A module or a type whose `}` is still to come. Here `entry.offset` counts from the start of the file."""

    __slots__ = ("entry", "indent", "indented", "kind", "members", "offset")

    def __init__(self, entry: Entry | None, members: list[Entry], indent: int) -> None:
        self.entry = entry
        self.kind = entry.declaration.kind if entry else ""
        self.offset = entry.offset if entry else 0
        self.members = members
        self.indent = indent
        self.indented = False


def nest(
    text: str, pieces: Sequence[Piece], offsets: Sequence[int], known: Blocks
) -> tuple[list[Entry], list[Fault], int, Blocks]:
    """The top-level entries, the first faults in order, how many there are, and what the next version can reuse."""
    nesting = _Nesting(text, pieces)
    root, blocks = nesting.top, dict[int, dict[Piece, _Block]]()
    index = 0
    while index < len(pieces):
        first, offset, sign = pieces[index], offsets[index], (nesting.missing > 0) - (nesting.missing < 0)
        starts_line = not offset or text[offset - 1] in "\r\n"
        block = known[sign].get(first) if sign in known and starts_line else None
        if block and pieces[index : index + len(block.pieces)] == block.pieces:
            root.members.append(Entry(offset, *block.entry[1:]))
            end = index + len(block.pieces)
        else:
            entries, faults = len(root.members), nesting.count_faults()
            end = nesting.add(pieces, offsets, index)
            is_whole = nesting.top is root and len(root.members) == entries + 1 and nesting.count_faults() == faults
            is_block = is_whole and starts_line and first.balance > 0
            block = _Block(pieces[index:end], root.members[-1]) if is_block else None
        if block:
            blocks.setdefault(sign, {})[first] = block
        index = end
    return root.members, *nesting.finish(pieces), {**known, **blocks}


class _Nesting:
    """One pass over the pieces, with the stack of what is open."""

    def __init__(self, text: str, pieces: Sequence[Piece]) -> None:
        self.missing = sum([piece.balance for piece in pieces])
        self.top = _Open(None, [], -1)
        self._text = text
        self._unclosed = _unclosed(pieces) if self.missing > 0 else set()
        self._stack = [self.top]
        self._too_deep = 0
        self._faults: list[Fault] = []
        self._brace_faults: list[Fault] = []
        self._stray_braces: list[int] = []

    def count_faults(self) -> int:
        return len(self._faults) + len(self._brace_faults) + len(self._stray_braces)

    def add(self, pieces: Sequence[Piece], offsets: Sequence[int], first: int) -> int:
        """Takes pieces until one that is not a lone member ends at the top level, and gives the index of the next."""
        new = tuple.__new__
        for index in range(first, len(pieces)):
            piece, top = pieces[index], self.top
            if (lone := piece.lone) is not None and not self._too_deep:
                # Most pieces are one member, and no missing `}` can come before them.
                if not self.missing or (top.members and (not top.indented or piece.indents[0] > top.indent)):
                    top.members.append(new(Entry, (offsets[index] - top.offset, piece, lone, ())))
                    continue
            elif index > first and top.entry is None:
                return index
            self._add_items(piece, offsets[index])
            if self.top.entry is None:
                return index + 1
        return len(pieces)

    def finish(self, pieces: Sequence[Piece]) -> tuple[list[Fault], int]:
        """The first faults, and how many there are."""
        self._brace_faults += [_never_closed(container.entry) for container in self._stack if container.entry]
        # After a broken declaration the braces are a guess, and what follows from a guess is not worth a second error.
        if (self._brace_faults or self._stray_braces) and any(piece.damaged for piece in pieces):
            return _first_faults(self._faults), len(self._faults)
        strays = [Fault(at, at + 1, "this `}` closes nothing") for at in self._stray_braces[: MAX_FILE_FAULTS + 1]]
        return _first_faults(self._faults + self._brace_faults + strays), self.count_faults()

    def _add_items(self, piece: Piece, offset: int) -> None:
        self._faults += [fault._replace(start=fault.start + offset, end=fault.end + offset) for fault in piece.faults]
        for (start, declaration, opens), indent in zip(piece.items, piece.indents, strict=True):
            if self.missing:
                if start == 0 and offset and self._text[offset - 1] not in "\r\n":
                    indent = -1
                self._close_before(declaration, indent)
            if self._too_deep:
                self._too_deep += opens - (declaration is None)
            elif declaration is None:
                self._close(offset + start, indent)
            else:
                self._declare(piece, offset, declaration, [] if opens else None, indent)

    def _close_before(self, declaration: Declaration | None, indent: int) -> None:
        while self.missing > 0 and self.top.entry and _ends_before(self.top, declaration, indent, self._unclosed):
            self._brace_faults.append(_never_closed(self.top.entry))
            self.missing -= 1
            self._pop()
        if not self.top.members:
            self.top.indented = indent > self.top.indent >= 0 and declaration is not None

    def _close(self, at: int, indent: int) -> None:
        top = self.top
        if top.entry is None or (self.missing < 0 and top.indented and not 0 <= indent <= top.indent):
            self._stray_braces.append(at)
            self.missing += self.missing < 0
        else:
            self._pop()

    def _declare(
        self, piece: Piece, offset: int, declaration: Declaration, members: list[Entry] | None, indent: int
    ) -> None:
        top, kind = self.top, declaration.kind
        entry = Entry(offset, piece, declaration, () if members is None else members)
        if kind in _NEEDS_CARE or (kind not in _MEMBERS and top.entry and top.kind != "module"):
            self._brace_faults += _misplaced(entry, top)
        top.members.append(Entry(offset - top.offset, *entry[1:]))
        if members is not None and len(self._stack) > MAX_CONTAINER_DEPTH:
            self._too_deep = 1
            self._faults.append(_at_name(entry, f"modules nest more than {MAX_CONTAINER_DEPTH} levels deep", True))
        elif members is not None:
            self.top = _Open(entry, members, indent)
            self._stack.append(self.top)

    def _pop(self) -> None:
        self._stack.pop()
        self.top = self._stack[-1]


def _first_faults(faults: list[Fault]) -> list[Fault]:
    faults = sorted(faults)
    if len(faults) <= MAX_FILE_FAULTS:
        return faults
    start, end, _, _ = faults[MAX_FILE_FAULTS]
    message = f"this file has more than {MAX_FILE_FAULTS} syntax errors; those from here on are left out"
    return [*faults[:MAX_FILE_FAULTS], Fault(start, end, message)]


def _unclosed(pieces: Sequence[Piece]) -> set[Declaration]:
    stack: list[Declaration] = []
    for piece in pieces:
        if piece.lone is None:
            for _, declaration, opens in piece.items:
                if opens and declaration:
                    stack.append(declaration)
                elif declaration is None and stack:
                    stack.pop()
    return set(stack)


def _ends_before(container: _Open, declaration: Declaration | None, indent: int, unclosed: set[Declaration]) -> bool:
    """Whether a missing `}` most likely belongs before this item."""
    if declaration is None:
        return 0 <= indent < container.indent
    if container.kind != "module" and declaration.kind not in _MEMBERS:
        return True
    if not 0 <= indent <= container.indent:
        return False
    if container.indented:
        return True
    return declaration.kind == "module" and container.entry is not None and container.entry.declaration in unclosed


def _misplaced(entry: Entry, container: _Open) -> list[Fault]:
    kind = entry.declaration.kind
    if kind == "include" and container.members and container.members[-1].declaration.kind != "include":
        return [_at_name(entry, "an `include` must come before all declarations")]
    if container.kind in _HOMES.get(kind, ()):
        return []
    place = f"inside {container.kind} `{container.entry.declaration.name}`" if container.entry else "at the top level"
    return [_at_name(entry, f"`{kind}` cannot stand {place}")]


def _never_closed(entry: Entry) -> Fault:
    return _at_name(entry, f"a `}}` is missing in {entry.declaration.kind} `{entry.declaration.name}`")


def _at_name(entry: Entry, message: str, over_limit: bool = False) -> Fault:
    declaration = entry.declaration
    return Fault(entry.offset + declaration.name_start, entry.offset + declaration.name_end, message, over_limit)
