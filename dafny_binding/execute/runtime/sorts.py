"""What the evaluator needs to know of a type: how its values are held, and which values it has."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from dafny_binding.execute.runtime.faults import Undefined
from dafny_binding.execute.runtime.machine import Constraint, Machine
from dafny_binding.execute.runtime.observers import observers
from dafny_binding.execute.runtime.stack import LEVELS_BETWEEN_CHECKS, with_room
from dafny_binding.execute.runtime.values import LONG, NULL, Data, Map, Multiset, Reference, Tag, Uniform, Value
from dafny_binding.semantics.names.members import ancestry, fields, representation, unfolded
from dafny_binding.semantics.names.resolution import field_type
from dafny_binding.semantics.names.signatures import constructors, instantiation, self_type, signature
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.semantics.types.model import Type
from dafny_binding.syntax import declarations as d

SortKind = Literal[
    "bool", "int", "char", "bv", "real", "seq", "set", "multiset", "map", "tuple", "datatype", "array", "object",
    "arrow", "abstract", "unknown",
]  # fmt: skip

INTEGRAL = frozenset({"int", "char", "bv"})
NUMERIC = INTEGRAL | {"real"}
REPEATED = INTEGRAL | {"bool"}
"""The kinds of element that a `Uniform` may repeat."""
MAX_CHAR = 0x10FFFF
_MAX_UNIT = 0xFFFF

_BUILT_IN: dict[str, SortKind] = {
    "bool": "bool", "int": "int", "ORDINAL": "int", "char": "char", "real": "real", "seq": "seq", "set": "set",
    "iset": "set", "multiset": "multiset", "map": "map", "imap": "map", "tuple": "tuple", "arrow": "arrow",
    "object": "object",
}  # fmt: skip
_DECLARED: dict[str, SortKind] = {
    "datatype": "datatype", "codatatype": "datatype", "class": "object", "trait": "object", "type": "abstract",
}  # fmt: skip
_MAX_DEFINITIONS = 64
_MAX_LISTED = 512
_MAX_NESTING = 12


class Variant(NamedTuple):
    """One constructor of a datatype."""

    symbol: Symbol
    names: tuple[str, ...]
    sorts: tuple[Sort, ...]
    tag: int


class Sort:
    """A type as the evaluator sees it. Its parts are worked out on demand, since a type may mention itself."""

    def __init__(self, machine: Machine, written: Type) -> None:
        self.machine = machine
        open_type = representation(written)
        if open_type.symbol and open_type.symbol.kind == "type":
            refined = machine.refined(open_type.symbol)
            written = written if refined is open_type.symbol else Type(refined.name, open_type.arguments, refined)
        self.type = written
        self.shape = shape = representation(written)
        self.width = shape.width or 0
        self.rank = shape.rank or 0
        self.kind: SortKind
        if any(step.symbol and step.symbol.declaration.damage for step in self.definitions):
            self.kind = "unknown"
        elif shape.symbol is not None:
            self.kind = _DECLARED.get(shape.symbol.kind, "unknown")
        elif shape.is_parameter:
            self.kind = "abstract"
        else:
            self.kind = "bv" if shape.width is not None else "array" if self.rank else _built_in(shape.name)

    def __repr__(self) -> str:
        return repr(self.type)

    @cached_property
    def items(self) -> tuple[Sort, ...]:
        """The type arguments: an element, a key and a value, a tuple's parts, or parameters and a result."""
        return tuple([sort_of(self.machine, argument) for argument in self.shape.arguments])

    @cached_property
    def element(self) -> Sort:
        return sort_of(self.machine, self.shape.argument(0))

    @property
    def is_string(self) -> bool:
        return self.kind == "seq" and self.element.kind == "char"

    @cached_property
    def is_flat(self) -> bool:
        """Whether the work of hashing a value is no more than its length."""
        return all(item.kind in NUMERIC or item.kind in ("bool", "array", "object") for item in self.items)

    @cached_property
    def cases(self) -> tuple[Variant, ...]:
        if self.shape.symbol is None:
            return ()
        values, found = instantiation(self.shape), []
        for position, symbol in enumerate(constructors(self.shape.symbol)):
            declared = signature(symbol)
            sorts = tuple([sort_of(self.machine, t.substitute(values)) for t in declared.parameter_types])
            names = tuple([parameter.name for parameter in declared.parameters])
            found.append(Variant(symbol, names, sorts, tag_at(self.shape.symbol, position)))
        return tuple(found)

    @cached_property
    def fields(self) -> tuple[tuple[Symbol, Sort], ...]:
        """An object's cells: its fields, then its observers. A constant that has a definition takes none."""
        if self.shape.symbol is None:
            return ()
        values = {ancestor.symbol: instantiation(ancestor) for ancestor in ancestry(self.shape)}
        declared = [
            (field, field_type(field))
            for field in fields(self.shape.symbol)
            if isinstance(field.declaration, d.Field) and field.declaration.value is None
        ]
        declared += [(observer, signature(observer).result) for observer in observers(self.shape)]
        return tuple([(f, sort_of(self.machine, t.substitute(values.get(f.owner, {})))) for f, t in declared])

    @cached_property
    def positions(self) -> dict[str, int]:
        return {field.name: position for position, (field, _) in enumerate(self.fields)}

    @cached_property
    def ancestors(self) -> frozenset[str]:
        return frozenset(a.symbol.qualified_name for a in ancestry(self.shape) if a.symbol)

    @cached_property
    def definitions(self) -> tuple[Type, ...]:
        """The type, then each that it is defined over."""
        chain = [self.type]
        while len(chain) < _MAX_DEFINITIONS and (inner := unfolded(chain[-1])) is not None:
            chain.append(inner)
        return tuple(chain)

    @cached_property
    def limits(self) -> tuple[int | None, int | None]:
        """The least and the greatest value, leaving out `constraints`."""
        if self.kind == "char":
            return 0, _MAX_UNIT if self.machine.is_utf16 else MAX_CHAR
        if self.kind == "bv":
            return 0, (1 << self.width) - 1
        natural = any(t.symbol is None and t.name in ("nat", "ORDINAL") for t in self.definitions)
        return 0 if natural else None, None

    @cached_property
    def constraints(self) -> Sequence[Constraint]:
        return self.machine.compiler.constraints(self.machine, self.definitions)

    @cached_property
    def is_plain(self) -> bool:
        """Whether every value of the right shape belongs to it."""
        pending, seen = [self], {self}
        while pending:
            sort = pending.pop()
            if sort.kind in ("char", "bv", "array", "object") or sort.limits[0] is not None or sort.constraints:
                return False
            parts = {*sort.items, *[part for case in sort.cases for part in case.sorts]} - seen
            seen |= parts
            pending += parts
            if len(seen) > _MAX_DEFINITIONS:
                return False
        return True

    def admits(self, value: Value, depth: int = 0) -> bool:
        """Whether a value of the right shape belongs to this type. It runs the type's constraints."""
        if self.is_plain:
            return True
        kind, machine = self.kind, self.machine
        machine.charge(4)
        if kind in INTEGRAL:
            low, high = self.limits
            if (low is not None and value < low) or (high is not None and value > high):
                return False
            if kind == "char" and 0xD800 <= value <= 0xDFFF and not machine.is_utf16:
                return False
        elif kind in ("array", "object") and not self._admits_reference(value):
            return False
        if kind == "datatype" or not all(item.is_plain for item in self.items):
            for sort, part in self._distinct_parts(value):
                if depth < LEVELS_BETWEEN_CHECKS:
                    fits = sort.admits(part, depth + 1)
                else:
                    fits = with_room(partial(sort.admits, part), machine.on_fresh_stack)
                if not fits:
                    return False
        for constraint in self.constraints:  # noqa: SIM110 (a generator would recurse in C)
            if not constraint.holds(value):
                return False
        return True

    def parts(self, value: Value) -> list[tuple[Sort, Value]]:
        """The values directly inside one, with their sorts. An object's fields are not among them."""
        kind = self.kind
        if kind in ("seq", "set", "multiset"):
            return [(self.element, part) for part in value]
        if kind == "array" and value is not NULL:
            return [(self.element, part) for part in self.machine.heap.get(value) or value.cells]
        if kind == "map":
            return [(self.items[0], key) for key in value] + [(self.items[1], item) for item in value.values()]
        if kind == "tuple":
            return list(zip(self.items, value, strict=True))
        return list(zip(self.cases[value.tag].sorts, value.fields, strict=True)) if kind == "datatype" else []

    def _distinct_parts(self, value: Value) -> list[tuple[Sort, Value]]:
        if self.kind == "array" and value is not NULL:
            return [(self.element, part) for part in self.distinct(self.machine.heap.get(value) or value.cells)]
        return self.parts(self.distinct(value) if self.kind == "seq" else value)

    def distinct(self, elements: Sequence[Value]) -> Sequence[Value]:
        """The elements of a sequence or an array of this sort. Of many numbers, each is given once."""
        if elements.__class__ is Uniform:
            return elements[:1]
        if len(elements) < LONG or self.element.kind not in INTEGRAL:
            return elements
        self.machine.charge(len(elements) >> 3)
        return tuple(dict.fromkeys(elements))

    def of(self, value: Value) -> Sort:
        """The sort that an object, or a datatype's value behind a trait, really has."""
        if value.__class__ is Data and value.tag.__class__ is Tag:
            return self if self.kind == "datatype" else sort_of(self.machine, self_type(value.tag.datatype))
        own: Sort = value.sort if value.__class__ is Reference and value is not NULL else self
        return own

    def _admits_reference(self, value: Reference | Data) -> bool:
        if value is NULL:
            return self.shape.nullable
        if isinstance(value, Data):
            return self.shape.symbol is not None and self.shape.symbol.qualified_name in self.of(value).ancestors
        if self.shape.symbol is not None:
            return self.shape.symbol.qualified_name in value.sort.ancestors
        return self.kind == "object" or bool(value.sort.rank == self.rank)

    @cached_property
    def listed(self) -> tuple[Value, ...] | None:
        """Every value of the shape, if there are few. `admits` has yet to be asked."""
        return self._listed(frozenset())

    def _listed(self, within: frozenset[Sort]) -> tuple[Value, ...] | None:
        if self.kind == "bool":
            return False, True
        if self.kind == "bv" and self.width <= 8:
            return tuple(range(1 << self.width))
        if self.kind not in ("tuple", "datatype") or self in within or len(within) > _MAX_NESTING:
            return None
        found: list[Value] = []
        for tag, sorts in enumerate([case.sorts for case in self.cases] if self.kind == "datatype" else [self.items]):
            self.machine.charge(10 + len(sorts))
            choices = []
            for sort in sorts:
                if (values := sort._listed(within | {self})) is None:
                    return None
                choices.append(values)
            if prod(map(len, choices)) + len(found) > _MAX_LISTED:
                return None
            found += [
                parts if self.kind == "tuple" else Data(self.cases[tag].tag, parts) for parts in product(*choices)
            ]
        return tuple(found) or None

    def default(self, depth: int = 0) -> Value:
        """What a variable holds before it is assigned. Raises `Undefined` where the type offers nothing."""
        self.machine.charge(4)
        for symbol in [t.symbol for t in self.definitions if t.symbol]:
            declaration = symbol.declaration
            if isinstance(declaration, d.TypeDeclaration) and declaration.witness is not None:
                return self.machine.compiler.witness(self.machine, symbol, declaration.witness)({})
        kind = self.kind
        if kind == "abstract" and self.machine.depth:
            # Values do not carry their types, so what a caller has put for the type parameter is not known.
            self.machine.trusts_types = False
        if kind in EMPTY:
            return EMPTY[kind]
        if kind in ("array", "object") and self.shape.nullable:
            return NULL
        if kind == "array":
            return self.machine.allocate(self, (), (0,) * self.rank)
        if kind == "tuple" and depth < _MAX_NESTING:
            return tuple([item.default(depth + 1) for item in self.items])
        if kind == "datatype" and self.cases and depth < _MAX_NESTING:
            tag = min(range(len(self.cases)), key=lambda tag: self.complexity(tag))
            return Data(self.cases[tag].tag, tuple([sort.default(depth + 1) for sort in self.cases[tag].sorts]))
        raise Undefined(f"`{self}` has no default value")

    def complexity(self, tag: int) -> tuple[int, int]:
        """Orders a datatype's constructors so that the first is likely to end a recursion."""
        sorts = self.cases[tag].sorts
        return sum(1 + 9 * (s.shape.symbol is self.shape.symbol) for s in sorts if s.kind == "datatype"), len(sorts)


EMPTY: dict[str, Value] = {
    "bool": False, "int": 0, "bv": 0, "real": 0, "abstract": 0, "char": ord("D"), "seq": (), "set": frozenset(),
    "multiset": Multiset(), "map": Map(),
}  # fmt: skip


def sort_of(machine: Machine, written: Type) -> Sort:
    sort: Sort | None = machine.cache.get(written)
    if sort is None:
        sort = machine.cache[written] = Sort(machine, written)
    return sort


def tag_at(datatype: Symbol, position: int) -> int:
    if not any(ancestor.symbol and ancestor.symbol.kind == "trait" for ancestor in ancestry(self_type(datatype))):
        return position
    tag = Tag(position)
    tag.datatype = datatype
    return tag


def _built_in(name: str) -> SortKind:
    return _BUILT_IN.get(name, "unknown")
