"""Where an expression stands, and what types and frames guarantee there."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from dafny_binding.semantics.names.members import fields, representation, unfolded
from dafny_binding.semantics.names.resolution import Resolution, field_type, resolution
from dafny_binding.semantics.names.signatures import instantiation, versions
from dafny_binding.semantics.reasoner.terms import FALSE, TRUE, Term, TermKind
from dafny_binding.semantics.reasoner.theories import COLLECTIONS, Theories
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.assignability import is_reference
from dafny_binding.semantics.types.model import UNKNOWN, Type
from dafny_binding.syntax import declarations as d
from dafny_binding.syntax import nodes as n

HeapState = Literal["earlier", "before", "after"]
"""A heap: on entry, on exit, or the one that a two-state routine's `old` means."""

SCALARS = frozenset({"bool", "int", "nat", "real", "char"})

_MAX_TYPE_CHAIN = 16
_MAX_FIELDS = 12
_KINDS: dict[str, TermKind] = {"bool": "bool", "int": "int", "nat": "int", "char": "int"}


class Unfolding:
    """One unfolding of a declaration. A variable that is not in `values` is a parameter of the routine in question.

    `types` instantiates type parameters. `view` tells apart the refinements through which one function can be reached.
    `depth` counts the enclosing binders, and `calls` holds what is being unfolded.
    """

    __slots__ = ("calls", "depth", "found", "old", "state", "symbol", "this", "types", "values", "view")

    def __init__(self, symbol: Symbol, found: Resolution, this: Term, state: HeapState, old: HeapState) -> None:
        self.symbol = symbol
        self.found = found
        self.this = this
        self.state = state
        self.old = old
        self.values: dict[n.Variable, Term] = {}
        self.types: dict[str, Type] = {}
        self.view: object = symbol.parent.module
        self.depth = 0
        self.calls: tuple[Symbol, ...] = (symbol,)

    def copy(self) -> Unfolding:
        other = Unfolding(self.symbol, self.found, self.this, self.state, self.old)
        other.values, other.types, other.view = dict(self.values), self.types, self.view
        other.depth, other.calls = self.depth, self.calls
        return other

    def entering(self, symbol: Symbol, this: Term) -> Unfolding:
        other = Unfolding(symbol, resolution(symbol), this, self.state, self.old)
        other.depth, other.calls = self.depth, (*self.calls, symbol)
        return other

    def type_of(self, node: n.Node) -> Type:
        found = self.found.type_of(node)
        return found.substitute(self.types) if self.types else found

    def shape_of(self, node: n.Node) -> Type:
        """The type without synonyms, subset types and newtypes."""
        found = self.type_of(node)
        return found if found.symbol is None and found.name != "nat" else representation(found)


def kind_of(found: Type) -> TermKind:
    shape = found if found.symbol is None else representation(found)
    if shape.symbol is not None:
        return "other"
    return _KINDS.get(shape.name) or ("other" if shape.width is None else "int")


def is_heapless(found: Type) -> bool:
    """Whether the type's values are plainly the same whatever has been allocated."""
    shape = representation(found)
    if shape.symbol is not None:
        return False
    if shape.name in COLLECTIONS or shape.name == "tuple":
        return all(argument.symbol is None and is_heapless(argument) for argument in shape.arguments)
    return shape.name in SCALARS or shape.is_parameter or shape.width is not None


