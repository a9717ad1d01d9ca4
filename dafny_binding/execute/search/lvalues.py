"""Terms that can be given a value: `x`, `s[i]`, `|s|`, `a.Length`, `p.x`, `n + 1` and the like."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import islice
from math import isqrt, prod

from dafny_binding.execute.compiler import containers
from dafny_binding.execute.compiler.context import HEAP, Operand
from dafny_binding.execute.compiler.members import definition_of, tag_of, tuple_of
from dafny_binding.execute.compiler.names import destructor_positions
from dafny_binding.execute.compiler.operators import not_zero
from dafny_binding.execute.quantifiers.formulas import body_of
from dafny_binding.execute.runtime.faults import Undefined
from dafny_binding.execute.runtime.machine import Frame
from dafny_binding.execute.runtime.observers import is_observer
from dafny_binding.execute.runtime.sorts import REPEATED
from dafny_binding.execute.runtime.values import COLLECT, Data, Map, Reference, Value, repeated, whole_if_possible
from dafny_binding.execute.search.random_values import Generator
from dafny_binding.semantics.names.members import Selector
from dafny_binding.semantics.symbols import Symbol
from dafny_binding.syntax import nodes as n

Setter = Callable[[Frame, Value], None]
"""Changes the unknowns so that the term has this value. It may raise, as compiled code does."""

_MAX_LENGTH = 1_100
_MAX_UNIFORM_LENGTH = 1 << 14
"""A sequence of integers or booleans may be as long as a few pages of memory, and then repeats one."""
_MAX_DEPTH = 20
_PLACE = n.Name | n.Member | n.Index | n.Call | n.Cardinality


class Places:
    """The setters of terms. `unknown` has the slots that may change, and `HEAP` if `may_write` allows any cell to."""

    def __init__(
        self, generator: Generator, unknown: frozenset[int], may_write: Callable[[Reference, str | None], bool]
    ) -> None:
        self.generator = generator
        self.machine = generator.machine
        self.unknown = unknown
        self.may_write = may_write
        self.fell_short = False
        """Whether a length was asked for that is more than it builds."""
        self._setters: dict[object, Setter | None] = {}

    def setter(self, term: Operand, depth: int = 0) -> Setter | None:
        key = term if term.node is None else (term.context, term.node)
        if key not in self._setters:
            fixed = depth > _MAX_DEPTH or self.unknown.isdisjoint(term.slots)
            self._setters[key] = None if fixed else self._setter(term, depth + 1)
        return self._setters[key]

    def _setter(self, term: Operand, depth: int) -> Setter | None:
        node, context, slot = term.node, term.context, term.slot
        if slot is not None:
            return lambda frame, value: frame.__setitem__(slot, value)
        match node:
            case n.Index():
                return self._element(context.term(node.target), [context.term(i) for i in node.indices], depth)
            case n.Slice():
                return self._slice(term, node, depth)
            case n.Cardinality():
                return self._size(context.term(node.operand), 0, depth)
            case n.Name() | n.Member():
                return self._member(term, node, depth)
            case n.Call():
                return self._call(term, node, depth)
            case n.Cast(operator="as"):
                convert = self.setter(operand := context.term(node.operand), depth)
                whole = operand.sort.kind != "real"
                return convert and (lambda frame, value: convert(frame, int(value) if whole else value))
            case n.Builtin(name="multiset") if context.sort(node.operands[0]).kind in ("seq", "set"):
                inner, kind = self.setter(context.term(node.operands[0]), depth), context.sort(node.operands[0]).kind
                return inner and (lambda frame, value: inner(frame, COLLECT[kind](value.elements())))
            case n.Binary() if term.sort.kind in ("int", "real"):
                return self._inverse(term, node, depth)
            case n.Binary(operator="+") if term.sort.kind == "seq":
                return self._concatenation(context.term(node.left), context.term(node.right), depth)
        return None

    def _write(self, reference: Reference, field: str | None, position: int, value: Value) -> None:
        if HEAP not in self.unknown or not self.may_write(reference, field):
            raise Undefined("this may not be modified")
        self.machine.writable(reference)[position] = value

    def _element(self, target: Operand, indices: list[Operand], depth: int) -> Setter | None:
        at, inner = tuple_of([index.code for index in indices]), self.setter(target, depth)
        if target.sort.kind == "array":
            return lambda f, value: self._write(target.code(f), None, containers.offset(target.code(f), at(f)), value)
        return inner and (lambda f, value: inner(f, containers.updated(target.sort, target.code(f), at(f)[0], value)))

    def _slice(self, term: Operand, node: n.Slice, depth: int) -> Setter | None:
        target = term.context.term(node.target)
        inner = self.setter(target, depth)
        low, high = node.low and term.context.code(node.low), node.high and term.context.code(node.high)

        def splice(frame: Frame, value: Value) -> None:
            whole = target.code(frame)
            items = list(self._items(target, whole))
            items[low(frame) if low else 0 : high(frame) if high else len(items)] = value
            if target.sort.kind == "array" and len(items) == len(whole.cells):
                for position, item in enumerate(items):
                    self._write(whole, None, position, item)
            elif inner:
                is_array = target.sort.kind == "array"
                inner(frame, self.machine.allocate(target.sort, items, (len(items),)) if is_array else tuple(items))

        return splice if inner or target.sort.kind == "array" else None

    def _items(self, target: Operand, whole: Value) -> Value:
        if target.sort.kind == "array":
            return self.machine.heap.get(whole) or whole.cells
        return whole.elements() if target.sort.kind == "multiset" else whole

    def _size(self, target: Operand, axis: int, depth: int) -> Setter | None:
        inner, sort, generator = self.setter(target, depth), target.sort, self.generator
        if inner is None:
            return None

        def resize(frame: Frame, length: Value) -> None:
            if _MAX_LENGTH < length <= _MAX_UNIFORM_LENGTH and sort.kind == "seq" and sort.element.kind in REPEATED:
                self.machine.reserve(length)
                inner(frame, repeated(generator.value(sort.element, 1), length))
                return
            if not 0 <= length <= _MAX_LENGTH:
                self.fell_short |= length > 0
                raise Undefined("a length is out of reach")
            whole = target.code(frame)
            lengths = (*whole.lengths[:axis], length, *whole.lengths[axis + 1 :]) if sort.rank else (length,)
            items = list(self._items(target, whole))[: prod(lengths)]
            items += generator.elements(sort, prod(lengths) - len(items))
            if sort.kind in ("set", "map") and sort.element.kind in ("int", "abstract"):
                items = list(islice(dict.fromkeys([*items, *range(length)]), length))
            if sort.kind == "array":
                inner(frame, self.machine.allocate(sort, items, lengths))
            elif sort.kind == "map":
                inner(frame, Map([(k, whole[k] if k in whole else generator.value(sort.items[1], 1)) for k in items]))
            else:
                inner(frame, COLLECT[sort.kind](items))

        return resize

    def _member(self, term: Operand, node: n.Name | n.Member, depth: int) -> Setter | None:
        member = term.context.resolution.target(node)
        holder = term.context.term(node.target) if isinstance(node, n.Member) else term.context.this
        if isinstance(member, Symbol) and member.kind == "var":
            return self._field(holder, member.name)
        if isinstance(member, Symbol) and member.kind == "const" and holder.sort.kind == "object":
            return None if member.is_static or definition_of(member) else self._constant(holder, member.name)
        inner = self.setter(holder, depth) if isinstance(member, Selector) else None
        if inner is None or not isinstance(member, Selector):
            return None
        if member.kind == "builtin":
            return self._size(holder, int(member.name[6:12] or 0), depth) if member.name.startswith("Length") else None
        if member.kind == "item":
            at = int(member.name)
            return lambda f, value: inner(f, (*holder.code(f)[:at], value, *holder.code(f)[at + 1 :]))
        if member.kind == "discriminator":
            named = [case.symbol.name + "?" == member.name for case in holder.sort.cases]

            def reconstruct(frame: Frame, wanted: Value) -> None:
                tags = [tag for tag, is_named in enumerate(named) if is_named == wanted]
                if not tags:
                    raise Undefined("there is no other constructor")
                inner(frame, self.generator.case(holder.sort, self.generator.random.choice(tags)))

            return reconstruct
        positions = destructor_positions(member)

        def replace(frame: Frame, value: Value) -> None:
            old = holder.code(frame)
            if old.tag not in positions:
                raise Undefined(f"this value has no `{member.name}`")
            at = positions[old.tag]
            inner(frame, Data(old.tag, (*old.fields[:at], value, *old.fields[at + 1 :])))

        return replace

    def _field(self, holder: Operand, name: str) -> Setter:
        def write(frame: Frame, value: Value) -> None:
            reference = holder.code(frame)
            if name not in reference.sort.positions:
                raise Undefined(f"`{name}` is defined by the object's class")
            self._write(reference, name, reference.sort.positions[name], value)

        return write

    def _constant(self, holder: Operand, name: str) -> Setter:
        write = self._field(holder, name)

        def initialise(frame: Frame, value: Value) -> None:
            if holder.code(frame) in self.machine.preexisting:
                raise Undefined("this may not be modified")
            write(frame, value)
            # Functions read a constant without saying so.
            self.machine.forget()
            for guess in [guess for guess in self.machine.guesses if holder.code(frame) in guess[1]]:
                del self.machine.guesses[guess]

        return initialise

    def _call(self, term: Operand, node: n.Call, depth: int) -> Setter | None:
        """An observer is set as a field is, a constructor by its arguments, and a function through its body."""
        context, callee = term.context, term.context.resolution.target(node.callee)
        if not isinstance(callee, Symbol) or node.names:
            return None
        arguments = [context.term(argument) for argument in node.arguments]
        if is_observer(callee):
            receiver = context.term(node.callee.target) if isinstance(node.callee, n.Member) else context.this
            return self._field(arguments[0] if arguments else receiver, callee.name)
        if (tag := tag_of(callee)) is None:
            body = body_of(term)
            return self.setter(body, depth) if body and isinstance(body.node, _PLACE) else None
        parts = [self.setter(argument, depth) for argument in arguments]

        def take_apart(frame: Frame, value: Value) -> None:
            if value.tag != tag:
                raise Undefined("a value has another constructor")
            for setter, field in zip(parts, value.fields, strict=False):
                if setter:
                    setter(frame, field)

        return take_apart if any(parts) else None

    def _concatenation(self, left: Operand, right: Operand, depth: int) -> Setter | None:
        first, second = self.setter(left, depth), self.setter(right, depth)

        def cut(frame: Frame, whole: Value) -> None:
            at = len(left.code(frame)) if second else max(len(whole) - len(right.code(frame)), 0)
            for setter, piece in ((first, whole[:at]), (second, whole[at:])):
                if setter:
                    setter(frame, piece)

        return cut if first or second else None

    def _inverse(self, term: Operand, node: n.Binary, depth: int) -> Setter | None:
        left, right, sign = term.context.term(node.left), term.context.term(node.right), node.operator
        sides = [(self.setter(left, depth), True), (self.setter(right, depth) if sign in "+-*" else None, False)]
        usable = [(inner, is_left) for inner, is_left in sides if inner]
        if not usable:
            return None
        is_real = term.sort.kind == "real"

        def solve(frame: Frame, wanted: Value) -> None:
            inner, is_left = self.generator.random.choice(usable)
            other = (right if is_left else left).code(frame)
            if sign == "+":
                inner(frame, wanted - other)
            elif sign == "-":
                inner(frame, wanted + other if is_left else other - wanted)
            elif sign == "*" and left is right:
                if wanted < 0:
                    raise Undefined("no square is negative")
                root = Fraction(isqrt(wanted.numerator), isqrt(wanted.denominator))
                inner(frame, whole_if_possible(root * self.generator.random.choice((1, 1, -1))))
            elif sign == "*":
                other = not_zero(other)
                inner(frame, whole_if_possible(Fraction(wanted, other)) if is_real else wanted // other)
            elif sign == "/":
                inner(frame, wanted * other)
            else:
                turns = self.generator.random.choice((0, 0, 1, 1, -1))
                inner(frame, left.code(frame) - left.code(frame) % abs(not_zero(other)) + wanted + turns * abs(other))

        return solve
