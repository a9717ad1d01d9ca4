"""What a rule is given and what it returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from attrs import frozen

from dafny_binding.codes import Severity
from dafny_binding.semantics.components import ComponentFacts
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.world import World
from dafny_binding.syntax.nodes import Node


@frozen
class Place:
    """A span that moves with its anchor: in a symbol's piece, as its nodes' spans are, or in a whole file."""

    anchor: Symbol | Unit
    start: int
    end: int

    @staticmethod
    def of(symbol: Symbol, node: Node) -> "Place":
        return Place(symbol, node.start, node.end)

    @staticmethod
    def name_of(symbol: Symbol) -> "Place":
        return Place(symbol, symbol.declaration.name_start, symbol.declaration.name_end)

    def locate(self) -> tuple[Unit, int, int]:
        """The file and the offsets in it, as of now."""
        anchor = self.anchor
        if isinstance(anchor, Unit):
            return anchor, self.start, self.end
        return anchor.unit, anchor.offset + self.start, anchor.offset + self.end


@frozen
class Note:
    place: Place
    message: str


@frozen(eq=False)
class Finding:
    """`place` is in the root file; notes may be anywhere. `component` is a qualified name."""

    code: str
    severity: Severity
    message: str
    place: Place
    component: str | None = None
    related: tuple[Note, ...] = ()
    witness: Mapping[str, Any] | None = None


@frozen
class RuleOptions:
    """`trusted` holds patterns, with `*`, for the qualified names of assumptions that the project accepts."""

    trusted: tuple[str, ...] = ()


ComponentRule = Callable[[ComponentFacts, RuleOptions], Iterable[Finding]]
"""Runs on every routine of the root file. Its findings are cached as `per_symbol` facts are."""

FileRule = Callable[[World], Iterable[Finding]]
"""Runs after every change, so it must be cheap."""


def clause_place(symbol: Symbol, owner: Symbol, clause: Node) -> Place:
    """Where to report a clause of `symbol`: on the clause, or on the name if the clause is inherited."""
    return Place.of(symbol, clause) if owner is symbol else Place.name_of(symbol)


def display_name(symbol: Symbol) -> str:
    """How a message names a declaration."""
    if symbol.kind == "constructor" and symbol.owner and symbol.name == "_ctor":
        return f"`{symbol.owner.name}`'s constructor"
    return f"`{symbol.name}`"


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """`a`, `b` and `c`."""
    quoted = [f"`{name}`" for name in names]
    return f"{', '.join(quoted[:-1])} {conjunction} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def excerpt(text: str, most: int = 60) -> str:
    """Source text on one line, short enough for a message."""
    line = " ".join(text[: 20 * most].split())
    return line if len(line) <= most else line[: most - 3] + "..."
