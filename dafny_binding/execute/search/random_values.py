"""Random values of a type, small ones above all."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import inf, prod
from operator import eq, ge, gt, le, lt
from random import Random
from typing import NamedTuple

from dafny_binding.execute.compiler import members, statements
from dafny_binding.execute.compiler.assignments import new_object
from dafny_binding.execute.compiler.context import Context
from dafny_binding.execute.quantifiers.binders import truth
from dafny_binding.execute.quantifiers.domains import extent
from dafny_binding.execute.representation import Constants
from dafny_binding.execute.runtime.faults import FAULTS, Undefined
from dafny_binding.execute.runtime.literals import literal
from dafny_binding.execute.runtime.sorts import Sort, sort_of
from dafny_binding.execute.runtime.values import (
    COLLECT,
    NULL,
    Data,
    Function,
    Map,
    Order,
    Reference,
    Value,
    references,
    whole_if_possible,
)
from dafny_binding.execute.search.random_strings import STYLES, Texts
from dafny_binding.semantics.names.modules import is_abstract, lineage
from dafny_binding.semantics.names.signatures import clauses, implementation, instantiation, signature
from dafny_binding.semantics.symbols import Symbol

_SMALL = 8
_TRIES = 12
_MAX_DEPTH = 12
_CALLS = 3
_LARGE_RECORD = 16
_ORDERS: tuple[tuple[str, Callable[[int, int], bool]], ...] = (
    *[("x < y", lt), ("x <= y", le), ("x > y", gt), ("x >= y", ge), ("x == y", eq)],
    *[("true", lambda x, y: True), ("false", lambda x, y: False)],
)
"""Under the last two, all elements tie."""


class Pattern(NamedTuple):
    """Values that tie. Each sequence has `length` elements, which go round the `numbers`; any other is the first."""

    length: int
    numbers: tuple[int, ...]
    shortfall: int = 0
    """How much shorter than the first sequence among the inputs the others are."""


class Generator:
    """A source of random values of any sort. It raises `Undefined` if it finds none.

    Call it inside an attempt, since it runs constraints and constructors.
    """

    def __init__(self, context: Context, random: Random, constants: Constants) -> None:
        self.context = context
        self.machine = context.machine
        self.random = random
        self.constants = constants
        self.texts = Texts(random, constants)
        self.size = 3
        """About the largest length, and the scale of most numbers."""
        self.magnitude: float = 100
        """Constants of the source that are larger than this are not used."""
        self.style = "lower"
        self.signed = True
        self.crowded = False
        """Whether numbers are drawn from so few that they are bound to repeat."""
        self.pattern: Pattern | None = None
        """If there is one, it gives every number, character and length, in place of chance."""
        self._objects: list[Reference] = []
        """Those whose fields are being filled in, which may therefore be pointed back to."""
        self._routines: dict[Sort, tuple[list[Symbol], list[Symbol]]] = {}
        self._records: dict[Sort, Data] = {}
        self._extents: dict[Sort, tuple[Value, Value]] = {}

    def vary(self, size: int, style: str | None = None) -> None:
        """Chooses the manner of the next few values, so that they have a fair chance of suiting each other."""
        random = self.random
        self._records.clear()
        self.size, self.signed, self.crowded = size, random.random() < 0.55, random.random() < 0.25
        self.style = style or random.choice(self.texts.styles if random.random() < 0.8 else STYLES)

    def value(self, sort: Sort, depth: int = 0) -> Value:
        self.machine.charge(12 + sort.rank)
        if depth > _MAX_DEPTH:
            return sort.default()
        if sort.kind == "datatype" and len(sort.cases) == 1 and not sort.constraints:
            return self._record(sort, depth)
        if not sort.constraints:
            return self._shaped(sort, depth)
        for _ in range(_TRIES):
            value = self._shaped(sort, depth)
            if sort.admits(value):
                return value
        return sort.default()

    def values(self, sorts: list[Sort]) -> list[Value]:
        """One of each sort, for a routine's inputs."""
        found, pattern = [], self.pattern
        for sort in sorts:
            found.append(self.value(sort))
            if pattern and (sort.kind == "seq" or sort.rank == 1):
                self.pattern = Pattern(pattern.length - pattern.shortfall, pattern.numbers)
        return found

    def length(self, depth: int = 0) -> int:
        if self.pattern:
            return self.pattern.length if depth == 0 else min(self.pattern.length, 2 if depth == 1 else 1)
        size = max(self.size >> depth, min(self.size, 3 if depth < 3 else 1))
        return self.below(size + 1) if self.random.random() < 0.4 else size - self.below(size // 2 + 1)

    def below(self, limit: int) -> int:
        return int(self.random.random() * limit)

    def integer(self) -> int:
        if self.pattern:
            return self.pattern.numbers[0]
        chance, size = self.random.random(), self.size
        if chance < 0.15 and self.constants.integers:
            constant = self.random.choice(self.constants.integers) + self.random.choice((0, 0, 1, -1))
            if abs(constant) <= self.magnitude:
                return constant
        if self.size > _SMALL and chance > 0.5:
            top = int(min(self.magnitude, 1 << self.random.choice((7, 8, 10, 12, 17, 20, 33, 65))))
            return self.random.randint(-top if self.signed else 0, top)
        if self.crowded and chance < 0.9:
            return self.below(3) - self.signed
        top = size + 1 if chance < 0.75 else min(size * size + 3, int(self.magnitude))
        return self.below(2 * top + 1) - top if self.signed else self.below(top + 1)

    def elements(self, sort: Sort, count: int, depth: int = 0) -> list[Value]:
        """For a sequence or an array of this many."""
        self.machine.reserve(4 * count)
        if self.pattern:
            return self._patterned(self.pattern, sort.element, count, depth)
        if sort.element.kind == "char" and not sort.element.constraints:
            return [ord(self.texts.character(self.style)) for _ in range(count)]
        return [self.value(sort.element, depth + 1) for _ in range(count)]

    def case(self, sort: Sort, tag: int, depth: int = 0) -> Data:
        return Data(sort.cases[tag].tag, tuple([self.value(part, depth + 1) for part in sort.cases[tag].sorts]))

    def _record(self, sort: Sort, depth: int) -> Value:
        """A large state holds its configuration many times over, so a large record is mostly the last of its type."""
        earlier = self._records.get(sort)
        if earlier is not None and depth > 1 and self.random.random() < 0.8:
            return earlier
        made = self._shaped(sort, depth)
        if made.size > _LARGE_RECORD:
            self._records[sort] = made
        return made

    def _patterned(self, pattern: Pattern, element: Sort, count: int, depth: int) -> list[Value]:
        found, numbers = [], pattern.numbers
        try:
            for _ in range(count):
                self.pattern = Pattern(pattern.length, numbers)
                found.append(self.value(element, depth + 1))
                numbers = (*numbers[1:], numbers[0])
        finally:
            self.pattern = pattern
        return found

    def _shaped(self, sort: Sort, depth: int) -> Value:
        kind, random = sort.kind, self.random
        if kind == "abstract" and (symbol := sort.shape.symbol):
            module = symbol.parent.module
            home = self.machine.home
            # In an abstract module that refines none, no import has been replaced, so the type is still open.
            is_open = module in lineage(home) or (is_abstract(home) and len(lineage(home)) == 1)
            if is_abstract(module) and not is_open:
                raise Undefined(f"`{sort}` is defined by a refinement of its module")
        if kind in ("int", "bv", "abstract"):
            return self._within(sort, self.integer())
        if kind == "bool":
            return random.random() < 0.5
        if kind == "char" and self.pattern:
            letters = self.constants.characters[:2] + tuple(b"abc")
            return self._within(sort, letters[self.integer() % len(letters)])
        if kind == "char":
            return self._within(sort, ord(self.texts.character(self.style)))
        if kind == "real":
            return self._real()
        if kind in ("array", "object") and sort.shape.nullable and random.random() < 0.15 + 0.25 * depth:
            return NULL
        if sort.is_string and not sort.element.constraints and not self.pattern:
            self.machine.charge(60)
            return tuple(map(ord, self.texts.text(self.style, self.length(depth))))
        if kind in ("seq", "set", "multiset") or sort.rank == 1:
            items = self._arranged(sort, self.elements(sort, self.length(depth), depth))
            return self.machine.allocate(sort, items, (len(items),)) if sort.rank else COLLECT[kind](items)
        if kind == "array":
            lengths = tuple([self.length(depth + sort.rank - 1) if axis < 3 else 1 for axis in range(sort.rank)])
            return self.machine.allocate(sort, self._arranged(sort, self.elements(sort, prod(lengths), depth)), lengths)
        if kind == "map":
            keys = self.elements(sort, self.length(depth), depth)
            return Map([(key, self.value(sort.items[1], depth + 1)) for key in keys])
        if kind == "tuple":
            return tuple([self.value(part, depth + 1) for part in sort.items])
        if kind == "datatype" and sort.cases:
            tags = range(len(sort.cases))
            self.machine.charge(len(tags) >> 1)
            first = min(tags, key=sort.complexity)
            ends = depth * 2 > self.size and max(map(sort.complexity, tags))[0] > 0
            return self.case(sort, first if ends and random.random() < 0.8 else random.choice(tags), depth)
        if kind == "object":
            return self._object(sort, depth)
        if kind == "arrow":
            return self._function(sort, depth)
        raise Undefined(f"no value of type `{sort}` can be made")

    def extent(self, sort: Sort) -> tuple[Value, Value]:
        """The least and the greatest number of a type, which may be infinite."""
        if sort not in self._extents:
            self._extents[sort] = extent(self.context.fresh(sort), partial(truth, self.machine))[:2]
        return self._extents[sort]

    def _within(self, sort: Sort, number: int) -> int:
        if sort.is_plain:
            return number
        low, high = self.extent(sort)
        is_modest = low != -inf and high != inf and high - low <= self.magnitude**2
        if is_modest and not self.pattern and self.random.random() < 0.1:
            return int(self.random.choice((low, high, self.random.randint(low, high))))
        if low <= number <= high:
            return number
        distance = abs(number) if high - low == inf else abs(number) % (high - low + 1)
        return int(low + distance if low != -inf else high - distance)

    def _real(self) -> int | Fraction:
        if self.pattern:
            return self.integer()
        chance = self.random.random()
        if chance < 0.15 and self.constants.reals:
            return self.random.choice(self.constants.reals)
        whole = self.integer()
        return whole if chance < 0.7 else whole_if_possible(Fraction(whole, self.random.choice((2, 2, 4, 10))))

    def _arranged(self, sort: Sort, items: list[Value]) -> list[Value]:
        if self.pattern:
            return items
        chance = self.random.random()
        if sort.element.kind in ("int", "real", "bv") and chance < 0.2:
            return sorted(items, reverse=chance > 0.16)
        if 0.2 < chance < 0.24 and sort.element.kind not in ("array", "object"):
            return items[:1] * len(items)
        return items[: (len(items) + 1) // 2] + items[: len(items) // 2][::-1] if chance > 0.93 else items

    def _object(self, sort: Sort, depth: int) -> Value:
        """Built by a constructor and a few calls, which is the likeliest way to meet its invariant."""
        earlier = [made for made in self._objects if made.sort.shape.symbol is sort.shape.symbol]
        if earlier and depth > 1 and (depth > 3 or self.random.random() < 0.3):
            return self.random.choice(earlier)
        makers, changers = self._builders(sort)
        if makers and depth < 5 and self.random.random() < 0.85:
            try:
                created = new_object(sort)
                if any(self._call(self.random.choice(makers), created, depth) is not None for _ in range(_CALLS)):
                    for _ in range(self.below(min(self.size, _CALLS) + 1) if changers and depth == 0 else 0):
                        results = self._call(self.random.choice(changers), created, depth) or ()
                        created = next((result for result in results if _is_like(result, created)), created)
                    return created
            except FAULTS as error:
                self.machine.raise_if_bug(error)
        created = self.machine.allocate(sort, [None] * len(sort.fields))
        self._objects.append(created)
        try:
            created.cells = tuple([self.value(field, depth + 2) for _, field in sort.fields])
        finally:
            self._objects.pop()
        self._frame(created)
        return created

    def _frame(self, created: Reference) -> None:
        """A ghost set of objects, such as `Repr`, mostly holds its object and all that this reaches."""
        frames = [_is_frame(field, sort) for field, sort in created.sort.fields]
        if any(frames) and self.random.random() < 0.9:
            others = [cell for is_frame, cell in zip(frames, created.cells, strict=True) if not is_frame]
            held = frozenset([created, *references(others, self.machine.heap)])
            self.machine.charge(4 * len(held))
            created.cells = tuple([held if is_frame else c for is_frame, c in zip(frames, created.cells, strict=True)])

    def _builders(self, sort: Sort) -> tuple[list[Symbol], list[Symbol]]:
        """A class's constructors, and the methods that take an object further."""
        if sort not in self._routines:
            scope = sort.shape.symbol and sort.shape.symbol.scope
            routines = [member for member in scope.symbols() if member.is_routine] if scope else []
            self._routines[sort] = (
                [routine for routine in routines if routine.kind == "constructor"],
                [r for r in routines if r.kind == "method" and not r.is_static and _grows(r)],
            )
        return self._routines[sort]

    def _call(self, routine: Symbol, receiver: Value, depth: int) -> tuple[Value, ...] | None:
        """The results, or None if the arguments that were drawn do not meet the precondition."""
        values = instantiation(receiver.sort.shape)
        sorts = [sort_of(self.machine, declared.substitute(values)) for declared in signature(routine).parameter_types]
        arguments = (receiver, *[self.value(sort, depth + 2) for sort in sorts])
        if not members.precondition(self.machine, routine)(arguments):
            return None
        return tuple(statements.method(self.machine, routine)(arguments))

    def _function(self, sort: Sort, depth: int) -> Function:
        *parameters, result = sort.items
        names = ["x", "y", "z"][: len(parameters)] + [f"x{index}" for index in range(3, len(parameters))]
        head = "x" if len(parameters) == 1 else f"({', '.join(names)})"
        is_relation = result.kind == "bool" and len(parameters) == 2 and parameters[0] is parameters[1]
        if is_relation and parameters[0].kind in ("int", "abstract") and self.random.random() < 0.7:
            text, compare = self.random.choice(_ORDERS)
            return Order(lambda a: compare(a[0], a[1]), f"{head} => {text}")
        k, options = self.below(3) + 1, []
        if parameters and parameters[0].kind in ("int", "abstract", "real") and result.kind == "bool":
            options += [(f"x > {k}", lambda a: a[0] > k), (f"x != {k}", lambda a: a[0] != k)]
            if parameters[0].kind != "real":
                options += [("x % 2 == 0", lambda a: a[0] % 2 == 0)]
        if parameters and parameters[0].shape == result.shape and not result.constraints:
            options += [("x", lambda a: a[0])]
            if result.kind == "int":
                options += [(f"x + {k}", lambda a: a[0] + k), ("2 * x", lambda a: 2 * a[0])]
        if options and self.random.random() < 0.85:
            text, apply = self.random.choice(options)
            return Function(apply, f"{head} => {text}")
        constant = self.value(result, depth + 1)
        return Function(lambda arguments: constant, f"{head} => {literal(result, constant)}")


def _grows(method: Symbol) -> bool:
    """Whether a call may lead to another state: it changes its object, or gives a new one, as a list's `Cons` does."""
    gives_another = any(result.symbol is method.owner for result in signature(method).result_types)
    return implementation(method) is not None and (gives_another or bool(clauses(method, "modifies")))


def _is_frame(field: Symbol, sort: Sort) -> bool:
    is_of_objects = sort.kind == "set" and sort.element.kind == "object" and sort.element.shape.symbol is None
    return is_of_objects and "ghost" in field.declaration.modifiers


def _is_like(value: Value, created: Reference) -> bool:
    return isinstance(value, Reference) and value is not NULL and value.sort.shape.symbol is created.sort.shape.symbol