class Guarantees(Theories, ABC):
    """The part of the translator that knows what types and frames say of a value.

    Inferred types can be narrower than the values (`if c then nats else ints`), so only declared ones count.
    """

    def __init__(self, fuel: int) -> None:
        super().__init__(fuel)
        self.null = self.make("null")
        self.modified: Sequence[tuple[Term, Type, Symbol | None]] | None = None
        """What the body may modify, each with its type and perhaps its one field. None for anything at all."""
        self.given: Sequence[Term] = ()
        """The references that exist on entry, and so are not `fresh`."""

    @abstractmethod
    def translate(self, node: n.Expr, frame: Unfolding) -> Term: ...

    def guarantee(self, term: Term) -> Term:
        if term.op == "contains" and term.args[0].declared:
            element = representation(term.args[0].declared).argument(0)
            return self.implies(term, self.constraint(element, term.args[1]))
        if term.declared is None:
            return TRUE
        # Any other term may be ill-formed, and then has a value of its type only if the type has one.
        return self.constraint(term.declared, term, inhabited_only=term.op not in ("parameter", "unknown"))

    def constraint(
        self, declared: Type, value: Term, frame: Unfolding | None = None, *, inhabited_only: bool = False
    ) -> Term:
        """What a type says of a value, apart from what it says of the value's elements."""
        found, current = [], declared
        for _ in range(_MAX_TYPE_CHAIN):
            if current.symbol is None or (inner := unfolded(current)) is None:
                break
            for version in versions(current.symbol):
                declaration = version.declaration
                if isinstance(declaration, d.TypeDeclaration) and declaration.variable and declaration.constraint:
                    if not (inhabited_only and isinstance(declaration.witness, n.Wildcard)):
                        found.append(self._subset_constraint(version, declaration, current, value, frame))
                    break
            current = inner
        else:
            return self.unknown("bool")
        if is_reference(current):
            found.append(TRUE if current.nullable else self.negated(self.same(value, self.null)))
        elif current.symbol is None and current.name in ("nat", "char"):
            found.append(self.at_most(self.zero, value))
        elif (width := current.width) is not None:
            found.append(self.within(self.zero, value, self.constant(1 << width)))
        return self.all_of(found)

    def membership(self, declared: Type, value: Term, frame: Unfolding) -> Term:
        """A condition under which the value, if it has the type's shape, is sure to have the type."""
        if value.declared == declared:
            return TRUE
        shape = representation(declared)
        if shape.is_unknown or not all(map(_is_unconstrained, shape.arguments)):
            return self.unknown("bool")
        if shape.name == "char" and shape.symbol is None:
            is_character = self.within(self.zero, value, self.constant(0xD800))
            is_known = value.declared is not None and representation(value.declared) == shape
            return self.all_of((TRUE if is_known else is_character, self.constraint(declared, value, frame)))
        return self.constraint(declared, value, frame)

    def read(self, op: str, holder: Term, field: Symbol | None, kind: TermKind, frame: Unfolding) -> Term:
        """A mutable field of an object, or the elements of an array, in the frame's heap."""
        if frame.state != "after":
            return self.make(op, (holder,), (field, frame.state), kind)
        may_change = self.may_change(holder, field)
        before = self.make(op, (holder,), (field, "before"), kind)
        if may_change is FALSE:
            return before
        after = self.make(op, (holder,), (field, "after"), kind)
        if may_change is not TRUE:
            after.facts = lambda: self.any_of((may_change, self.same(after, before)))
        return after

    def keeps(self, holder: Term, field: Symbol | None, frame: Unfolding) -> Term:
        """That a field of an object, or with None the elements of an array, is as it was in the frame's old heap."""
        op, kind = ("field", kind_of(field_type(field))) if field else ("elements", kind_of(UNKNOWN))
        earlier = frame.copy()
        earlier.state = frame.old
        return self.equal(self.read(op, holder, field, kind, frame), self.read(op, holder, field, kind, earlier))

    def unchanged(self, holder: Term, shape: Type, frame: Unfolding) -> Term:
        """An atom that implies its fields' equations. It says more, since an object of a trait has other fields too."""
        if self.heap(frame) == frame.old:
            return TRUE
        term = self.make("unchanged", (holder,), (frame.old, frame.state), "bool")
        held: list[Symbol | None] = [None] if shape.rank else []
        if shape.symbol and is_reference(shape):
            held += [field for field in fields(shape.symbol) if field.kind == "var"]
        if 0 < len(held) <= _MAX_FIELDS:
            term.facts = lambda: self.implies(term, self.all_of([self.keeps(holder, part, frame) for part in held]))
        return term

    def fresh(self, value: Term, shape: Type, frame: Unfolding) -> Term:
        term = self.make("fresh", (value,), (frame.old, frame.state), "bool")
        if is_reference(shape) and frame.old == "before":
            term.facts = lambda: self.implies(term, self.negated(self._is_given(value)))
        return term

    def _is_given(self, value: Term) -> Term:
        return self.any_of([self.same(value, other) for other in self.given])

    def heap(self, frame: Unfolding) -> HeapState:
        """The frame's state, as far as the objects that existed on entry can tell."""
        return "before" if frame.state == "after" and self.modified is not None and not self.modified else frame.state

    def may_change(self, holder: Term, field: Symbol | None) -> Term:
        if self.modified is None:
            return TRUE
        self.spend(len(self.modified))
        found = []
        for entry, shape, only in self.modified:
            is_other_sort = (shape.rank and field) or (shape.symbol and shape.symbol.kind == "class" and not field)
            if not is_other_sort and only in (None, field):
                is_collection = shape.symbol is None and shape.name in COLLECTIONS
                found.append(self.contains(shape.name, entry, holder) if is_collection else self.same(entry, holder))
        return self.any_of(found)

    def _subset_constraint(
        self, symbol: Symbol, declaration: d.TypeDeclaration, instance: Type, value: Term, outer: Unfolding | None
    ) -> Term:
        assert declaration.variable and declaration.constraint
        found = resolution(symbol)
        if declaration.damage or found.part(declaration.constraint).unresolved or (outer and symbol in outer.calls):
            return self.unknown("bool")
        frame = outer.entering(symbol, self.null) if outer else Unfolding(symbol, found, self.null, "before", "before")
        frame.types = instantiation(instance)
        frame.values[declaration.variable] = value
        return self.translate(declaration.constraint, frame)


def _is_unconstrained(found: Type) -> bool:
    is_plain = found.symbol is None and found.name not in ("nat", "?", "arrow") and not is_reference(found)
    return is_plain and all(map(_is_unconstrained, found.arguments))
