"""What a rule is given and what it returns."""

from collections.abc import Mapping
from typing import Any

from attrs import Factory, field, frozen

from dafny_binding.codes import CODES, Severity
from dafny_binding.semantics.symbols import Symbol, Unit
from dafny_binding.semantics.trust.assumptions import Assumption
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
    """What a rule found. `place` is in the root file, and notes may be anywhere. `component` is a qualified name."""

    code: str
    message: str
    place: Place
    component: str | None = None
    related: tuple[Note, ...] = ()
    witness: Mapping[str, Any] | None = None
    severity: Severity = field(kw_only=True)
    assumption: Assumption | None = field(default=None, kw_only=True)
    """The one that it reports. The hint on a dependant has none."""

    @severity.default
    def _usual_severity(self) -> Severity:
        return CODES[self.code]


@frozen
class DafnyMessage:
    """An error or a warning of Dafny's, at its place in the user's text, and the routine that it is in."""

    text: str
    place: Place
    component: str | None = None
    related: tuple[Note, ...] = ()
    is_error: bool = True
    is_vacuous_ensures: bool = False
    """Whether it warns that the `ensures` here was proved from contradictory assumptions."""


@frozen
class DafnyRun:
    """What a run of Dafny has shown. `proved` has the qualified names of routines."""

    proved: frozenset[str]
    messages: tuple[DafnyMessage, ...]
    one_answer: frozenset[str] = frozenset()
    """The components whose contract it proved to allow one output for each input."""
    trivial_bodies: Mapping[str, str] = Factory(dict)
    """The body that does no work, for each component whose contract it proved with one."""


@frozen
class RuleOptions:
    """`trusted` holds patterns, with `*`, for the qualified names of assumptions that the project accepts.

    `proved_files` has the paths of the files of libraries that come proved, whose assumptions are not the user's.
    """

    trusted: tuple[str, ...] = ()
    proved_files: frozenset[str] = frozenset()


def clause_place(symbol: Symbol, owner: Symbol, clause: Node) -> Place:
    """Where to report a clause of `symbol`: on the clause, or on the name if the clause is inherited."""
    return Place.of(symbol, clause) if owner is symbol else Place.name_of(symbol)


def display_name(symbol: Symbol) -> str:
    """How a message names a declaration."""
    if symbol.kind == "constructor" and symbol.owner and symbol.name == "_ctor":
        return f"`{symbol.owner.name}`'s constructor"
    return f"`{symbol.name}`"
