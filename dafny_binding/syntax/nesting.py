"""Puts the pieces' declarations into their modules and types. Where braces do not balance, indentation decides."""

from collections.abc import Sequence
from typing import NamedTuple

from dafny_binding.syntax.declarations import Declaration
from dafny_binding.syntax.grammar.cursor import Fault
from dafny_binding.syntax.limits import MAX_CONTAINER_DEPTH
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
    """A declaration in its place. Add `offset` to the spans of its nodes to get offsets in the file."""

    offset: int
    piece: Piece
    declaration: Declaration
    members: Sequence["Entry"]


class _Open:
    __slots__ = ("entry", "indent", "indented", "kind", "members")

    def __init__(self, entry: Entry | None, members: list[Entry], indent: int) -> None:
        self.entry = entry
        self.kind = entry.declaration.kind if entry else ""
        self.members = members
        self.indent = indent
        self.indented = False


def nest(text: str, pieces: Sequence[Piece], offsets: Sequence[int]) -> tuple[list[Entry], list[Fault]]:
    """The top-level entries, and every fault of the file in order."""
    missing = sum([piece.balance for piece in pieces])
    unclosed = _unclosed(pieces) if missing > 0 else set()
    faults: list[Fault] = []
    brace_faults: list[Fault] = []
    top = _Open(None, [], -1)
    stack, too_deep, new = [top], 0, tuple.__new__
    for piece, offset in zip(pieces, offsets, strict=True):
        # Most pieces are one member, and no missing `}` can come before them. This runs at every keystroke.
        if (lone := piece.lone) is not None and not too_deep:
            is_inside = not missing or (top.members and (not top.indented or piece.indents[0] > top.indent))
            if is_inside:
                top.members.append(new(Entry, (offset, piece, lone, ())))
                continue
        if piece.faults:
            faults += [fault._replace(start=fault.start + offset, end=fault.end + offset) for fault in piece.faults]
        for (start, declaration, opens), indent in zip(piece.items, piece.indents, strict=True):
            if missing:
                if start == 0 and offset and text[offset - 1] not in "\r\n":
                    indent = -1
                while missing > 0 and top.entry and _ends_before(top, declaration, indent, unclosed):
                    brace_faults.append(_never_closed(top.entry))
                    missing -= 1
                    stack.pop()
                    top = stack[-1]
                if not top.members:
                    top.indented = indent > top.indent >= 0 and declaration is not None
            if too_deep:
                too_deep += opens - (declaration is None)
            elif declaration is None:
                if top.entry is None or (missing < 0 and top.indented and not 0 <= indent <= top.indent):
                    brace_faults.append(Fault(offset + start, offset + start + 1, "this `}` closes nothing"))
                    missing += missing < 0
                else:
                    stack.pop()
                    top = stack[-1]
            else:
                members: list[Entry] | None = [] if opens else None
                entry = new(Entry, (offset, piece, declaration, () if members is None else members))
                kind = declaration.kind
                if kind in _NEEDS_CARE or (kind not in _MEMBERS and top.entry and top.kind != "module"):
                    brace_faults += _misplaced(entry, top)
                top.members.append(entry)
                if members is not None and len(stack) > MAX_CONTAINER_DEPTH:
                    too_deep = 1
                    faults.append(_at_name(entry, f"modules nest more than {MAX_CONTAINER_DEPTH} levels deep", True))
                elif members is not None:
                    top = _Open(entry, members, indent)
                    stack.append(top)
    brace_faults += [_never_closed(container.entry) for container in stack if container.entry]
    # After a broken declaration the braces are a guess, and what follows from a guess is not worth a second error.
    if brace_faults and not any(piece.damaged for piece in pieces):
        faults += brace_faults
    return stack[0].members, sorted(faults)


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
